"""The memory, time and GPU that each job asks for."""

import math
from dataclasses import dataclass

from tgvae.cluster.site import Site
from tgvae.pipeline.cost import Cost
from tgvae.pipeline.step import all_steps, step_named
from tgvae.pipeline.study import Study
from tgvae.pipeline.tasks import TRIAL_STEPS

GROUPS = {step.name: step.resources.group for step in all_steps() if step.resources.group}
LONGEST_GROUP = 3  # jobs, one after another
BYTES_PER_WEIGHT = 30  # itself, its gradient, Adam's moments, the best so far, and working copies
MARGIN = 6  # on an estimate of time, since a node may be older and lack bfloat16


@dataclass(frozen=True)
class Needs:
    study: Study
    site: Site | None
    has_gpu: bool

    def of(self, step: str, cell: str | None, attempt: int) -> dict[str, int | str | None]:
        """Each retry asks for twice the time, and the first for half as much memory again."""
        gpu = self.has_gpu and step_named(step).resources.gpu
        site = self.site
        minutes = self.minutes(step, cell) * 2 ** min(attempt - 1, 20)
        if site:
            minutes = min(minutes, max(1, site.longest_minutes // (LONGEST_GROUP if step in GROUPS else 1)))
        return {
            "gpu": 1 if gpu else 0,
            "mem_mb": round(self.megabytes(step, cell) * (1.5 if attempt > 1 else 1)),
            "runtime": minutes,
            "slurm_account": site and site.account,
            "slurm_partition": site and (site.gpu_partition if gpu else site.partition),
            "gpu_model": site.gpu_type if site and gpu else None,
        }

    def minutes(self, step: str, cell: str | None) -> int:
        resources = step_named(step).resources
        if not (resources.sized_by_model and cell):
            return resources.minutes
        cost = self._cost(step, cell)
        seconds = cost.scoring_seconds  # which includes validation
        if resources.trains:
            seconds += cost.training_seconds
        return resources.minutes + math.ceil(MARGIN * seconds / 60)

    def megabytes(self, step: str, cell: str | None) -> float:
        resources = step_named(step).resources
        if not (resources.sized_by_model and cell):
            return resources.megabytes
        return resources.megabytes + BYTES_PER_WEIGHT * self._cost(step, cell).weights / 1e6

    def _cost(self, step: str, cell: str) -> Cost:
        plans = self.study.trials if step in TRIAL_STEPS else self.study.plans
        return Cost(self.study, plans[cell], "cuda" if self.has_gpu else "cpu")

    @property
    def training_retries(self) -> int:
        """Enough for the longest cell to carry on from one job to the next."""
        if not self.site:
            return 0
        longest = max(self.minutes("train", cell) for cell in self.study.plans)
        return self.site.retries + longest // self.site.longest_minutes
