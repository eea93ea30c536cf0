"""Which column of a table holds the text, and what a cell's value reads as."""

import ast
import re
import warnings
from statistics import mean
from typing import Any

from tgvae.corpus.own.tables import Fields
from tgvae.errors import UserError

TEXT = "text"
SUMMARIES = ("summary", "title", "headline")
PROSE = 25  # characters, on average; shorter entries are labels or names
# As pandas, R, spreadsheets, databases and Reddit write it.
MISSING = {"nan", "NaN", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaT", "None", "null", "NULL", "\\N"}
MISSING |= {"[]", "[deleted]", "[removed]"}
QUOTED = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
PRINTED = re.compile(rf"b{QUOTED}|\[[\[\s]*+(?:{QUOTED}[\[\],\s]*+)++(?<=\])")  # bytes, or lists of strings


def as_text(value: Any) -> str:
    """A list is a text in words, in sentences, or in sentences of words. So is a list as Python prints it."""
    if isinstance(value, list | tuple):
        parts = [part if isinstance(part, str) else as_text(part) for part in value]
        in_sentences = sum(part.count(" ") for part in parts) > len(parts)
        return ("\n" if in_sentences else " ").join(parts)
    if isinstance(value, bytes):
        return value.decode()
    text = str(value)
    if PRINTED.fullmatch(text.strip()):
        separated = re.sub(rf"({QUOTED})(\s+(?=['\"]))?", lambda m: m[1] + ("," if m[2] else ""), text)
        try:
            with warnings.catch_warnings(action="ignore"):
                return as_text(ast.literal_eval(separated.strip()))  # NumPy prints no commas
        except (SyntaxError, ValueError):
            return text
    return "" if text.strip() in MISSING else text


def values_of(sample: list[Fields]) -> dict[str, list[str]]:
    """Each column's entries that are not empty."""
    names = dict.fromkeys(name for row in sample for name in row)
    return {name: [value for row in sample if (value := as_text(row.get(name)).strip())] for name in names}


def choose(
    columns: dict[str, list[str]], text: str | None, summary: str | None, file: str
) -> tuple[str, str | None]:
    filled = [name for name, values in columns.items() if values]
    listing = "".join(f"\n  {name}: {columns[name][0][:60]!r}" for name in filled[:20])
    for asked in (text, summary):
        if asked and asked not in columns:
            raise UserError(f"{file} has no column `{asked}`. Its columns are:{listing}")
    lengths = {name: mean(map(len, columns[name])) for name in filled if is_words(columns[name])}
    if not text:
        candidates = [TEXT] if TEXT in columns else _prose({n: lengths[n] for n in lengths if n != summary})
        if len(candidates) != 1:
            raise UserError(
                f"Which column of {file} holds the text? Name it with --text (`reading.text` in the config), "
                f"and a column of titles with --summary:{listing}"
            )
        text = candidates[0]
    if any(re.fullmatch(r"\[?\{['\"].*\}\]?", value, re.DOTALL) for value in columns[text][:1]):
        raise UserError(f"The column `{text}` of {file} holds nested data. Save the table as JSON Lines.")
    beside = [text.rpartition(".")[0] + f".{name}" for name in SUMMARIES]
    summary = summary or next((n for n in (*beside, *SUMMARIES) if n in filled and n != text), None)
    return text, summary if summary != text else None


def _prose(lengths: dict[str, float]) -> list[str]:
    """A column with a summary's name is the text only if it is the longest, as arXiv's abstracts are."""
    longest = max(lengths, key=lengths.__getitem__, default=None)
    others = [name for name in lengths if name.rpartition(".")[2] not in SUMMARIES or name == longest]
    return [name for name in others if lengths[name] >= PROSE] or others


def is_words(values: list[str]) -> bool:
    """Not numbers, dates, addresses or identifiers."""
    worded = [v for v in values if (" " in v or not v.isascii()) and any(map(str.isalpha, v))]
    return len(worded) > len(values) / 2
