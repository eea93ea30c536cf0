"""Train a cell's model. Its previous model stays until the new one is whole."""

from pathlib import Path

from tgvae.config.training import Run
from tgvae.files import read_json, write_json
from tgvae.pipeline import paths
from tgvae.pipeline.graph import Subject
from tgvae.pipeline.step import TRAINING, model_code, step


def trials_of(subject: Subject) -> list[str]:
    return [paths.TRIAL.format(cell=name) for name in subject.plan.trials]


def base_of(subject: Subject) -> list[str]:
    """The model and the training curve that a control takes over."""
    base = subject.study.bases.get(subject.name)
    return [path.format(cell=base) for path in (*paths.MODEL, paths.CURVE)] if base else []


@step(
    settings=lambda subject: subject.plan.run,
    inputs={"corpus": paths.CORPUS, "trials": trials_of, "base": base_of},
    outputs={"model": paths.MODEL, "curve": paths.CURVE},
    resources=TRAINING,
    chosen_code=model_code,
    part="curve",
)
def train(
    settings: Run,
    corpus: Path,
    trials: list[Path],
    base: list[Path],
    model: list[Path],
    curve: Path,
    checkpoint: Path,
) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.models import store
    from tgvae.training.trainer import built_on, fit
    from tgvae.training.trials import best_rate

    if base:
        base_folder = base[0].parent
        trained = built_on(store.load(base_folder), settings, Corpus.load(corpus))
        history = read_json(base[-1])["training"] | {"weights_from": base_folder.name}
    else:
        outcomes = list(map(read_json, trials))
        if outcomes:
            settings = settings.model_copy(update={"learning_rate": best_rate(outcomes)})
        trained, history = fit(settings, Corpus.load(corpus), checkpoint=checkpoint)
        history |= {"learning_rate": settings.learning_rate, "trials": outcomes}
    store.save(trained, model[0].parent)
    write_json(curve, {"training": history})
