"""Scoring a study's models again, and comparing with its records."""

import logging
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from tgvae import layout
from tgvae.cell import run_step
from tgvae.config.steps import reference_of, settings_of, steps_of
from tgvae.config.study import Study
from tgvae.metrics.record import Record
from tgvae.trust.audit import Finding

# Other hardware rounds otherwise, so it draws other samples. Only a perplexity must then stay close.
EQUAL, CLOSE = 1e-6, 0.01

log = logging.getLogger(__name__)


def recomputed(study: Study, folder: Path) -> Iterator[Finding]:
    torch.set_num_threads(study.threads)
    for name, cell in study.cells.items():
        path = layout.RECORD.format(cell=name)
        if name in study.externals or not (folder / path).exists():
            continue
        trained = [*layout.MODEL, layout.CURVE] if name in study.plans else []
        needed = [each.format(cell=name, dataset=cell.dataset) for each in (layout.CORPUS, *trained)]
        needed += reference_of(study, name)
        if not all((folder / each).exists() for each in needed):
            yield Finding(path, "cannot be recomputed: its corpus or weights are not fetched")
            continue
        log.info(f"scoring {name} again")
        with tempfile.TemporaryDirectory() as scratch:
            for each in needed:
                Path(scratch, each).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, each).symlink_to((folder / each).absolute())
            for step in steps_of(study, name)[bool(trained) :]:
                run_step(study, step, name, Path(scratch), settings_of(study, step, name))
            yield from _compare(path, Record.load(folder / path), Record.load(Path(scratch, path)))


def _compare(path: str, before: Record, after: Record) -> Iterator[Finding]:
    steps = [
        entry["step"]
        for entry in after.lineage
        if entry["step"] in ("perplexity", "generate", "summarise", "caption")
    ]
    alike = all(_machine(before.made_by(step)) == _machine(after.made_by(step)) for step in steps)
    old, new = ({(s.metric, s.split): s.value for s in record.scores} for record in (before, after))
    differing = False
    for key in old | new:
        was, now = old.get(key, math.nan), new.get(key, math.nan)
        if not math.isclose(was, now, rel_tol=EQUAL):
            differing, fails = True, alike or (key[0] == "ppl" and not math.isclose(was, now, rel_tol=CLOSE))
            problem = f"{' '.join(key).strip()} is {was:.6g}, but {now:.6g} when scored again"
            yield Finding(path, problem + " on other hardware" * (not alike), fails)
    if not differing:
        yield Finding(path, f"all {len(old)} scores are the same when scored again", fails=False)


def _machine(entry: dict[str, Any]) -> tuple[object, ...]:
    return *map(entry["hardware"].get, ("cpu", "gpu", "threads")), entry["packages"].get("torch")
