"""A cell, with exactly the settings that each of its steps reads."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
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
from tgvae.config.sweeps import Choice, label
from tgvae.config.training import Run
from tgvae.config.validation import require_known
from tgvae.errors import UserError

# Each model, with the optional groups of settings that it reads. Its code is tgvae/models/NAME.py.
MODELS = {
    "lm": (),
    "lm-carry": (),
    "lm-cache": ("plus",),
    "lm-steered": ("topic_model", "plus"),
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
BUILT_ON_LM = ("lm-cache", "lm-steered")  # their training is that of `lm`, so they can take its weights


@dataclass(frozen=True)
class Plan:
    cell: Cell
    run: Run
    trials: dict[str, Run]  # by name: the short runs that choose its learning rate

    @property
    def training(self) -> tuple[object, ...]:
        """All that decides a language model's weights."""
        runs = [self.run, *self.trials.values()]
        settings = [run.model_dump(exclude={"architecture"}) for run in runs]
        return self.cell.dataset, self.run.architecture.network, settings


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
    for variant, topics, flows in row.shapes():
        is_control = row.model == "tgvae-plus" and not topics and variant != "default"
        if "topic_model" in groups and topics < 2 and not is_control:
            raise UserError(f"The config's `{where}` is a {row.model}, which needs `topics` of 2 or more.")
        unused = {
            "topics": topics and "topic_model" not in groups,
            "flows": flows and ("latent" not in groups or "plus" in groups),
        }
        for key in filter(unused.get, unused):
            raise UserError(f"The config's `{where}` is a {row.model}, which has no `{key}`. Remove the key.")
    return groups


def plan(cell: Cell, choice: Choice, groups: tuple[str, ...], trial_seed: int) -> Plan:
    settings = choice.settings
    parts = {group: getattr(settings, group) for group in ("network", *groups)}
    architecture = Architecture(model=cell.model, topics=cell.topics, flows=cell.flows, **parts)
    writes_text = not (architecture.summary or architecture.vision)
    if architecture.as_printed and (cell.model != "tgvae" or cell.variant == "default" or not writes_text):
        raise UserError(
            f"{cell.name} leaves a fault of the paper in. Only a named `variant` of `tgvae` for text "
            "generation may, so that it cannot be taken for a sound model."
        )
    if architecture.network.cell != "gru" and not writes_text:
        raise UserError(f"{cell.name} has no choice of `network.cell`. Set it for the text models alone.")
    run = Run(**settings.training.model_dump(), architecture=architecture, seed=cell.seed)
    trials = dict(_trial(cell, run, rate, trial_seed) for rate in choice.trial_rates)
    if trials:
        run = run.model_copy(update={"learning_rate": None})
    if not writes_text:
        return SummaryPlan(cell, run, trials, settings.decoding, settings.rouge)
    # Without a latent code the likelihood is exact, so the number of samples must not rerun it.
    exact = {} if architecture.latent else {"samples": 1, "drift": 0.0}
    likelihood = settings.likelihood.model_copy(update=exact)
    return TextPlan(cell, run, trials, likelihood, settings.sampling, settings.scoring)


def _trial(cell: Cell, run: Run, rate: float, seed: int) -> tuple[str, Run]:
    """All seeds of a row share one trial of each rate. It has the whole schedule, in fewer steps."""
    sweep = ".".join(filter(None, [cell.sweep, label("learning_rate", rate)]))
    name = cell.model_copy(update={"sweep": sweep, "seed": seed}).name
    short = {"steps": run.trial_steps, "learning_rate": rate, "validations": 1, "seed": seed}
    return name, run.model_copy(update=short)


def with_shared_weights(plans: dict[str, Plan]) -> tuple[dict[str, Plan], dict[str, str]]:
    """Find the `lm` whose weights each control can take. Such a control shares its trials too."""
    bases = {}
    for name, control in plans.items():
        if control.cell.model in BUILT_ON_LM:
            for other, lm in plans.items():
                if lm.cell.model == "lm" and lm.training == control.training:
                    bases[name] = other
    controls = {name: replace(plans[name], trials=plans[base].trials) for name, base in bases.items()}
    return plans | controls, bases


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
            documents={name: settings.likelihood.documents_of(name) for name in ("valid", "test")},
            sentences=settings.sampling.sentences,
            scoring=settings.scoring,
            valid_documents=settings.decoding.valid_documents,
            rouge=settings.rouge,
        )
        paths = [path.replace("{dataset}", dataset).replace("{seed}", str(seed)) for path in files.values()]
        yield ExternalPlan(
            Cell(dataset=dataset, model=row.model, variant=EXTERNAL, seed=seed), outside, paths
        )
