"""Steps: functions from files and settings to files, which write their own lineage."""

import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_type_hints

from tgvae.config.base import Settings
from tgvae.files import read_json, sha256, staging, write_json
from tgvae.lineage import environment
from tgvae.lineage.code import code_digest

FORMAT = 1
Files = str | Path | Sequence[str | Path]


@dataclass(frozen=True)
class Step:
    function: Callable[..., None]
    outputs: tuple[str, ...]  # the arguments that name files to write; the others name files to read

    @property
    def settings_type(self) -> type[Settings]:
        return get_type_hints(self.function)["settings"]

    def __call__(self, settings: Settings, folder: Path, lineage: str, **files: Files) -> None:
        """Run in a study's `folder`, to which `lineage` and `files` are relative."""
        folder = folder.absolute()
        entry: dict[str, Any] = {
            "format": FORMAT,
            "step": self.function.__name__,
            "settings": public_settings(settings),
            "seed": getattr(settings, "seed", None),
            "code": code_digest(self.function.__module__, *settings.modules()),
            **environment.checkout(),
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        start = time.perf_counter()
        with staging(folder) as draft:
            read: dict[str, Path] = {}
            written: dict[str, Path] = {}

            def locate(argument: str, name: str | Path) -> Path:
                path = folder / name
                if argument in self.outputs:
                    return written.setdefault(_public_name(path, folder), draft(path))
                public = _public_name(path, folder)
                read[f"{public}#{len(read)}" if public in read else public] = path  # two folders, one name
                return path

            arguments = {
                key: locate(key, names) if isinstance(names, str | Path) else [locate(key, n) for n in names]
                for key, names in files.items()
            }
            entry["inputs"] = {name: sha256(path) for name, path in read.items()}
            self.function(settings, **arguments)
            entry["outputs"] = {name: sha256(path) for name, path in written.items()}
            entry["seconds"] = round(time.perf_counter() - start, 2)
            entry |= {"packages": environment.packages(), "hardware": environment.hardware()}
            write_json(draft(folder / lineage), entry)


def step(*outputs: str) -> Callable[[Callable[..., None]], Step]:
    """Make a step of `function(settings, **paths)`, naming the arguments that it writes."""
    return lambda function: Step(function, outputs)


def ancestry(path: Path, folder: Path) -> Iterator[dict[str, Any]]:
    """The lineage of `path` and of all that it was made from, sources first, matched by content."""
    entries = []
    for file in sorted(folder.glob("lineage/*/*.json")):
        with suppress(FileNotFoundError):  # Snakemake removes another job's lineage when that job starts
            entries.append(read_json(file))
    makers = {output: entry for entry in entries for output in entry["outputs"].items()}
    seen: set[int] = set()

    def walk(file: tuple[str, str]) -> Iterator[dict[str, Any]]:
        entry = makers.get(file)
        if entry and id(entry) not in seen:
            seen.add(id(entry))
            for source in entry["inputs"].items():
                yield from walk(source)
            yield entry

    return walk((_public_name(path, folder), sha256(path)))


def _public_name(path: Path, folder: Path) -> str:
    """A path outside the study would tell a user's name, so only its last part is kept."""
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else f"external/{path.name}"


def public_settings(settings: Settings) -> Any:
    """The settings, less what a URL can give away: a login, a query, or a folder on this machine."""
    text = re.sub(r'(://)[^/"]*@', r"\1", settings.model_dump_json())
    text = re.sub(r'(://[^"?]*)\?[^"]*', r"\1", text)
    return json.loads(re.sub(r'file://[^"]*/', "external/", text))
