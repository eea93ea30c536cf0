"""JSON in any usual shape as rows, and nested rows as flat ones."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

from tgvae.corpus.own.naming import split_called
from tgvae.errors import UserError


def json_rows(lines: Iterator[str], name: str) -> Iterator[Any]:
    """Of JSON Lines, or of one JSON value."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    if not (first := next(filled, None)):
        return
    try:
        value = json.loads(first[1])
    except (ValueError, RecursionError):  # it may go on
        yield from _unpacked(_parsed(first[0], first[1] + "".join(lines), name))
        return
    if second := next(filled, None):
        yield from (_parsed(number, line, name) for number, line in chain([first, second], filled))
    elif isinstance(value, dict) and ".jsonl" in name.lower():
        yield value
    else:
        yield from _unpacked(value)


def _parsed(number: int, text: str, name: str) -> Any:
    try:
        return json.loads(text.rstrip())
    except (ValueError, RecursionError) as error:
        line = number + getattr(error, "lineno", 1) - 1
        raise UserError(f"Line {line:,} of {name} is not JSON ({getattr(error, 'msg', error)}).") from error


def _unpacked(whole: Any) -> list[Any]:
    """The rows in a list, in any orient of pandas, under the names of splits, or in a wrapper."""
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) else [whole]
    values = list(whole.values())
    if whole and all(map(split_called, whole)):
        return [flat(row) | {"split": split} for split, rows in whole.items() for row in _unpacked(rows)]
    if {"columns", "data"} <= whole.keys():
        return [dict(zip(whole["columns"], row, strict=True)) for row in whole["data"]]
    if {"schema", "data"} <= whole.keys():
        return whole["data"]
    if whole and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        is_by_column = "text" not in values[0] and (len(values[0]) > len(whole) or "0" in values[0])
        return [{key: whole[key][row] for key in whole} for row in values[0]] if is_by_column else values
    if whole and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    size = len(str(whole))
    lists = (value for value in values if isinstance(value, list) and value and isinstance(value[0], dict))
    return next((rows for rows in lists if "text" not in whole and len(str(rows)) > size / 2), [whole])


def flat(row: Any, name: str = "") -> dict[str, Any]:
    """{"Doc": {"text": "a"}} -> {"doc.text": "a"}. A list of objects becomes a list for each key."""
    if isinstance(row, list) and any(isinstance(part, dict) for part in row):
        parts = [flat(part, name) for part in row]
        return {key: [part.get(key) for part in parts] for key in dict.fromkeys(chain(*parts))}
    if not isinstance(row, dict):
        return {name or "text": row}
    found: dict[str, Any] = {}
    for key, value in row.items():
        found |= flat(value, f"{name}.{key.strip().lower()}".removeprefix("."))
    return found
