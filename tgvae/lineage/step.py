"""Steps: functions from files and settings to files, which write their own lineage."""

import json
import os
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_type_hints

from tgvae.config.base import Settings
from tgvae.files import sha256, staging, write_json
from tgvae.lineage import environment
from tgvae.lineage.code import code_digest
from tgvae.lineage.workplace import Workplace

FORMAT = 1
Files = str | Path | Sequence[str | Path]


@dataclass(frozen=True)
class Step:
    function: Callable[..., None]
    outputs: tuple[str, ...]  # the arguments that name files to write; the others name files to read

    @property
    def arguments(self) -> dict[str, Any]:
        return get_type_hints(self.function)

    def __call__(self, settings: Settings, folder: Path, lineage: str, **files: Files) -> None:
        """Run in a study's `folder`, to which `lineage` and `files` are relative."""
        folder = Path(os.path.normpath(folder.absolute()))
        paths = {key: _each(lambda name: folder / name, names) for key, names in files.items()}
        read, written = (
            _named(
                [path for key in files if (key in self.outputs) == side for path in _list(paths[key])], folder
            )
            for side in (False, True)
        )
        entry: dict[str, Any] = {
            "format": FORMAT,
            "step": self.function.__name__,
            "settings": public_settings(settings),
            "seed": getattr(settings, "seed", None),
            "code": code_digest(self.function.__module__, *settings.chosen_code()),
            "inputs": {name: sha256(path) for name, path in read.items()},
        }
        with Workplace(folder, lineage, entry) as place, staging(folder, place.folder) as draft:
            if not (finished := place.finished(written)):
                entry |= environment.checkout() | {"started": datetime.now(UTC).isoformat(timespec="seconds")}
                paths |= {key: _each(draft, paths[key]) for key in self.outputs}
                if "checkpoint" in self.arguments:
                    paths["checkpoint"], entry["resumed"] = place.checkpoint, place.checkpoint.exists()
                start = time.perf_counter()
                self.function(settings, **paths)
                entry["outputs"] = {name: sha256(draft(path)) for name, path in written.items()}
                entry["seconds"] = round(time.perf_counter() - start, 2)
                entry |= {"packages": environment.packages(), "hardware": environment.hardware()}
                write_json(draft(place.receipt), entry)
            write_json(draft(folder / lineage), finished or entry)


def step(*outputs: str) -> Callable[[Callable[..., None]], Step]:
    """Make a step of `function(settings, **paths)`, naming the arguments that it writes.

    A function that takes `checkpoint` gets a path that outlives a failed try of the same job.
    """
    return lambda function: Step(function, outputs)


def _each(function: Callable[[Any], Path], files: Files) -> Any:
    return function(files) if isinstance(files, str | Path) else list(map(function, files))


def _list(paths: Path | list[Path]) -> list[Path]:
    return [paths] if isinstance(paths, Path) else paths


def _named(paths: list[Path], folder: Path) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for path in paths:
        name = _public_name(Path(os.path.normpath(path)), folder)
        named[f"{name}#{len(named)}" if name in named else name] = path  # two folders, one name
    return named


def _public_name(path: Path, folder: Path) -> str:
    """A path outside the study would tell a user's name, so only its last part is kept."""
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else f"external/{path.name}"


def public_settings(settings: Settings) -> Any:
    """The settings, less what a URL can give away: a login, a query, or a folder on this machine."""
    text = re.sub(r'(://)[^/"]*@', r"\1", settings.model_dump_json())
    text = re.sub(r'(://[^"?]*)\?[^"]*', r"\1", text)
    return json.loads(re.sub(r'file://[^"]*/', "external/", text))
