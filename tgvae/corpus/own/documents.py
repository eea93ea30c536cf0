"""The documents in a user's file, folder or archive."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, islice
from pathlib import Path

from tgvae.config.corpus import FIRST_LINE, Reading
from tgvae.corpus.own import choosing, columns, naming, prose, tables
from tgvae.corpus.own.account import Account
from tgvae.corpus.own.members import Member, members
from tgvae.corpus.sentences import Document
from tgvae.errors import UserError
from tgvae.lines import LONGEST, NotUnicode, lines, within_limit

WHOLE = re.compile(r"(doc|document|article|parent)[ _.]?id")  # rows that agree in this column are one's parts


class Source:
    """Iterate once. How it was understood then stands in the attributes."""

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path = path
        self.reading = reading
        self.unit = ""  # what a document is
        self.text, self.summary = (name and name.strip().lower() for name in (reading.text, reading.summary))
        self.account = Account(str(path))

    def __iter__(self) -> Iterator[Document]:
        """For training."""
        filled = (each for each in self.as_saved() if self.unit != "line" or each.text.strip())
        documents = (each._replace(text=columns.as_text(each.text)) for each in filled)
        return self.account.prepared(documents, self.reading)

    def as_saved(self) -> Iterator[Document]:
        """Not cleaned, and the empty ones too, so that answers can be matched with rows or lines."""
        with members(self.path) as found:
            chosen = choosing.of_one_kind(found, self.path)
            pools = dict.fromkeys(chosen, "any")
            if not self.reading.no_splits:
                pools = choosing.with_splits(chosen, self.path)
            self.account.skipped = [member.name for member in found if member not in pools]
            files = f"{len(pools):,} files" if len(pools) > 1 else "1 file"
            try:
                for member, pool in pools.items():
                    is_split = len(pools) < choosing.FEW_FILES and naming.split_in(Path(member.name).name)
                    yield from self._documents(member, pool, holds_many=bool(is_split) or len(pools) == 1)
            except NotUnicode as error:
                fix = "Or name its encoding, as in --encoding cp1252 (`reading.encoding` in the config)."
                raise UserError(f"{error} {fix}") from error
        named = {"text": self.text, "summaries": self.summary}
        self.account.form = f"{files}, a document a {self.unit}"
        self.account.form += "".join(f", {what} from `{name}`" for what, name in named.items() if name)

    def _documents(self, member: Member, pool: str, holds_many: bool) -> Iterator[Document]:
        kind = choosing.kind_of(member)
        self.unit = "file"
        if kind not in ("text", None):
            self.unit = "row"
        elif self.reading.document:
            self.unit = self.reading.document
        elif holds_many and not member.path.suffix.startswith(".htm"):
            sample = list(islice(self._lines(member), tables.SAMPLE))
            kind = self._kind_of_table(sample)
            self.unit = "row" if kind else "paragraph" if prose.is_wrapped(sample) else "line"

        if self.unit == "row":
            yield from self._rows(member, pool, kind)
        elif self.unit == "line":
            yield from (Document(pool, line.rstrip("\n")) for line in self._lines(member))
        elif self.unit == "paragraph":
            runs = groupby(map(str.strip, self._lines(member)), bool)
            yield from (Document(pool, " ".join(run)) for is_filled, run in runs if is_filled)
        else:
            text = self._whole(member)
            title, _, rest = text.lstrip().partition("\n")
            yield Document(pool, rest, (title,)) if self.summary == FIRST_LINE else Document(pool, text)

    def _lines(self, member: Member) -> Iterator[str]:
        with member.open() as file:
            yield from lines(file, member.name, self.reading.encoding)

    def _whole(self, member: Member) -> str:
        try:
            text = _whole(member, None)
        except NotUnicode:  # in a folder, it is often only a few files that are not
            text = _whole(member, self.reading.encoding)
        return prose.of_markdown(text) if member.path.suffix in (".md", ".markdown") else text

    def _kind_of_table(self, sample: list[str]) -> str | None:
        """A pipe has no suffix, and spreadsheets save tables with tabs as .txt."""
        top = [line.strip().lower() for line in sample if line.strip()] or [""]
        if re.match(r'\[?\s*\{\s*"[^"]*"\s*:', "".join(top[:3])):
            return "json"
        header = [name.strip('"') for name in re.split("[,;\t]", top[0])]
        is_tabbed = len({line.count("\t") for line in top}) == 1 and "\t" in top[0] and len(top) > 2
        has_columns = is_tabbed and not self.reading.tokenised
        return "delimited" if self.text or columns.TEXT in header or has_columns else None

    def _rows(self, member: Member, pool: str, kind: str | None) -> Iterator[Document]:
        expected = [self.text or columns.TEXT, *columns.SUMMARIES]
        rows = tables.rows(member, expected, self.reading.encoding, kind)
        if not (sample := list(islice(rows, tables.SAMPLE))):
            return
        values = columns.values_of(sample)
        text, summary = self.text, self.summary = columns.choose(values, self.text, self.summary, member.name)
        others = {name: found for name, found in values.items() if name != text}
        marks = None if self.reading.no_splits else naming.split_column(others, member.name)
        whole = next(filter(WHOLE.fullmatch, others), None)
        beside_text = {name for row in sample if row.get(text) for name in row if row[name]}
        for row in chain(sample, rows):
            if not (content := columns.as_text(row.get(text))):
                _require_no_other_text(row, beside_text, text, member.name)
            mark = marks and columns.as_text(row.get(marks)).strip()
            yield Document(
                naming.split_of(mark, marks, member.name) if marks and mark else pool,
                content,
                (columns.as_text(row.get(summary)),) if summary else (),
                part_of=columns.as_text(row.get(whole)) if whole else "",
            )


def _require_no_other_text(row: tables.Fields, known: set[str], text: str, file: str) -> None:
    for name in row.keys() - known - set(columns.SUMMARIES):
        if len(value := columns.as_text(row[name])) >= columns.PROSE and columns.is_words([value]):
            raise UserError(
                f"Some rows of {file} have their text under `{text}`, and others under `{name}`, such as "
                f"{value[:40]!r}. Give it one name in all."
            )


def _whole(member: Member, encoding: str | None) -> str:
    parts = []
    size = 0
    with member.open() as file:
        for line in lines(file, member.name, encoding):
            parts.append(line)
            if (size := size + len(line)) > LONGEST:
                break
    return within_limit("".join(parts), member.name)
