"""The steps that train: short trials of a learning rate, and a cell's own run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tgvae.config.training import Run
from tgvae.corpus.prepared import Corpus
from tgvae.device import seeded
from tgvae.errors import UserError
from tgvae.files import read_json, write_json
from tgvae.lineage.step import step
from tgvae.models import store
from tgvae.models.base import Model
from tgvae.training.trainer import Diverged, fit


@step("trial")
def trial(settings: Run, corpus: Path, trial: Path, checkpoint: Path) -> None:
    """A trial that diverges has no perplexity, and loses."""
    try:
        perplexity = fit(settings, Corpus.load(corpus), checkpoint=checkpoint)[1]["curve"][-1]["valid_ppl"]
    except Diverged:
        perplexity = None
    outcome = {"learning_rate": settings.learning_rate, "steps": settings.steps, "valid_ppl": perplexity}
    write_json(trial, outcome)


@step("model", "curve")
def train(
    settings: Run,
    corpus: Path,
    model: list[Path],
    curve: Path,
    checkpoint: Path,
    trials: Sequence[Path] = (),
    base: Sequence[Path] = (),
) -> None:
    """`base` is the model and the curve of an `lm` cell, whose weights a control takes."""
    prepared = Corpus.load(corpus)
    if base:
        lm_folder = base[0].parent
        trained = built_on(store.load(lm_folder), settings, prepared)
        history = read_json(base[-1])["training"] | {"weights_from": lm_folder.name}
    else:
        outcomes = list(map(read_json, trials))
        if outcomes:
            settings = settings.model_copy(update={"learning_rate": _best_rate(outcomes)})
        trained, history = fit(settings, prepared, checkpoint=checkpoint)
        history |= {"learning_rate": settings.learning_rate, "trials": outcomes}
    store.save(trained, model[0].parent)
    write_json(curve, {"training": history})


def _best_rate(outcomes: list[dict[str, Any]]) -> float:
    finished = [outcome for outcome in outcomes if outcome["valid_ppl"] is not None]
    if not finished:
        raise UserError("Training diverged in every trial. Add a lower value to `training.learning_rate`.")
    return min(finished, key=lambda outcome: outcome["valid_ppl"])["learning_rate"]


def built_on(lm: Model, run: Run, corpus: Corpus) -> Model:
    """What `fit` would give, with its gradient steps replaced by their result."""
    with seeded(run.seed):
        model = store.build(run.architecture, corpus.lexicon).to(lm.device)
        model.initialise(corpus.splits["train"], run.seed)
        model.load_state_dict(model.state_dict() | lm.state_dict())
        model.eval().finish(corpus.splits["valid"].head(run.validation_documents))
    return model
