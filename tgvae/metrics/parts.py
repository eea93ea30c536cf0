"""A record and the files that it joins. Its lineage names their digests, so it can be checked by itself."""

import hashlib
from collections.abc import Iterator
from typing import Any

from tgvae.config.scoring import Cell
from tgvae.files import json_text
from tgvae.lineage.graph import Entry, parts_of

FORMAT = 1
OWN_KEYS = ("format", "cell", "lineage", "withheld")  # all others come from the parts

Content = dict[str, Any]


def joined(cell: Cell, parts: list[Content], lineage: list[Entry]) -> Content:
    content: Content = {"format": FORMAT, "cell": cell.model_dump(), "scores": []}
    for part in parts:
        content |= part | {"scores": content["scores"] + part.get("scores", [])}
    return content | {"lineage": lineage}


def separated(record: Content) -> dict[str, Content | None]:
    """By name, each part as its step wrote it, or None if the record no longer holds that."""
    scores = record["scores"]
    others = [(key, value) for key, value in record.items() if key not in (*OWN_KEYS, "scores")]
    files = parts_of(record["lineage"])
    found: dict[str, Content | None] = {}
    for name, digest in files:
        candidates = _all_of(scores, others) if name == files[-1][0] else _beginnings(scores, others)
        found[name] = part = next((each for each in candidates if _digest(each) == digest), None)
        scores = scores[len((part or {}).get("scores", [])) :]
        others = [(key, value) for key, value in others if key not in (part or {})]
    return found


def _beginnings(scores: list[Any], others: list[tuple[str, Any]]) -> Iterator[Content]:
    """A part before the last holds one key of its own, or else scores alone."""
    yield dict(others[:1])
    for count in range(len(scores) + 1):
        yield {"scores": scores[:count]}


def _all_of(scores: list[Any], others: list[tuple[str, Any]]) -> Iterator[Content]:
    """The last part holds all that is left, with its scores at any place."""
    for place in range(len(others) + 1):
        yield dict([*others[:place], ("scores", scores), *others[place:]])


def _digest(part: Content) -> str:
    return hashlib.sha256(json_text(part).encode()).hexdigest()
