"""The memory, time and GPU that each job asks for."""

import math
from dataclasses import dataclass

from tgvae.cluster.site import Site
from tgvae.config.cost import Cost
from tgvae.config.study import Study

RUNS_A_MODEL = ("trial", "train", "perplexity", "generate", "summarise", "caption", "extract_features")
# Short jobs that follow one another share one place in the queue.
GROUPS = {
    **dict.fromkeys(("tokenise", "filter_vocabulary"), "corpus"),
    **dict.fromkeys(
        ("score", "score_real_text", "lead", "score_summaries", "score_captions", "external", "record"),
        "scoring",
    ),
    **dict.fromkeys(("tables", "figures", "page"), "report"),
}
LONGEST_GROUP = 3
SHORT_MINUTES, SHORT_MB = 10, 1500
CORPUS_MB, MODEL_MB = 4000, 2500  # the largest corpus in preparation; PyTorch with such a corpus loaded
BYTES_PER_WEIGHT = 30  # itself, its gradient, Adam's moments, the best so far, and working copies
MARGIN = 6  # on an estimate of time, since a node may be older and lack bfloat16


@dataclass(frozen=True)
class Needs:
    study: Study
    site: Site | None
    has_gpu: bool

    def of(self, step: str, cell: str | None, attempt: int) -> dict[str, int | str | None]:
        """Each retry asks for twice the time, and the first for half as much memory again."""
        gpu, site = self.has_gpu and step in RUNS_A_MODEL, self.site
        minutes = self.minutes(step, cell) * 2 ** min(attempt - 1, 20)
        if site:
            minutes = min(minutes, max(1, site.longest_minutes // (LONGEST_GROUP if step in GROUPS else 1)))
        return {
            "gpu": int(gpu),
            "mem_mb": round(self.megabytes(step, cell) * (1.5 if attempt > 1 else 1)),
            "runtime": minutes,
            "slurm_account": site and site.account,
            "slurm_partition": site and (site.gpu_partition if gpu else site.partition),
            "gpu_model": site.gpu_type if site and gpu else None,
        }

    def minutes(self, step: str, cell: str | None) -> int:
        if step not in RUNS_A_MODEL or not cell:
            return SHORT_MINUTES * (3 if GROUPS.get(step) == "corpus" or step in RUNS_A_MODEL else 1)
        cost = self._cost(step, cell)
        seconds = cost.scoring_seconds  # which includes validation
        if step in ("trial", "train"):
            seconds += cost.training_seconds
        return SHORT_MINUTES + math.ceil(MARGIN * seconds / 60)

    def megabytes(self, step: str, cell: str | None) -> float:
        if step not in RUNS_A_MODEL or not cell:
            return CORPUS_MB if GROUPS.get(step) == "corpus" or step in RUNS_A_MODEL else SHORT_MB
        return MODEL_MB + BYTES_PER_WEIGHT * self._cost(step, cell).weights / 1e6

    def _cost(self, step: str, cell: str) -> Cost:
        plans = self.study.trials if step == "trial" else self.study.plans
        return Cost(self.study, plans[cell], "cuda" if self.has_gpu else "cpu")

    @property
    def training_retries(self) -> int:
        """Enough for the longest cell to carry on from one job to the next."""
        if not self.site:
            return 0
        longest = max(self.minutes("train", cell) for cell in self.study.plans)
        return self.site.retries + longest // self.site.longest_minutes
