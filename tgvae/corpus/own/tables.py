"""Rows of CSV, TSV, JSON Lines and Parquet, by column name in lower case."""

import csv
import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from statistics import mode
from typing import Any

from tgvae.corpus.own.members import Member
from tgvae.errors import UserError
from tgvae.lines import LONGEST, lines

Fields = dict[str, Any]
JSON = (".jsonl", ".ndjson", ".json")
SUFFIXES = (".csv", ".tsv", *JSON, ".parquet")
SAMPLE = 200  # rows
ABOVE_HEADER = 10  # rows
NO_NAME = re.compile(r"-?[\d.]+|(\S+\s+){5}.*", re.DOTALL)  # a number or a sentence


def rows(member: Member, expected: Collection[str], encoding: str | None = None) -> Iterator[Fields]:
    """A line that holds one of the `expected` names is the header. Without one, columns are numbered."""
    if member.path.suffix not in (*JSON, ".parquet"):
        return _delimited(member, expected, encoding)
    found = _json(member, encoding) if member.path.suffix in JSON else _parquet(member)
    return ({_name(key): value for key, value in row.items()} for row in found)


def _name(cell: str) -> str:
    return cell.strip().lower()


def _parquet(member: Member) -> Iterator[Fields]:
    from pyarrow import ArrowException, parquet

    try:
        with member.open() as file:
            for batch in parquet.ParquetFile(file).iter_batches(1024):
                yield from batch.to_pylist()
    except ArrowException as error:
        raise UserError(f"{member.name} is not a whole Parquet file ({error}). Save it again.") from error


def _json(member: Member, encoding: str | None) -> Iterator[Fields]:
    with member.open() as file:
        text = lines(file, member.name, encoding)
        for number, line in enumerate(text, 1):
            try:
                found = (
                    json.loads(line + "".join(text))
                    if line.lstrip().startswith("[")
                    else [json.loads(line.strip() or "{}")]
                )
            except (ValueError, RecursionError) as error:
                raise UserError(
                    f"Line {number:,} of {member.name} is not JSON ({error}). Give one object a line."
                ) from error
            yield from (row if isinstance(row, dict) else {"text": row} for row in found if row != {})


def _delimited(member: Member, expected: Collection[str], encoding: str | None) -> Iterator[Fields]:
    def read(**dialect: Any) -> Iterator[list[str]]:
        with member.open() as file:
            reader = csv.reader(lines(file, member.name, encoding, newline=""), **dialect)
            try:
                yield from (row for row in reader if any(map(str.strip, row)))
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
    quoting: Any = csv.QUOTE_MINIMAL
    if delimiter == "\t":  # spreadsheets quote fields between tabs, and most programs do not
        quoting = csv.QUOTE_NONE
        with suppress(BadQuotes):
            if all(read(delimiter="\t", strict=True)):
                quoting = csv.QUOTE_MINIMAL
    table = islice(read(delimiter=delimiter, quoting=quoting, strict=True), _first(sample, expected), None)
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


def _first(sample: list[list[str]], expected: Collection[str]) -> int:
    """Where the table starts, below any title."""
    width = mode(map(len, sample))
    top = list(enumerate(sample[:ABOVE_HEADER]))
    named = (place for place, row in top if _names(row, expected))
    full = (place for place, row in top if len(row) == width and sum(map(bool, row)) >= min(2, width))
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
