"""One cell from prepared tokens to its record, without Snakemake: for a borrowed GPU."""

import math
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from tgvae import layout
from tgvae.config.base import Settings
from tgvae.config.plan import Plan, SummaryPlan, TextPlan
from tgvae.config.steps import base_of, load, parts_of, reference_of, settings_of, steps_of, trials_of
from tgvae.config.study import Study
from tgvae.corpus.prepared import END, HELD_OUT, Corpus
from tgvae.decoding.sampler import sample
from tgvae.decoding.summarise import summary_ids
from tgvae.device import best_device
from tgvae.errors import UserError
from tgvae.files import staging
from tgvae.lineage.step import Files
from tgvae.models import store
from tgvae.models.likelihood import BATCH, measure

MARGIN, FIXED_SECONDS = 1.3, 10  # on the estimate for scoring; the fixed part is for text metrics and files


def run_cell(study: Study, name: str, study_folder: Path, folder: Path, deadline: float | None) -> Path:
    """Work in `folder`, so that a run cut short by `deadline` is never taken for the workflow's own."""
    plan = study.plans[name]
    steps = {step: load(step) for step in steps_of(study, name)}  # a missing library fails before training
    if not all((folder / path).is_file() for path in base_of(study, name)):
        raise UserError(f"{name} takes the weights of {study.bases[name]}. Run that cell first.")
    corpus = layout.CORPUS.format(dataset=plan.cell.dataset)
    for path in (corpus, *reference_of(study, name)):
        _bring_corpus(path, Path(path).parent.name, study_folder, folder)
    settings = {step: settings_of(study, step, name) for step in steps}
    for trial in plan.trials:
        run_step(study, "trial", trial, folder, settings_of(study, "trial", trial))
    if deadline is not None:
        reserve = MARGIN * _scoring_seconds(plan, Corpus.load(folder / corpus)) + FIXED_SECONDS
        if (seconds := deadline - time.monotonic() - reserve) < 1:
            raise UserError(
                f"Scoring {name} alone takes about {math.ceil(reserve / 60)} min here, which leaves no time "
                "to train. Raise --minutes, or score less: see `likelihood`, `sampling` and `decoding`."
            )
        settings["train"] = plan.run.model_copy(update={"seconds": round(seconds, 1)})
    for step in steps:
        run_step(study, step, name, folder, settings[step])
    return folder / layout.RECORD.format(cell=name)


def run_step(study: Study, step: str, name: str, folder: Path, settings: Settings) -> None:
    """A step's arguments are named after the files of the layout that they take."""
    function = load(step)
    cell = study.trials[name].cell if step == "trial" else study.cells[name]
    names = {"cell": name, "dataset": cell.dataset}
    templates = dict(vars(layout))
    if step == "train":
        templates |= {"TRIALS": trials_of(study, name), "BASE": base_of(study, name)}
    elif step != "trial":
        templates |= {"PARTS": parts_of(study, name), "REFERENCE": reference_of(study, name)}
    files: dict[str, Files] = {}
    for argument in function.arguments:
        if (template := templates.get(argument.upper())) is not None:
            files[argument] = (
                template.format(**names)
                if isinstance(template, str)
                else [t.format(**names) for t in template]
            )
    function(settings, folder, layout.lineage(step, name), **files)


def _bring_corpus(corpus: str, dataset: str, study_folder: Path, folder: Path) -> None:
    if not (study_folder / corpus).is_file():
        raise UserError(
            f"{study_folder / corpus} is missing. Have the workflow prepare it, and copy it there."
        )
    with staging(folder) as draft:
        for path in [study_folder / corpus, *study_folder.glob(layout.lineage("*", dataset))]:
            shutil.copyfile(path, draft(folder / path.relative_to(study_folder)))


def _scoring_seconds(plan: Plan, corpus: Corpus) -> float:
    """Time an untrained model on a little of the work, and scale up."""
    model = store.build(plan.run.architecture, corpus.lexicon).to(best_device())
    valid, size = corpus.splits["valid"], BATCH[model.device.type]
    measure(model, model.pieces(valid.head(1)), 1, seed=0)  # the first call loads kernels
    if plan.run.architecture.vision:  # captions are short, and few
        return FIXED_SECONDS
    if isinstance(plan, SummaryPlan):
        sources, probe = (
            sum(map(len, corpus.held_out(plan.decoding.valid_documents).values())),
            valid.head(size // 2),
        )
        return _timed(summary_ids, model, probe, plan.decoding) * sources / len(probe)

    assert isinstance(plan, TextPlan)
    probe, sampling = valid.head(max(1, int(valid.bounds.searchsorted(100 * size)))), plan.sampling
    tokens = sum(
        len(corpus.splits[name].head(plan.likelihood.documents_of(name)).tokens) for name in HELD_OUT
    )
    passes = max(1, plan.likelihood.samples / 2) * tokens / len(probe.tokens)
    drawn = sampling.sentences + plan.cell.topics * sampling.per_topic
    drawn += len(sampling.temperatures) * sampling.per_temperature
    sentences = min(drawn, 4 * size)
    # An untrained model would never end a sentence. This makes them about 20 words long.
    model.decoder.output.bias.data[END] = math.log(len(corpus.lexicon.words) / 20)
    scoring = _timed(measure, model, model.pieces(probe), min(2, plan.likelihood.samples), 0)
    return scoring * passes + _timed(sample, model, sentences) * drawn / sentences


def _timed(function: Callable[..., object], *arguments: object) -> float:
    start = time.monotonic()
    function(*arguments)
    return time.monotonic() - start
