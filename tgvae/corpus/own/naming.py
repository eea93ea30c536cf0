"""The ways in which people name their splits: in a file's name, a folder's, or a column."""

import re
from typing import Any

from tgvae.errors import UserError

NAMES = {
    "train": "train|training|trn",
    "valid": "valid|val|validation|validate|dev|devel|development|eval|evaluation",
    "test": "test|testing|tst|hold.?out|held.?out",
}
# A word of its own: between other signs than letters, or marked by a capital as in myTrainData.
WORDS = {
    split: re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:(?:{names})(?:set|data)?)(?![a-z])")
    for split, names in NAMES.items()
}
COLUMN = re.compile(r"(.*[ _.])?(split|partition)")
FLAG = re.compile(rf"(is|in)[ _.]?({'|'.join(NAMES.values())})|train|test")  # a column of true and false
WAY_OUT = "If it means no split, add --no-splits (`reading.no_splits` in the config)."


def split_in(name: str) -> str | None:
    """The split that `name` speaks of, if there is exactly one."""
    found = [split for split, word in WORDS.items() if word.search(name)]
    return found[0] if len(found) == 1 else None


def split_called(value: str) -> str | None:
    return next((split for split, word in WORDS.items() if word.fullmatch(value.strip())), None)


def split_column(columns: dict[str, list[str]], file: str) -> str | None:
    """By its name, or because it holds nothing but the names of splits. `columns` has a sample of each."""
    named = [name for name in columns if COLUMN.fullmatch(name)]
    filled = [name for name, values in columns.items() if values and all(map(split_called, values))]
    flags = [name for name, values in columns.items() if FLAG.fullmatch(name) and len(set(values)) <= 2]
    found = filled or named
    if len(found) > 1 or (flags and not found):
        raise UserError(
            f"{file} seems to mark splits under `{'` and `'.join(found or flags)}`. "
            f"Give it one column `split` that holds train, valid or test. {WAY_OUT}"
        )
    return found[0] if found else None


def split_of(value: Any, column: str, file: str) -> str:
    if not (split := split_called(str(value))):
        raise UserError(f"{file} has {value!r} under `{column}`. Use train, valid or test. {WAY_OUT}")
    return split
