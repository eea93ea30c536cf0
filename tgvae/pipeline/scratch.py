"""What a job keeps from one try to the next: a lock, drafts and a checkpoint."""

import hashlib
import json
import logging
import shutil
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from tgvae.pipeline import paths
from tgvae.pipeline.job import Job

log = logging.getLogger(__name__)


class Scratch:
    def __init__(self, study: Path, job: Job) -> None:
        self.folder = study / paths.WORK / job.step.name / job.name
        self.lock = FileLock(self.folder / "lock")  # the system releases it if its holder is killed

    def __enter__(self) -> Self:
        try:
            self.lock.acquire(blocking=False)
        except Timeout:
            log.warning("waiting for another process, which is running this job")
            self.lock.acquire()
        for drafts in self.folder.glob(".partial-*"):
            shutil.rmtree(drafts)
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        if not failure:
            for path in self.folder.glob("*.checkpoint"):
                path.unlink()
        self.lock.release()

    def checkpoint(self, recipe: dict[str, Any]) -> Path:
        """`recipe` holds the settings, code and inputs, so that what a different job left is never used."""
        key = hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()[:16]
        return self.folder / f"{key}.checkpoint"
