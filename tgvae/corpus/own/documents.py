"""The documents of a user's corpus, and an account of how it was understood."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from posixpath import commonpath

import regex

from tgvae.config.corpus import FIRST_LINE, Reading
from tgvae.corpus.own import columns, tables
from tgvae.corpus.own.members import Member, members
from tgvae.corpus.sentences import Document
from tgvae.errors import UserError
from tgvae.lines import LONGEST, NotUnicode, lines, within_limit

PLAIN = re.compile(r"(\.(txt|text|md|\d+))?")
SPLIT_NAMES = {"train": "train", "training": "train", "test": "test"}
SPLIT_NAMES |= dict.fromkeys(("valid", "val", "validation", "dev"), "valid")
PART = 100_000  # characters. A longer document is cut, or one book could make up all of a held-out split.

WRAPPED = re.compile(r'\n(?<=[^\n]{40}[^.!?:"”\n]\n)(?=[^\n])')  # a long line that stops in mid-sentence
LINE_BREAK = re.compile(r"<br ?/?>|</?p>", re.IGNORECASE)
MARKUP = re.compile(r"</?(a|b|i|u|em|strong|span|div|font|img)( [^<>=]*=[^<>]*)?>", re.IGNORECASE)
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}，、：；。！？]")


class Source:
    """Iterate once. What was found then stands in the attributes."""

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path = path
        self.reading = reading
        self.form = ""
        self.files = self.cut = 0
        self.text, self.summary = (name and name.strip().lower() for name in (reading.text, reading.summary))
        self.skipped: list[str] = []

    def __iter__(self) -> Iterator[Document]:
        if not self.path.exists():
            raise UserError(f"There is no {self.path}. Name a file, a folder or an archive of text.")
        any_text = False
        with members(self.path) as found:
            chosen = self._of_one_kind(found)
            for member, (pool, is_split) in zip(chosen, _pools(chosen), strict=True):
                try:
                    for document in self._documents(member, pool, by_line=is_split or len(chosen) == 1):
                        any_text = any_text or bool(document.text.strip())
                        yield from self._parts(document)
                except NotUnicode as error:
                    fix = "Or name its encoding, as in --encoding cp1252 (`reading.encoding` in the config)."
                    raise UserError(f"{error} {fix}") from error
        if not any_text:
            column = f" in its column `{self.text}`" if self.text else ""
            raise UserError(f"{self.path} holds no text{column}.")

    def _of_one_kind(self, found: list[Member]) -> list[Member]:
        """A folder of articles may also hold a table about them, and the other way round."""
        alone = len(found) == 1 and found[0].name == self.path.name
        if alone and found[0].path.suffix not in (".xlsx", ".xls", ".ods", ".docx", ".doc", ".pdf"):
            chosen = found
        else:
            plain = [member for member in found if PLAIN.fullmatch(member.path.suffix)]
            chosen = max(
                [member for member in found if member.path.suffix in tables.SUFFIXES], plain, key=len
            )
        self.files = len(chosen)
        self.skipped = sorted({m.name for m in found} - {m.name for m in chosen})
        if not chosen:
            others = ", ".join(Counter(member.path.suffix for member in found)) or "nothing"
            raise UserError(
                f"{self.path} holds {others}. Save the text as .txt, .csv, .tsv, .jsonl or .parquet."
            )
        return chosen

    def _documents(self, member: Member, pool: str, by_line: bool) -> Iterator[Document]:
        if member.path.suffix in tables.SUFFIXES or (by_line and self._is_table(member)):
            self.form = "a document a row"
            yield from self._rows(member, pool)
        elif by_line:
            self.form = "a document a line"
            with member.open() as file:
                yield from (
                    Document(pool, line)
                    for line in lines(file, member.name, self.reading.encoding)
                    if line.strip()
                )
        else:
            self.form = "a document a file"
            try:
                text = _whole(member, None)
            except NotUnicode:  # in a folder, it is often only a few files that are not
                text = _whole(member, self.reading.encoding)
            title, _, rest = text.lstrip().partition("\n")
            yield Document(pool, rest, (title,)) if self.summary == FIRST_LINE else Document(pool, text)

    def _is_table(self, member: Member) -> bool:
        """Spreadsheets save tables with tabs as .txt."""
        with member.open() as file:
            header = next(lines(file, member.name, self.reading.encoding), "")
        return bool(self.text) or columns.TEXT in header.lower().strip().split("\t")

    def _rows(self, member: Member, pool: str) -> Iterator[Document]:
        rows = tables.rows(member, [self.text or columns.TEXT, *columns.SUMMARIES], self.reading.encoding)
        if not (sample := list(islice(rows, tables.SAMPLE))):
            return
        self.text, self.summary = columns.choose(sample, self.text, self.summary, member.name)
        has_splits = _split_of(sample[0]) in SPLIT_NAMES
        for row in chain(sample, rows):
            if has_splits and not (pool := SPLIT_NAMES.get(_split_of(row), "")):
                raise UserError(
                    f"{member.name} has {_split_of(row)!r} under `split`. Use train, valid or test."
                )
            summaries = (columns.as_text(row.get(self.summary)),) if self.summary else ()
            yield Document(pool, columns.as_text(row.get(self.text)), summaries)

    def _parts(self, document: Document) -> Iterator[Document]:
        if len(document.text) > PART:
            self.cut += 1
        yield from prepared(document, self.reading)


def prepared(document: Document, reading: Reading) -> Iterator[Document]:
    """Cleaned, and in parts if it is very long. Of a pair only the opening counts."""
    text = document.text
    start = 0
    summaries = tuple(clean(summary[:PART], reading) for summary in document.summaries)
    while True:
        stop = start + PART
        if stop < len(text):
            ends = (
                text.rfind(mark, start + PART // 2, stop) + len(mark) for mark in ("\n\n", ". ", "\n", " ")
            )
            stop = next((end for end in ends if end > start + 2), stop)
        yield Document(document.pool, clean(text[start:stop], reading), summaries)
        if (start := stop) >= len(text) or reading.pairs:
            return


def clean(text: str, reading: Reading) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if reading.tokenised:
        return text.replace("\t", "\n")
    text = html.unescape(WRAPPED.sub(" ", text)).replace("\\", " ")
    text = MARKUP.sub("", LINE_BREAK.sub("\n", text))
    if text.isascii():
        return text
    # Chinese and Japanese leave no spaces, so each of their characters is a token.
    return UNSPACED.sub(lambda found: f" {found[0]}" + ("\n" if found[0] in "。！？" else " "), text)


def _whole(member: Member, encoding: str | None) -> str:
    parts = []
    size = 0
    with member.open() as file:
        for line in lines(file, member.name, encoding):
            parts.append(line)
            if (size := size + len(line)) > LONGEST:
                break
    return within_limit("".join(parts), member.name)


def _split_of(row: tables.Fields) -> str:
    return columns.as_text(row.get("split")).strip().lower()


def _pools(found: list[Member]) -> list[tuple[str, bool]]:
    """Each file's pool, and whether the file is all of it. Names count only if all are those of splits."""
    depth = len(PurePosixPath(commonpath(member.path.parent for member in found)).parts)
    pools = [SPLIT_NAMES.get(PurePosixPath(member.path.parts[depth]).stem, "any") for member in found]
    if "any" in pools or "train" not in pools:
        return [("any", False)] * len(found)
    return [(pool, len(m.path.parts) == depth + 1) for pool, m in zip(pools, found, strict=True)]
