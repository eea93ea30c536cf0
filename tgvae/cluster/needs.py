"""The memory, time and GPU that each job asks for."""

import math
from dataclasses import dataclass

from tgvae.cluster.site import Site
from tgvae.pipeline.cost import Cost, needs_gpu
from tgvae.pipeline.current import Entry
from tgvae.pipeline.measured import Measured
from tgvae.pipeline.plan import Plan
from tgvae.pipeline.step import all_steps, step_named
from tgvae.pipeline.study import Study
from tgvae.pipeline.tasks import TRIAL_STEPS

GROUPS = {step.name: step.resources.group for step in all_steps() if step.resources.group}
LONGEST_GROUP = 3  # jobs, one after another
BYTES_PER_WEIGHT = 30  # itself, its gradient, Adam's moments, the best so far, and working copies
MARGIN = 6  # on an estimate of time, since a node may be older and lack bfloat16
MEASURED_MARGIN = 4  # on a time in a record. Without bfloat16, the same job has taken 3.7 times as long.
MEMORY_MARGIN = 1.5


@dataclass(frozen=True)
class Needs:
    study: Study
    site: Site | None
    has_gpu: bool
    measured: Measured

    def of(self, step: str, cell: str | None, attempt: int) -> dict[str, int | str | None]:
        """Each retry asks for twice the time, and the first for half as much memory again."""
        gpu = self.has_gpu and step_named(step).resources.gpu
        site = self.site
        minutes = self.minutes(step, cell) * 2 ** min(attempt - 1, 20)
        if site:
            minutes = min(minutes, max(1, site.longest_minutes // (LONGEST_GROUP if step in GROUPS else 1)))
        megabytes = round(self.megabytes(step, cell) * (1.5 if attempt > 1 else 1))
        place = site.resources(gpu) if site else {"gpu": 1 if gpu else 0}
        return {"mem_mb": megabytes, "runtime": minutes} | place

    def gpu(self, step: str, cell: str | None, allow_slow: bool) -> str:
        """What the job is told: see tgvae/cli/job.py."""
        if not (self.has_gpu and step_named(step).resources.gpu):
            return "none"
        if allow_slow or not (cell and step_named(step).resources.sized_by_model):
            return "wanted"
        return "needed" if needs_gpu(self.study, self._plan(step, cell)) else "wanted"

    def minutes(self, step: str, cell: str | None) -> int:
        resources = step_named(step).resources
        if not (resources.sized_by_model and cell):
            return resources.minutes
        if entry := self._entry(step, cell):
            return resources.minutes + math.ceil(MEASURED_MARGIN * entry["seconds"] / 60)
        cost = self._cost(step, cell)
        seconds = cost.scoring_seconds  # which includes validation
        if resources.trains:
            seconds += cost.training_seconds
        return resources.minutes + math.ceil(MARGIN * seconds / 60)

    def megabytes(self, step: str, cell: str | None) -> float:
        resources = step_named(step).resources
        if not (resources.sized_by_model and cell):
            return resources.megabytes
        if peak := (self._entry(step, cell) or {}).get("peak_mb"):
            return max(resources.megabytes, MEMORY_MARGIN * peak)
        return resources.megabytes + BYTES_PER_WEIGHT * self._cost(step, cell).weights / 1e6

    def _entry(self, step: str, cell: str) -> Entry | None:
        return self.measured.entry(step, cell, "cuda" if self.has_gpu else "cpu")

    def _plan(self, step: str, cell: str) -> Plan:
        return (self.study.trials if step in TRIAL_STEPS else self.study.plans)[cell]

    def _cost(self, step: str, cell: str) -> Cost:
        return Cost(self.study, self._plan(step, cell), "cuda" if self.has_gpu else "cpu")

    @property
    def training_retries(self) -> int:
        """Enough for the longest cell to carry on from one job to the next."""
        if not self.site:
            return 0
        longest = max(self.minutes("train", cell) for cell in self.study.plans)
        return self.site.retries + longest // self.site.longest_minutes
