"""From the config to a study: its corpora, and a plan for every cell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import product
from pathlib import Path
from typing import Any, Literal

from tgvae.config.corpus import CorpusEntry, Kind
from tgvae.config.external import ExternalPlan
from tgvae.config.plan import NAMES, Plan, groups_of, outside_plans, plan, with_shared_weights
from tgvae.config.report import Page, Report
from tgvae.config.rouge import Lead
from tgvae.config.schema import Config, Grid, Overlay
from tgvae.config.scoring import LEAD, REAL_TEXT, Cell, RealTextScoring
from tgvae.config.sweeps import choices, combinations
from tgvae.config.validation import read_yaml, require_known, validate
from tgvae.errors import UserError

FURTHER_TESTS = {"gigaword": "duc2004"}  # by layout
UNTRAINED = {"text": REAL_TEXT, "summaries": LEAD}


@dataclass(frozen=True)
class Study:
    name: str
    corpora: dict[str, CorpusEntry]
    references: dict[str, CorpusEntry]  # those that only NPMI reads
    plans: dict[str, Plan]
    bases: dict[str, str]  # for a control, the `lm` cell whose weights it takes
    externals: dict[str, ExternalPlan]
    real_text: RealTextScoring
    lead: Lead
    split: Literal["valid", "test"]
    threads: int
    cpu_hours: float

    @property
    def cells(self) -> dict[str, Cell]:
        """All that leaves a record: trained cells, outside ones, then each dataset's real text or lead."""
        plans: list[Plan | ExternalPlan] = [*self.plans.values(), *self.externals.values()]
        kinds = {name: corpus.reading.kind for name, corpus in self.corpora.items()}
        untrained = [
            Cell(dataset=name, model=UNTRAINED[kind]) for name, kind in kinds.items() if kind in UNTRAINED
        ]
        return {cell.name: cell for cell in [*(plan.cell for plan in plans), *untrained]}

    @cached_property
    def trials(self) -> dict[str, Plan]:
        """Each trial of a learning rate, as the plan of a cell that it serves with the trial's own run."""
        trained = [plan for name, plan in self.plans.items() if name not in self.bases]
        return {name: replace(plan, run=run) for plan in trained for name, run in plan.trials.items()}

    @property
    def sources(self) -> dict[str, CorpusEntry]:
        return self.references | self.corpora

    @property
    def report(self) -> Report:
        layouts = {name: corpus.reading.layout for name, corpus in self.corpora.items()}
        also_tested = {
            name: FURTHER_TESTS[layout] for name, layout in layouts.items() if layout in FURTHER_TESTS
        }
        as_published = [name for name, corpus in self.corpora.items() if corpus.reading.has_published_splits]
        return Report(
            cells=list(self.cells.values()),
            split=self.split,
            as_printed=sorted({p.cell.variant for p in self.plans.values() if p.run.architecture.as_printed}),
            published_tokens=[*as_published, *also_tested.values()],
            paired=[name for name, corpus in self.corpora.items() if corpus.reading.pairs],
            captioned=[name for name, corpus in self.corpora.items() if corpus.reading.kind == "captions"],
            also_tested=also_tested,
        )

    @property
    def page(self) -> Page:
        return Page(**self.report.model_dump(), study=self.name)

    def narrowed(self, datasets: list[str] | None) -> list[str]:
        """The corpora to run. A further test set stands for the corpus that its models are trained on."""
        corpora = {name: name for name in self.corpora} | {
            test: n for n, test in self.report.also_tested.items()
        }
        for dataset in datasets or ():
            require_known(dataset, corpora, f"dataset in the study `{self.name}`")
        return list(dict.fromkeys(corpora[dataset] for dataset in datasets or corpora))


def read_config(paths: Sequence[Path]) -> Config:
    """Merge YAML files in order, as Snakemake's --configfile does."""
    return check(reduce(merge, map(read_yaml, paths)))


def check(content: Any) -> Config:
    """Validate the whole config, also the studies that are not about to run."""
    config = validate(Config, merge(read_yaml(Path(__file__).with_name("defaults.yaml")), content))
    defaults = config.defaults.model_dump()
    _check_models(defaults, config.models, "models")
    for name, overlay in config.variants.items():
        _apply(defaults, overlay, f"variants.{name}.")
    studies = {name: resolve(config, name) for name in config.studies}
    require_known(config.study, studies, "study")
    studies[config.study].narrowed(config.datasets)
    return config


