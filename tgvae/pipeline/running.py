"""Running one job, so that its outputs and its lineage appear whole or not at all."""

import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_type_hints

from tgvae.files import sha256, staging, write_json
from tgvae.lineage import environment
from tgvae.pipeline.current import Folder
from tgvae.pipeline.job import Job, public_names
from tgvae.pipeline.scratch import Scratch
from tgvae.pipeline.step import Files

FORMAT = 1

log = logging.getLogger(__name__)


def run(job: Job, path: Path, force: bool = False) -> None:
    """In the study's folder `path`. A job whose inputs were made again and came out the same does nothing."""
    folder = Folder(path)
    with Scratch(folder.path, job) as scratch:
        if not force and not folder.reasons(job):
            log.info("nothing that this job reads has changed, so its results are kept")
            return
        earlier = folder.entry(job.lineage)
        entry: dict[str, Any] = {
            "format": FORMAT,
            "step": job.step.name,
            "settings": job.public_settings,
            "seed": getattr(job.settings, "seed", None),
            "code": job.code,
            "inputs": folder.digests(job.read),
        }
        arguments = {key: _each(folder.path.joinpath, files) for key, files in job.inputs.items()}
        if "checkpoint" in get_type_hints(job.step.function):
            arguments["checkpoint"] = scratch.checkpoint(entry)
            entry["resumed"] = arguments["checkpoint"].exists()
        entry |= environment.checkout() | {"started": datetime.now(UTC).isoformat(timespec="seconds")}
        with staging(folder.path, scratch.folder) as draft:
            drafts = {name: draft(path) for name, path in public_names(job.written, folder.path).items()}
            arguments |= {key: _each(drafts.__getitem__, files) for key, files in job.outputs.items()}
            start = time.perf_counter()
            job.step.function(job.settings, **arguments)
            entry["outputs"] = {name: sha256(path) for name, path in drafts.items()}
            entry["seconds"] = round(time.perf_counter() - start, 2)
            entry["peak_mb"] = environment.peak_megabytes()
            entry |= {"packages": environment.packages(), "hardware": environment.hardware()}
            if earlier:
                _remove_dropped(folder.path, earlier["outputs"], job)
            write_json(draft(folder.path / job.lineage), entry)


def _each(function: Callable[[str], Path], files: Files) -> Any:
    return function(files) if isinstance(files, str) else list(map(function, files))


def _remove_dropped(folder: Path, earlier: dict[str, str], job: Job) -> None:
    """A table that the study no longer has would otherwise stay, and pass for a result."""
    places = {Path(name).parent for name in job.written}
    for name in earlier.keys() - set(job.written):
        if Path(name).parent in places:
            (folder / name).unlink(missing_ok=True)
