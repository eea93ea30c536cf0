"""A cell, with exactly the settings that each of its steps reads."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from tgvae.config.corpus import Kind
from tgvae.config.decoding import Decoding
from tgvae.config.external import ExternalModel, ExternalPlan, Outside
from tgvae.config.likelihood import Likelihood
from tgvae.config.model import Architecture
from tgvae.config.rouge import Rouge
from tgvae.config.sampling import Sampling
from tgvae.config.schema import CellSettings, Row
from tgvae.config.scoring import EXTERNAL, Cell, Scoring
from tgvae.config.training import Run
from tgvae.config.validation import require_known
from tgvae.errors import UserError

# Each model, with the optional groups of settings that it reads. Its code is tgvae/models/NAME.py.
MODELS = {
    "lm": (),
    "lm-carry": (),
    "vae": ("latent",),
    "lda-lstm": ("topic_model",),
    "topic-rnn": ("topic_model",),
    "tdlm": ("topic_model",),
    "tgvae": ("latent", "topic_model"),
    "tgvae-plus": ("latent", "topic_model", "plus"),
}
SUMMARISERS = {
    "seq2seq": ("summary",),
    "var-seq2seq": ("summary", "latent"),
    "tgvae": ("summary", "latent", "topic_model"),
    "mm-seq2seq": ("summary",),
}
CAPTIONERS = {"caption-lstm": ("vision",), "scn": ("vision",)}
OF_KIND: dict[Kind, Mapping[str, tuple[str, ...]]] = {
    "text": MODELS,
    "summaries": SUMMARISERS,
    "captions": CAPTIONERS,
}
NAMES = [*MODELS | SUMMARISERS | CAPTIONERS]


@dataclass(frozen=True)
class Plan:
    cell: Cell
    run: Run


@dataclass(frozen=True)
class TextPlan(Plan):
    likelihood: Likelihood
    sampling: Sampling
    scoring: Scoring


@dataclass(frozen=True)
class SummaryPlan(Plan):
    decoding: Decoding
    rouge: Rouge


def groups_of(row: Row, kind: Kind, where: str) -> tuple[str, ...]:
    """The settings that a row's model reads, once the row is found to fit it."""
    require_known(row.model, OF_KIND[kind], "model" if kind == "text" else f"model for {kind}")
    groups = OF_KIND[kind][row.model]
    is_control = "plus" in groups and not row.topics and row.variant != "default"
    if "topic_model" in groups and row.topics < 2 and not is_control:
        raise UserError(f"The config's `{where}` is a {row.model}, which needs `topics` of 2 or more.")
    for key, group in {"topics": "topic_model", "flows": "latent"}.items():
        if getattr(row, key) and (group not in groups or (key == "flows" and "plus" in groups)):
            raise UserError(f"The config's `{where}` is a {row.model}, which has no `{key}`. Remove the key.")
    return groups


def plan(cell: Cell, settings: CellSettings, groups: tuple[str, ...]) -> Plan:
    parts = {group: getattr(settings, group) for group in ("network", *groups)}
    architecture = Architecture(model=cell.model, topics=cell.topics, flows=cell.flows, **parts)
    if architecture.as_printed and (
        cell.model != "tgvae" or cell.variant == "default" or architecture.summary
    ):
        raise UserError(
            f"{cell.name} leaves a fault of the paper in. Only a named `variant` of `tgvae` for text "
            "generation may, so that it cannot be taken for a sound model."
        )
    run = Run(**settings.training.model_dump(), architecture=architecture, seed=cell.seed)
    if architecture.summary or architecture.vision:
        return SummaryPlan(cell, run, settings.decoding, settings.rouge)
    # Without a latent code the likelihood is exact, so the number of samples must not rerun it.
    likelihood = settings.likelihood.model_copy(update={} if architecture.latent else {"samples": 1})
    return TextPlan(cell, run, likelihood, settings.sampling, settings.scoring)


def outside_plans(
    row: Row,
    model: ExternalModel,
    datasets: list[str],
    seeds: list[int],
    settings: CellSettings,
    paired: bool,
) -> Iterator[ExternalPlan]:
    files = model.files(paired)
    if row.model in NAMES or row.model_fields_set - {"model", "seeds"} or not (model.python or files):
        raise UserError(
            f"The outside model `{row.model}` needs a name of its own, a row with only `model` and "
            f"`seeds`, and here `python` or {'`summaries`' if paired else '`log_probs` or `samples`'}."
        )
    # Files that do not vary with the seed are one run, which is compared with each seed of ours.
    varies = model.python or any("{seed}" in path for path in files.values())
    for dataset, seed in product(datasets, (row.seeds or seeds) if varies else [0]):
        outside = Outside(
            python=model.python,
            kinds=list(files),
            seed=seed,
            documents=settings.likelihood.documents,
            sentences=settings.sampling.sentences,
            scoring=settings.scoring,
            valid_documents=settings.decoding.valid_documents,
            rouge=settings.rouge,
        )
        paths = [path.replace("{dataset}", dataset).replace("{seed}", str(seed)) for path in files.values()]
        yield ExternalPlan(
            Cell(dataset=dataset, model=row.model, variant=EXTERNAL, seed=seed), outside, paths
        )
