"""Choosing a learning rate by short trials."""

from pathlib import Path
from typing import Any

from tgvae.config.training import Run
from tgvae.corpus.prepared import Corpus
from tgvae.errors import UserError
from tgvae.training.trainer import Diverged, fit


def outcome_of(trial: Run, corpus: Corpus, checkpoint: Path) -> dict[str, Any]:
    """A trial that diverges has no perplexity, and loses."""
    try:
        _, history = fit(trial, corpus, checkpoint=checkpoint)
        perplexity = history["curve"][-1]["valid_ppl"]
    except Diverged:
        perplexity = None
    return {"learning_rate": trial.learning_rate, "steps": trial.steps, "valid_ppl": perplexity}


def best_rate(outcomes: list[dict[str, Any]]) -> float:
    finished = [outcome for outcome in outcomes if outcome["valid_ppl"] is not None]
    if not finished:
        raise UserError("Training diverged in every trial. Add a lower value to `training.learning_rate`.")
    return min(finished, key=lambda outcome: outcome["valid_ppl"])["learning_rate"]
