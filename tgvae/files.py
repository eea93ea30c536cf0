"""Reading and writing files so that nothing half-written is ever seen."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tgvae.errors import UserError


def sha256(path: Path) -> str:
    """Of a folder: that of its files' names and digests."""
    if path.is_dir():
        return hashlib.sha256(
            json.dumps({name: sha256(path / name) for name in files_in(path)}).encode()
        ).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(folder: Path) -> list[str]:
    """At any depth, without hidden ones. A folder to which several links lead counts once."""
    found = []
    seen = set()
    for place, folders, names in os.walk(folder, onerror=_unreadable, followlinks=True):
        if (real := Path(place).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        prefix = Path(place).relative_to(folder).as_posix() + "/"
        found += [(prefix + name).removeprefix("./") for name in names if not name.startswith(".")]
    return sorted(found)


def _unreadable(error: OSError) -> None:
    raise UserError(f"Cannot read the folder {error.filename}: {error.strerror}.") from error


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def json_text(content: Any, indent: int | None = 1) -> str:
    return json.dumps(content, indent=indent, ensure_ascii=False, allow_nan=False) + "\n"


def write_json(path: Path, content: Any, indent: int | None = 1) -> None:
    path.write_text(json_text(content, indent), "utf-8", newline="")


@contextmanager
def staging(folder: Path, scratch: Path | None = None) -> Iterator[Callable[[Path], Path]]:
    """Give a function from a path under `folder` to its draft. Drafts replace their paths only on success."""
    folder = folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=scratch or folder) as place:
        drafts: dict[Path, Path] = {}

        def draft(path: Path) -> Path:
            drafts[path] = place / path.absolute().relative_to(folder)
            drafts[path].parent.mkdir(parents=True, exist_ok=True)
            return drafts[path]

        yield draft
        for path, finished in drafts.items():  # all that a full disk or a power cut can fail comes first
            path.parent.mkdir(parents=True, exist_ok=True)
            with finished.open("rb+") as file:
                os.fsync(file.fileno())
        for path, finished in drafts.items():
            finished.replace(path)
