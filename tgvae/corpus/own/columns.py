"""Which column of a table holds the text, and which its summary."""

from statistics import mean
from typing import Any

from tgvae.corpus.own.tables import Fields
from tgvae.errors import UserError

TEXT = "text"
SUMMARIES = ("summary", "title", "headline")
PROSE = 25  # characters, on average; shorter entries are labels or names


def as_text(value: Any) -> str:
    """A list is a text that was tokenised already, into words or into sentences of words."""
    if isinstance(value, list):
        return ("\n" if any(isinstance(part, list) for part in value) else " ").join(map(as_text, value))
    return "" if value is None else str(value)


def choose(sample: list[Fields], text: str | None, summary: str | None, file: str) -> tuple[str, str | None]:
    names = dict.fromkeys(name for row in sample for name in row)
    columns = {name: [value for row in sample if (value := as_text(row.get(name)).strip())] for name in names}
    listing = "".join(f"\n  {name}: {values[0][:60]!r}" for name, values in columns.items() if values)
    for asked in (text, summary):
        if asked and asked not in columns:
            raise UserError(f"{file} has no column `{asked}`. Its columns are:{listing}")
    summary = summary or next((name for name in SUMMARIES if columns.get(name) and name != text), None)
    if not text:
        wordy = [name for name, values in columns.items() if _is_words(values)]
        others = [name for name in wordy if name != summary] or wordy
        prose = [name for name in others if mean(map(len, columns[name])) >= PROSE] or others
        if TEXT not in columns and len(prose) != 1:
            raise UserError(
                f"Which column of {file} holds the text? Name it with --text (`reading.text` in the config), "
                f"and a column of titles with --summary:{listing}"
            )
        text = TEXT if TEXT in columns else prose[0]
    return text, summary if summary != text else None


def _is_words(values: list[str]) -> bool:
    """Not numbers, dates, addresses or identifiers."""
    worded = [(" " in value or not value.isascii()) and any(map(str.isalpha, value)) for value in values]
    return bool(values) and mean(worded) > 0.5
