"""What a job keeps from one try to the next: a lock, a checkpoint, and a receipt for finished work."""

import hashlib
import json
import logging
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from tgvae import layout
from tgvae.files import read_json, sha256

log = logging.getLogger(__name__)


class Workplace:
    def __init__(self, study: Path, lineage: str, job: dict[str, Any]) -> None:
        """`job` holds the settings, code and inputs. What a different job left here is never used."""
        self.folder = study / layout.WORK / Path(lineage).parent.name / Path(lineage).stem
        key = hashlib.sha256(json.dumps(job, sort_keys=True).encode()).hexdigest()[:16]
        self.checkpoint, self.receipt = (self.folder / f"{key}.{kind}" for kind in ("checkpoint", "receipt"))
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
            for path in {*self.folder.glob("*.checkpoint"), *self.folder.glob("*.receipt")} - {self.receipt}:
                path.unlink()
        self.lock.release()

    def finished(self, outputs: dict[str, Path]) -> dict[str, Any] | None:
        """The lineage of `outputs`, if this very job has made them already.

        So a model is kept if its job outlived Snakemake, or if its corpus was made again and is the same.
        """
        with suppress(FileNotFoundError):
            entry = read_json(self.receipt)
            if entry["outputs"] == {name: sha256(path) for name, path in outputs.items()}:
                log.info("nothing that this job reads has changed, so its results are kept")
                return entry
        return None


def forget_finished(study: Path) -> None:
    for receipt in study.glob(f"{layout.WORK}/*/*/*.receipt"):
        receipt.unlink()
