"""Rows of CSV, TSV, JSON Lines and Parquet, by column name in lower case."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from statistics import mode
from typing import Any

from tgvae.corpus.own.choosing import kind_of
from tgvae.corpus.own.members import Member
from tgvae.corpus.own.nested import flat, json_rows
from tgvae.errors import UserError
from tgvae.lines import LONGEST, lines

Fields = dict[str, Any]
SAMPLE = 200  # rows
ABOVE_HEADER = 10  # rows
NO_NAME = re.compile(r"-?[\d.]+|(\S+\s+){5}.*", re.DOTALL)  # a number or a sentence


def rows(
    member: Member, expected: Collection[str], encoding: str | None = None, kind: str | None = None
) -> Iterator[Fields]:
    """A line that holds one of the `expected` names is the header. Without one, columns are numbered."""
    match kind or kind_of(member):
        case "parquet":
            yield from map(flat, _parquet(member))
        case "json":
            with member.open() as file:
                yield from map(flat, json_rows(lines(file, member.name, encoding), member.name))
        case _:
            yield from _delimited(member, expected, encoding)


def _name(cell: str) -> str:
    return cell.strip().lower()


def _parquet(member: Member) -> Iterator[Fields]:
    from pyarrow import parquet

    with member.open() as file:
        for batch in parquet.ParquetFile(file).iter_batches(1024):
            yield from batch.to_pylist()


def _delimited(member: Member, expected: Collection[str], encoding: str | None) -> Iterator[Fields]:
    def read(**dialect: Any) -> Iterator[list[str]]:
        with member.open() as file:
            reader = csv.reader(lines(file, member.name, encoding, for_csv=True), **dialect)
            try:
                yield from (row for row in reader if row == [""] or any(map(str.strip, row)))
            except csv.Error as error:
                raise BadQuotes(
                    f"{member.name} has a stray or missing quote by line {reader.line_num:,} ({error}). "
                    'Put each text in "quotes", and double those inside it.'
                ) from error

    csv.field_size_limit(LONGEST)
    samples = {delimiter: list(islice(read(delimiter=delimiter), SAMPLE)) for delimiter in ",\t;|"}
    delimiter = max(samples, key=lambda delimiter: _fit(samples[delimiter], expected))
    if not (sample := samples[delimiter]):
        return
    start = _first(sample, expected)
    quoting = csv.QUOTE_NONE if delimiter == "\t" and _quotes_are_text(read, start) else csv.QUOTE_MINIMAL
    table = islice(read(delimiter=delimiter, quoting=quoting, strict=True), start, None)
    top = next(table)
    names = list(map(_name, top))
    body: Iterable[list[str]] = table
    if not _names(top, expected) and any(map(NO_NAME.fullmatch, names)):
        names = [str(number) for number in range(1, len(top) + 1)]
        body = chain([top], table)
    if twice := [name for name in expected if names.count(name) > 1]:
        raise UserError(f"{member.name} has two columns named `{twice[0]}`. Rename one.")
    for row in body:
        if any(map(str.strip, row[len(names) :])):
            raise UserError(
                f"{member.name} has {len(names)} columns, but {len(row)} in the row that starts "
                f'{row[0][:40]!r}. Put a text that holds {delimiter!r} in "quotes".'
            )
        yield dict(zip(names, row, strict=False))


class BadQuotes(UserError):
    pass


def _quotes_are_text(read: Callable[..., Iterator[list[str]]], start: int) -> bool:
    """Spreadsheets quote fields between tabs, and most programs do not."""
    widths = Counter(map(len, islice(read(delimiter="\t", quoting=csv.QUOTE_NONE), start, None)))
    try:
        quoted = sum(1 for _ in islice(read(delimiter="\t", strict=True), start, None))
    except BadQuotes:
        return True
    return len(widths) == 1 and 1 not in widths and quoted < widths.total()  # quotes would join whole rows


def _first(sample: list[list[str]], expected: Collection[str]) -> int:
    """Where the table starts, below any title."""
    width = mode(map(len, sample))
    top = list(enumerate(sample[:ABOVE_HEADER]))
    named = (place for place, row in top if _names(row, expected))
    full = (place for place, row in top if len(row) == width and (all(row[1:]) or sum(map(bool, row)) > 1))
    return next(chain(named, full, [0]))


def _names(row: Iterable[str], expected: Collection[str]) -> bool:
    return any(name in expected and not name.isdigit() for name in map(_name, row))


def _fit(sample: list[list[str]], expected: Collection[str]) -> tuple[float, ...]:
    """How well a delimiter explains the sample: a known header first, then several even columns."""
    if not sample:
        return ()
    table = sample[_first(sample, expected) :]
    top = table[0]
    even = sum(len(row) == len(top) for row in table) / len(table)
    return _names(top, expected), even > 0.8 and len(top) > 1, even, len(top)
