"""From the config to a study. A fault in it is named here, before any job starts."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Any

from tgvae.config.corpus import CorpusEntry
from tgvae.config.schema import DEFAULTS, Config, Grid, Overlay
from tgvae.config.scoring import Cell
from tgvae.config.sweeps import choices, combinations
from tgvae.config.validation import read_yaml, require_known, validate
from tgvae.errors import UserError
from tgvae.models.catalogue import MODELS
from tgvae.pipeline.plan import ExternalPlan, Plan, entry_for, external_plans, plan, with_shared_weights
from tgvae.pipeline.study import Study, summary_scoring
from tgvae.pipeline.tasks import TASKS, TEXT, Task, task_of


def read_config(paths: Sequence[Path]) -> Config:
    """Merge YAML files in order, as Snakemake's --configfile does."""
    return check(reduce(merge, map(read_yaml, paths)))


def check(content: Any) -> Config:
    """Validate the whole config, also the studies that are not about to run."""
    config = validate(Config, merge(read_yaml(DEFAULTS), content))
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
    entry = config.studies[name]
    own_settings = _apply(config.defaults.model_dump(), entry.settings, f"studies.{name}.settings.")
    corpora: dict[str, CorpusEntry] = {}
    plans: dict[str, Plan] = {}
    externals: dict[str, ExternalPlan] = {}
    shared = {}
    for task in TASKS:
        # The study's own grid is for text. Each other task has one under its name.
        grid: Grid = entry if task is TEXT else getattr(entry, task.name)
        where = f"studies.{name}" if task is TEXT else f"studies.{name}.{task.name}"
        settings = _apply(own_settings, grid.settings, f"{where}.settings.")
        shared[task] = combinations(settings, "")[0]
        own = {dataset: _corpus(config, name, dataset, task) for dataset in grid.datasets}
        corpora |= own
        for each in _plans(config, grid, own, entry.seeds, settings, task, where):
            if each.cell.name in plans | externals:
                raise UserError(f"The study `{name}` has {each.cell.name} twice. Give one its own `variant`.")
            if isinstance(each, Plan):
                plans[each.cell.name] = each
            else:
                externals[each.cell.name] = each
    if not plans:
        raise UserError(f"The study `{name}` has no cell. Give it `datasets` and `rows`.")
    references = {
        c.npmi_reference: config.corpora[c.npmi_reference] for c in corpora.values() if c.npmi_reference
    }
    plans, bases = with_shared_weights(plans)
    return Study(
        name,
        corpora,
        references,
        plans,
        bases,
        externals,
        shared,
        entry.split,
        entry.threads,
        entry.cpu_hours,
    )


def merge(base: Any, overlay: Any) -> Any:
    if isinstance(base, dict) and isinstance(overlay, dict):
        return base | {key: merge(base.get(key), value) for key, value in overlay.items()}
    return overlay


def _corpus(config: Config, study: str, dataset: str, task: Task) -> CorpusEntry:
    source = config.studies[study].read_from.get(dataset, dataset)
    require_known(source, config.corpora, "corpus")
    corpus = config.corpora[source]
    if corpus.npmi_reference:
        require_known(corpus.npmi_reference, config.corpora, "corpus")
    if task_of(corpus.reading) is not task:
        raise UserError(
            f"The study `{study}` has `{dataset}` in the wrong place. It is a corpus for "
            f"{task_of(corpus.reading).name}, by its `reading.layout` and `reading.pairs`."
        )
    return corpus


def _plans(
    config: Config,
    grid: Grid,
    corpora: dict[str, CorpusEntry],
    seeds: list[int],
    shared: Overlay,
    task: Task,
    where: str,
) -> Iterator[Plan | ExternalPlan]:
    _check_models(shared, grid.models, f"{where}.models")
    for index, row in enumerate(grid.rows):
        if row.model in config.external and task.external_outputs:
            settings = combinations(shared, "")[0]
            rouge = {dataset: summary_scoring(corpus, settings.rouge) for dataset, corpus in corpora.items()}
            yield from external_plans(row, config.external[row.model], task, rouge, seeds, settings)
            continue
        entry = entry_for(row, task, f"{where}.rows.{index}")
        for dataset, corpus in corpora.items():
            if entry.needs_pictures and not corpus.reading.traits.has_pictures:
                raise UserError(f"`{row.model}` needs pictures, and `{dataset}` has none.")
            if entry.is_pretrained and not corpus.reading.keep_raw:
                raise UserError(
                    f"`{row.model}` needs raw text. Give `{dataset}` the key `reading.keep_raw: true`."
                )
        read = ["network", "training", *entry.groups]
        if entry.takes_transformer:
            read.append("transformer")
        if task.searches:
            read.append("decoding")
        for variant, topics, flows in row.shapes():
            require_known(variant, ["default", *config.variants], "variant")
            overlays = [shared, config.models.get(row.model, {}), grid.models.get(row.model, {})]
            overlays += [config.variants.get(variant, {}), row.settings]
            swept = choices(reduce(merge, overlays), read, f"{where}.rows.{index}.settings.")
            shape = {"model": row.model, "variant": variant, "topics": topics, "flows": flows}
            for choice, dataset, seed in product(swept, grid.datasets, row.seeds or seeds):
                cell = Cell.model_validate(shape | {"dataset": dataset, "seed": seed, "sweep": choice.sweep})
                yield plan(cell, task, choice, trial_seed=seeds[0])


def _check_models(settings: Overlay, overlays: dict[str, Overlay], where: str) -> None:
    for model, overlay in overlays.items():
        require_known(model, MODELS, "model")
        _apply(settings, overlay, f"{where}.{model}.")


def _apply(settings: Overlay, overlay: Overlay, where: str) -> Overlay:
    merged = merge(settings, overlay)
    combinations(merged, where)  # a fault is then named where it was made
    return merged
