"""The one definition of a current result. It looks at contents, and never at modification times.

A job is current if its lineage entry names today's settings, code and inputs, if its outputs are as it wrote
them, and if the jobs that make its inputs are current too.
"""

import os
from pathlib import Path
from typing import Any, NamedTuple

from tgvae.files import read_json, sha256
from tgvae.lineage.graph import Entry
from tgvae.pipeline.job import OUTSIDE, Job, public_names

ENTRY_KEYS = {"settings": dict, "code": str, "inputs": dict, "outputs": dict}


class Reason(NamedTuple):
    """Why a job is not current."""

    file: str
    problem: str
    may_be_inherited: bool = False  # it goes away when an earlier job has run, if that is not current either


class Folder:
    """A study's folder as it is now. Each file is read once."""

    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.normpath(path.absolute()))
        self._digests: dict[Path, str | None] = {}

    def digests(self, files: list[str]) -> dict[str, str | None]:
        """By their names in lineage. A missing file has none."""
        named = public_names(files, self.path)
        for path in named.values():
            if path not in self._digests:
                self._digests[path] = sha256(path) if path.exists() else None
        return {name: self._digests[path] for name, path in named.items()}

    def entry(self, lineage: str) -> Entry | None:
        """None, if it is missing or damaged."""
        try:
            entry = read_json(self.path / lineage)
            return entry if all(isinstance(entry[key], kind) for key, kind in ENTRY_KEYS.items()) else None
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def reasons(self, job: Job) -> list[Reason]:
        """All that speaks against the job itself, apart from the jobs before it."""
        first = job.written[0]
        if not (entry := self.entry(job.lineage)):
            if (self.path / first).exists():
                return [Reason(first, f"has no lineage: {job.lineage} is missing or damaged")]
            return [Reason(first, "not made yet", may_be_inherited=True)]
        found = []
        changes = changed_settings(entry, job)
        if entry["code"] != job.code:
            changes.append("the code")
        if changes:
            found.append(Reason(first, f"made at {commit_of(entry)}; {' and '.join(changes)} changed since"))
        return found + self.changed_inputs(entry, job) + self.changed_outputs(entry, job)

    def changed_inputs(self, entry: Entry, job: Job) -> list[Reason]:
        now = self.digests(job.read)
        if job.lacks_source:
            now |= {name: digest for name, digest in entry["inputs"].items() if name.startswith(OUTSIDE)}
        found = []
        for name in now | entry["inputs"]:
            if name not in entry["inputs"]:
                found.append(Reason(job.written[0], f"made without {name}", may_be_inherited=True))
            elif name not in now:
                found.append(Reason(job.written[0], f"made from {name}, which it no longer takes"))
            elif now[name] != entry["inputs"][name]:
                problem = "differs from the file that was read" if now[name] else "missing"
                found.append(Reason(name, problem, may_be_inherited=True))
        return found

    def changed_outputs(self, entry: Entry, job: Job) -> list[Reason]:
        return [
            Reason(name, "altered" if digest else "missing")
            for name, digest in self.digests(job.written).items()
            if not digest or digest != entry["outputs"].get(name)
        ]


def changed_settings(entry: Entry, job: Job) -> list[str]:
    now = job.public_settings
    return [f"`{key}`" for key, value in entry["settings"].items() if key in now and _differ(value, now[key])]


def commit_of(entry: Entry) -> str:
    commit = f"commit {entry['commit'][:10]}" if entry.get("commit") else "an unknown commit"
    return f"{commit} with uncommitted edits" if entry.get("dirty") else commit


def _differ(stored: Any, now: Any) -> bool:
    """A setting that only one side has came or went with a change of code, which counts by itself."""
    if isinstance(stored, dict) and isinstance(now, dict):
        return any(_differ(stored[key], now[key]) for key in stored.keys() & now.keys())
    return stored != now
