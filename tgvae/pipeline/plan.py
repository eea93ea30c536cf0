"""A cell, with the settings that its steps read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from tgvae.config.external import ExternalModel, ExternalScoring
from tgvae.config.likelihood import Likelihood
from tgvae.config.model import HEAD, Architecture
from tgvae.config.rouge import SummaryScoring
from tgvae.config.schema import CellSettings, RowEntry
from tgvae.config.scoring import EXTERNAL, Cell
from tgvae.config.sweeps import Choice, label
from tgvae.config.training import Run
from tgvae.config.validation import require_known
from tgvae.errors import UserError
from tgvae.external.files import source_files
from tgvae.models.catalogue import MODELS, ModelEntry
from tgvae.pipeline.tasks import TEXT, Task


@dataclass(frozen=True)
class Plan:
    cell: Cell
    task: Task
    settings: CellSettings
    run: Run
    trials: dict[str, Run]  # by name: the short runs that choose its learning rate

    @property
    def steps(self) -> tuple[str, ...]:
        return self.task.pretrained_steps if self.run.architecture.pretrained else self.task.steps

    @property
    def likelihood(self) -> Likelihood:
        """Without a latent code the likelihood is exact, so the number of samples must not rerun it."""
        exact: dict[str, object] = {} if self.run.architecture.latent else {"samples": 1, "drift": 0.0}
        if self.run.architecture.transformer:  # its prior reads the text itself, and no bag of words
            exact["shuffled_topics"] = False
        return self.settings.likelihood.model_copy(update=exact)

    @property
    def training(self) -> tuple[object, ...]:
        """All that decides a language model's weights."""
        runs = [self.run, *self.trials.values()]
        settings = [run.model_dump(exclude={"architecture"}) for run in runs]
        return self.cell.dataset, self.run.architecture.network, settings


@dataclass(frozen=True)
class ExternalPlan:
    cell: Cell
    scoring: ExternalScoring
    paths: list[str]

    def given(self) -> list[Path]:
        """Its files, or those of its code. Call this from the project's folder."""
        if self.scoring.python:
            return source_files(self.scoring.python.partition(":")[0])
        return [Path(path).expanduser().absolute() for path in self.paths]


def entry_for(row: RowEntry, task: Task, where: str) -> ModelEntry:
    """What a row's model declares, once the row is found to fit it."""
    require_known(row.model, task.models, "model" if task is TEXT else f"model for {task.name}")
    entry = task.models[row.model]
    fault = f"The config's `{where}` is a {row.model}, which"
    for variant, topics, flows in row.shapes():
        is_control = entry.topics_optional and not topics and variant != "default"
        if entry.has_topics and topics < 2 and not is_control:
            raise UserError(f"{fault} needs `topics` of 2 or more.")
        if topics and not entry.has_topics:
            raise UserError(f"{fault} has no `topics`. Remove the key.")
        if flows and not entry.has_flow:
            raise UserError(f"{fault} has no `flows`. Remove the key.")
    return entry


def plan(cell: Cell, task: Task, choice: Choice, trial_seed: int) -> Plan:
    entry = task.models[cell.model]
    parts = {group: getattr(choice.settings, group) for group in ("network", *entry.groups)}
    if choice.settings.network.cell == "transformer":
        _check_transformer(cell, entry, choice.settings)
        parts |= {"transformer": choice.settings.transformer, "latent": None}  # it has no Gaussian code
    architecture = Architecture(model=cell.model, topics=cell.topics, flows=cell.flows, **parts)
    if architecture.as_printed and (not entry.may_keep_faults or cell.variant == "default"):
        raise UserError(
            f"{cell.name} leaves a fault of the paper in. Only a named `variant` of `tgvae` for text "
            "generation may, so that it cannot be taken for a sound model."
        )
    if architecture.network.cell != "gru" and task is not TEXT:
        raise UserError(f"{cell.name} has no choice of `network.cell`. Set it for the text models alone.")
    run = Run(**choice.settings.training.model_dump(), architecture=architecture, seed=cell.seed)
    trials = dict(_trial(cell, run, rate, trial_seed) for rate in choice.trial_rates)
    if trials:
        run = run.model_copy(update={"learning_rate": None})
    return Plan(cell, task, choice.settings, run, trials)


def _check_transformer(cell: Cell, entry: ModelEntry, settings: CellSettings) -> None:
    if not entry.takes_transformer:
        raise UserError(f"{cell.name} cannot be a transformer. Set `network.cell` for `tgvae-plus` alone.")
    if settings.network.embedding % HEAD:
        raise UserError(f"{cell.name} is a transformer, so `network.embedding` must be a multiple of {HEAD}.")
    if not settings.plus.topic_bias:
        raise UserError(f"{cell.name} is a transformer, whose topics need `plus.topic_bias`.")


def _trial(cell: Cell, run: Run, rate: float, seed: int) -> tuple[str, Run]:
    """All seeds of a row share one trial of each rate. It has the whole schedule, in fewer steps."""
    sweep = ".".join(filter(None, [cell.sweep, label("learning_rate", rate)]))
    name = cell.model_copy(update={"sweep": sweep, "seed": seed}).name
    short = {"steps": run.trial_steps, "learning_rate": rate, "validations": 1, "seed": seed}
    return name, run.model_copy(update=short)


def with_shared_weights(plans: dict[str, Plan]) -> tuple[dict[str, Plan], dict[str, str]]:
    """Find the cell whose weights each control can take. Such a control shares its trials too."""
    bases = {}
    for name, control in plans.items():
        builds_on = control.task.models[control.cell.model].builds_on
        for other, base in plans.items():
            if base.cell.model == builds_on and base.training == control.training:
                bases[name] = other
    controls = {name: replace(plans[name], trials=plans[base].trials) for name, base in bases.items()}
    return plans | controls, bases


def external_plans(
    row: RowEntry,
    model: ExternalModel,
    task: Task,
    rouge_by_dataset: dict[str, SummaryScoring],
    seeds: list[int],
    settings: CellSettings,
) -> Iterator[ExternalPlan]:
    files = model.files(task.external_outputs)
    if row.model in MODELS or row.model_fields_set - {"model", "seeds"} or not (model.python or files):
        outputs = " or ".join(f"`{kind}`" for kind in task.external_outputs)
        raise UserError(
            f"The outside model `{row.model}` needs a name of its own, a row with only `model` and "
            f"`seeds`, and here `python` or {outputs}."
        )
    # Files that do not vary with the seed are one run, which is compared with each seed of ours.
    varies = model.python or any("{seed}" in path for path in files.values())
    for dataset, seed in product(rouge_by_dataset, (row.seeds or seeds) if varies else [0]):
        scoring = ExternalScoring(
            python=model.python,
            kinds=list(files),
            seed=seed,
            documents={name: settings.likelihood.documents_of(name) for name in ("valid", "test")},
            sentences=settings.sampling.sentences,
            scoring=settings.scoring,
            valid_documents=settings.decoding.valid_documents,
            rouge=rouge_by_dataset[dataset],
        )
        paths = [path.replace("{dataset}", dataset).replace("{seed}", str(seed)) for path in files.values()]
        yield ExternalPlan(
            Cell(dataset=dataset, model=row.model, variant=EXTERNAL, seed=seed), scoring, paths
        )
