"""Which files of a folder or an archive are the corpus, and to which split each belongs."""

import re
from collections import Counter, defaultdict
from pathlib import Path, PurePosixPath
from posixpath import commonpath

from tgvae.corpus.own.members import Member
from tgvae.corpus.own.naming import WAY_OUT, split_in
from tgvae.errors import UserError

KINDS = {
    "text": r"(\.(txt|text|md|markdown|html?|\d+|train|valid|dev|test))?",
    "delimited": r"\.(csv|tsv)",
    "json": r"\.(jsonl|ndjson|json)",
    "parquet": r"\.parquet",
    "unreadable": r"\.(xlsx?|od[st]|docx?|pdf|rtf|epub|xml|pkl|pickle|arrow|feather|zip|tar|tgz|7z|rar)",
}
ABOUT_THE_CORPUS = re.compile(r"readme|licen[cs]e|meta_?data|dataset_infos?|vocab(ulary)?|stop_?words")
FEW_FILES = 20  # too few to be a document each
MUCH = 0.2  # the share of a corpus that may be left out before that is an error


def kind_of(member: Member) -> str | None:
    suffix = member.path.suffix
    return next((kind for kind, suffixes in KINDS.items() if re.fullmatch(suffixes, suffix)), None)


def of_one_kind(found: list[Member], path: Path) -> list[Member]:
    """A folder of articles may also hold a table about them, and the other way round. The larger counts."""
    if len(found) == 1 and found[0].name == path.name and kind_of(found[0]) != "unreadable":
        return found
    kinds = defaultdict(list)
    for member in found:
        if (kind := kind_of(member)) and not ABOUT_THE_CORPUS.fullmatch(member.path.stem):
            kinds[kind].append(member)
    unreadable = kinds.pop("unreadable", [])
    if not kinds:
        others = ", ".join(Counter(member.path.suffix for member in found)) or "nothing"
        raise UserError(f"{path} holds {others}. Save the text as .txt, .csv, .tsv, .jsonl or .parquet.")
    *smaller, chosen = sorted(kinds.values(), key=_size)
    stems = {member.path.stem for member in chosen}  # the same text in a second format is no loss
    others_read = [member for kind in smaller for member in kind if member.path.stem not in stems]
    unread = [member for member in unreadable if member.path.stem not in stems]
    has_split = any(split_in(member.path.name) for member in others_read)
    if has_split or _size(others_read) > 2 * MUCH * _size(chosen) or len(unread) > max(1, MUCH * len(chosen)):
        raise UserError(
            f"{path} holds text in several forms: {listed(chosen)}, and also {listed(others_read + unread)}. "
            "Name the one file or folder that is the corpus, or save all of it in one form."
        )
    return chosen


def with_splits(chosen: list[Member], path: Path) -> dict[Member, str]:
    """Each file's split, or `any`. Where there are splits, stray files that belong to none are left out."""
    depth = len(PurePosixPath(commonpath(member.path.parent for member in chosen)).parts)
    parts = {member: PurePosixPath(member.name.lstrip("/")).parts[depth:] for member in chosen}
    by_folder = {member: next(filter(None, map(split_in, parts[member][:-1])), None) for member in chosen}
    by_name = {member: split_in(parts[member][-1]) for member in chosen}
    # Among many documents, one may well be called train-crash.txt.
    names_count = len(chosen) < FEW_FILES or kind_of(chosen[0]) != "text"
    names_count = names_count or list(by_name.values()).count(None) < len(chosen) / 2
    splits = {m: split for m in chosen if (split := by_folder[m] or (by_name[m] if names_count else None))}
    strays = [member for member in chosen if member not in splits]
    if not splits or (not strays and len(set(splits.values())) == 1):
        return dict.fromkeys(chosen, "any")
    if "train" not in splits.values() or _size(strays) > MUCH * _size(chosen):
        lack = f"not {listed(strays)}" if strays else "none is for training"
        raise UserError(
            f"In {path}, the name of {listed(list(splits))} speaks of a split, but {lack}. "
            f"Put train, valid or test in the name of every file or folder. {WAY_OUT}"
        )
    return splits


def listed(members: list[Member]) -> str:
    names = ", ".join(member.name for member in members[:3])
    return f"{names} and {len(members) - 3:,} more" if len(members) > 3 else names


def _size(members: list[Member]) -> int:
    return sum(member.size for member in members)
