"""From the config to a study: every cell, with exactly the settings that each of its steps reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Any, Literal

import yaml

from tgvae.config.corpus import CorpusEntry
from tgvae.config.likelihood import Likelihood
from tgvae.config.model import Architecture
from tgvae.config.report import Report
from tgvae.config.sampling import Sampling
from tgvae.config.schema import CellSettings, Config, Overlay, Row
from tgvae.config.scoring import REAL_TEXT, Cell, RealTextScoring, Scoring
from tgvae.config.training import Run
from tgvae.config.validation import require_known, validate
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
    "tgvae-plus": ("latent", "topic_model"),
}


@dataclass(frozen=True)
class Plan:
    """A cell and the settings of each of its steps."""

    cell: Cell
    run: Run
    likelihood: Likelihood
    sampling: Sampling
    scoring: Scoring


@dataclass(frozen=True)
class Study:
    name: str
    corpora: dict[str, CorpusEntry]
    plans: dict[str, Plan]
    real_text: RealTextScoring
    split: Literal["valid", "test"]
    threads: int

    @property
    def cells(self) -> dict[str, Cell]:
        """All that leaves a record: the models' cells, then each dataset's real text."""
        real = [Cell(dataset=dataset, model=REAL_TEXT) for dataset in self.corpora]
        return {cell.name: cell for cell in [*(plan.cell for plan in self.plans.values()), *real]}

    @property
    def report(self) -> Report:
        faulty = {p.cell.variant for p in self.plans.values() if p.run.architecture.as_printed}
        return Report(
            study=self.name,
            cells=list(self.cells.values()),
            split=self.split,
            as_printed=sorted(faulty),
            published_tokens=[
                name for name, corpus in self.corpora.items() if corpus.reading.layout == "tdlm"
            ],
        )


def read_config(paths: Sequence[Path]) -> Config:
    """Merge YAML files in order, as Snakemake's --configfile does."""
    try:
        layers = [yaml.safe_load(path.read_bytes()) or {} for path in paths]
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"Cannot read the config: {error}. Run this in the project's folder.") from error
    return check(reduce(merge, layers))


def check(content: Any) -> Config:
    """Validate the whole config, also the studies that are not about to run."""
    config = validate(Config, content)
    _check_models(config.defaults, config.models, "models")
    for name, overlay in config.variants.items():
        _apply(config.defaults, overlay, f"variants.{name}.")
    studies = {name: resolve(config, name) for name in config.studies}
    require_known(config.study, studies, "study")
    for dataset in config.datasets or ():
        require_known(dataset, studies[config.study].corpora, f"dataset in the study `{config.study}`")
    return config


def resolve(config: Config, name: str) -> Study:
    require_known(name, config.studies, "study")
    entry = config.studies[name]
    sources = {dataset: entry.read_from.get(dataset, dataset) for dataset in entry.datasets}
    for source in sources.values():
        require_known(source, config.corpora, "corpus")
    shared = _apply(config.defaults, entry.settings, f"studies.{name}.settings.")
    _check_models(shared, entry.models, f"studies.{name}.models")
    plans = {}
    for index, row in enumerate(entry.rows):
        where = f"studies.{name}.rows.{index}"
        _check_row(row, where)
        for variant in [row.variant] if isinstance(row.variant, str) else row.variant:
            require_known(variant, ["default", *config.variants], "variant")
            overlays = [config.models.get(row.model, {}), entry.models.get(row.model, {})]
            overlays += [config.variants.get(variant, {}), row.settings]
            settings = _apply(shared, reduce(merge, overlays), f"{where}.settings.")
            for dataset, seed in product(entry.datasets, entry.seeds):
                shape = row.model_dump(include={"model", "topics", "flows"})
                cell = Cell(dataset=dataset, variant=variant, seed=seed, **shape)
                if cell.name in plans:
                    raise UserError(f"The study `{name}` has {cell.name} twice. Give one its own `variant`.")
                plans[cell.name] = _plan(cell, settings)
    sizes = shared.sampling.model_dump(include={"sentences", "per_temperature"})
    real_text = RealTextScoring(**shared.scoring.model_dump(), **sizes)
    corpora = {dataset: config.corpora[source] for dataset, source in sources.items()}
    return Study(name, corpora, plans, real_text, entry.split, entry.threads)


def merge(base: Any, overlay: Any) -> Any:
    if isinstance(base, dict) and isinstance(overlay, dict):
        return base | {key: merge(base.get(key), value) for key, value in overlay.items()}
    return overlay


def _apply(settings: CellSettings, overlay: Overlay, where: str) -> CellSettings:
    return validate(CellSettings, merge(settings.model_dump(), overlay), where)


def _check_models(settings: CellSettings, overlays: dict[str, Overlay], where: str) -> None:
    for model, overlay in overlays.items():
        require_known(model, MODELS, "model")
        _apply(settings, overlay, f"{where}.{model}.")


def _check_row(row: Row, where: str) -> None:
    require_known(row.model, MODELS, "model")
    groups = MODELS[row.model]
    if "topic_model" in groups and row.topics < 2:
        raise UserError(f"The config's `{where}` is a {row.model}, which needs `topics` of 2 or more.")
    for key, group in {"topics": "topic_model", "flows": "latent"}.items():
        if getattr(row, key) and group not in groups:
            raise UserError(f"The config's `{where}` is a {row.model}, which has no `{key}`. Remove the key.")


def _plan(cell: Cell, settings: CellSettings) -> Plan:
    groups = {group: getattr(settings, group) for group in ("network", *MODELS[cell.model])}
    architecture = Architecture(model=cell.model, topics=cell.topics, flows=cell.flows, **groups)
    if architecture.as_printed and (cell.model != "tgvae" or cell.variant == "default"):
        raise UserError(
            f"{cell.name} leaves a fault of the paper in. Only a named `variant` of `tgvae` may, so that it "
            "cannot be taken for a sound model."
        )
    run = Run(**settings.training.model_dump(), architecture=architecture, seed=cell.seed)
    # Without a latent code the likelihood is exact, so the number of samples must not rerun it.
    exact = {} if architecture.latent else {"samples": 1}
    likelihood = settings.likelihood.model_copy(update=exact)
    return Plan(cell, run, likelihood, settings.sampling, settings.scoring)
