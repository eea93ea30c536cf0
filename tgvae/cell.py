"""One cell from prepared tokens to its record, without Snakemake: for a borrowed GPU."""

import math
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from tgvae import layout
from tgvae.config.base import Settings
from tgvae.config.plan import Plan, SummaryPlan, TextPlan
from tgvae.corpus.prepared import END, HELD_OUT, Corpus
from tgvae.decoding.generate import generate
from tgvae.decoding.sampler import sample
from tgvae.decoding.summarise import summarise, summary_ids
from tgvae.device import best_device
from tgvae.errors import UserError
from tgvae.files import staging
from tgvae.lineage.step import Files, Step
from tgvae.metrics.perplexity import perplexity
from tgvae.metrics.record import record
from tgvae.metrics.samples import score
from tgvae.models import store
from tgvae.models.likelihood import BATCH, measure
from tgvae.training.trainer import train

MARGIN, FIXED_SECONDS = 1.3, 10  # on the estimate for scoring; the fixed part is for text metrics and files


def run_cell(plan: Plan, study_folder: Path, folder: Path, deadline: float | None) -> Path:
    """Work in `folder`, so that a run cut short by `deadline` is never taken for the workflow's own."""
    if isinstance(plan, SummaryPlan):  # ROUGE needs NLTK's stemmer. If that is missing, fail before training.
        from tgvae.metrics.summaries import score_summaries

    name, corpus = plan.cell.name, layout.CORPUS.format(dataset=plan.cell.dataset)
    _bring_corpus(corpus, plan.cell.dataset, study_folder, folder)
    run = plan.run
    if deadline is not None:
        reserve = MARGIN * _scoring_seconds(plan, Corpus.load(folder / corpus)) + FIXED_SECONDS
        if (seconds := deadline - time.monotonic() - reserve) < 1:
            raise UserError(
                f"Scoring {name} alone takes about {math.ceil(reserve / 60)} min here, which leaves no time "
                "to train. Raise --minutes, or score less: see `likelihood`, `sampling` and `decoding`."
            )
        run = run.model_copy(update={"seconds": round(seconds, 1)})

    def do(step: Step, settings: Settings, **files: Files) -> None:
        step(settings, folder, layout.lineage(step.function.__name__, name), **files)

    model = [path.format(cell=name) for path in layout.MODEL]
    templates = (
        layout.CURVE,
        layout.LIKELIHOOD,
        layout.SAMPLES,
        layout.SUMMARIES,
        layout.SCORES,
        layout.RECORD,
    )
    curve, likelihood, samples, summaries, scores, result = (path.format(cell=name) for path in templates)
    do(train, run, corpus=corpus, model=model, curve=curve)
    if isinstance(plan, TextPlan):
        do(perplexity, plan.likelihood, corpus=corpus, model=model, likelihood=likelihood)
        do(generate, plan.sampling, model=model, samples=samples)
        do(score, plan.scoring, corpus=corpus, samples=samples, scores=scores)
        do(record, plan.cell, parts=[curve, likelihood, scores], record=result)
    elif isinstance(plan, SummaryPlan):
        do(summarise, plan.decoding, corpus=corpus, model=model, summaries=summaries)
        do(score_summaries, plan.rouge, corpus=corpus, summaries=summaries, scores=scores)
        do(record, plan.cell, parts=[curve, scores], record=result)
    return folder / result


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
    if isinstance(plan, SummaryPlan):
        sources, probe = (
            sum(map(len, corpus.held_out(plan.decoding.valid_documents).values())),
            valid.head(size // 2),
        )
        return _timed(summary_ids, model, probe, plan.decoding) * sources / len(probe)

    assert isinstance(plan, TextPlan)
    probe, sampling = valid.head(max(1, int(valid.bounds.searchsorted(100 * size)))), plan.sampling
    tokens = sum(len(corpus.splits[name].head(plan.likelihood.documents).tokens) for name in HELD_OUT)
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