def resolve(config: Config, name: str) -> Study:
    require_known(name, config.studies, "study")
    entry, where = config.studies[name], f"studies.{name}"
    text = _apply(config.defaults.model_dump(), entry.settings, f"{where}.settings.")
    pairs = _apply(text, entry.summaries.settings, f"{where}.summaries.settings.")
    corpora, references = {}, {}
    plans: dict[str, Plan] = {}
    externals: dict[str, ExternalPlan] = {}
    captions = _apply(text, entry.captions.settings, f"{where}.captions.settings.")
    grids: dict[Kind, tuple[Grid, Overlay]] = {
        "text": (entry, text),
        "summaries": (entry.summaries, pairs),
        "captions": (entry.captions, captions),
    }
    for kind, (grid, settings) in grids.items():
        for dataset in grid.datasets:
            require_known(source := entry.read_from.get(dataset, dataset), config.corpora, "corpus")
            corpora[dataset] = config.corpora[source]
            if reference := corpora[dataset].npmi_reference:
                require_known(reference, config.corpora, "corpus")
                references[reference] = config.corpora[reference]
            if corpora[dataset].reading.kind != kind:
                raise UserError(
                    f"The study `{name}` has `{dataset}` in the wrong place. It is a corpus for "
                    f"{corpora[dataset].reading.kind}, by its `reading.layout` and `reading.pairs`."
                )
            if not corpora[dataset].reading.has_pictures and any(r.model == "mm-seq2seq" for r in grid.rows):
                raise UserError(f"`mm-seq2seq` needs pictures, and `{dataset}` has none.")
        place = where if kind == "text" else f"{where}.{kind}"
        for each in _plans(config, grid, entry.seeds, settings, kind, place):
            if each.cell.name in plans | externals:
                raise UserError(f"The study `{name}` has {each.cell.name} twice. Give one its own `variant`.")
            if isinstance(each, Plan):
                plans[each.cell.name] = each
            else:
                externals[each.cell.name] = each
    if not plans:
        raise UserError(f"The study `{name}` has no cell. Give it `datasets` and `rows`.")
    for_text, for_pairs = (combinations(overlay, "")[0] for overlay in (text, pairs))
    sizes = for_text.sampling.model_dump(include={"sentences", "per_temperature"})
    real_text = RealTextScoring(**for_text.scoring.model_dump(), **sizes)
    lead = Lead(**for_pairs.rouge.model_dump(), valid_documents=for_pairs.decoding.valid_documents)
    plans, bases = with_shared_weights(plans)
    running = entry.split, entry.threads, entry.cpu_hours
    return Study(name, corpora, references, plans, bases, externals, real_text, lead, *running)


def merge(base: Any, overlay: Any) -> Any:
    if isinstance(base, dict) and isinstance(overlay, dict):
        return base | {key: merge(base.get(key), value) for key, value in overlay.items()}
    return overlay


def _plans(
    config: Config, grid: Grid, seeds: list[int], shared: Overlay, kind: Kind, where: str
) -> Iterator[Plan | ExternalPlan]:
    _check_models(shared, grid.models, f"{where}.models")
    for index, row in enumerate(grid.rows):
        if row.model in config.external and kind != "captions":
            settings = combinations(shared, "")[0]
            outside = config.external[row.model]
            yield from outside_plans(row, outside, grid.datasets, seeds, settings, kind == "summaries")
            continue
        groups = groups_of(row, kind, f"{where}.rows.{index}")
        read = ["network", "training", *groups] + ([] if kind == "text" else ["decoding"])
        for variant, topics, flows in row.shapes():
            require_known(variant, ["default", *config.variants], "variant")
            overlays = [shared, config.models.get(row.model, {}), grid.models.get(row.model, {})]
            overlays += [config.variants.get(variant, {}), row.settings]
            swept = choices(reduce(merge, overlays), read, f"{where}.rows.{index}.settings.")
            shape = {"model": row.model, "variant": variant, "topics": topics, "flows": flows}
            for choice, dataset, seed in product(swept, grid.datasets, row.seeds or seeds):
                cell = Cell.model_validate(shape | {"dataset": dataset, "seed": seed, "sweep": choice.sweep})
                yield plan(cell, choice, groups, trial_seed=seeds[0])


def _check_models(settings: Overlay, overlays: dict[str, Overlay], where: str) -> None:
    for model, overlay in overlays.items():
        require_known(model, NAMES, "model")
        _apply(settings, overlay, f"{where}.{model}.")


def _apply(settings: Overlay, overlay: Overlay, where: str) -> Overlay:
    merged = merge(settings, overlay)
    combinations(merged, where)  # a fault is then named where it was made
    return merged
