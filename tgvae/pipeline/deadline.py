"""How long a cell may train, if it must also be scored by a deadline."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from tgvae.corpus.prepared import END, HELD_OUT, Corpus
from tgvae.decoding.sampler import sample
from tgvae.decoding.summarise import summary_ids
from tgvae.device import best_device
from tgvae.errors import UserError
from tgvae.models import store
from tgvae.models.base import TextModel
from tgvae.models.likelihood import BATCH, measure
from tgvae.models.summarisers.base import Summariser
from tgvae.pipeline.plan import Plan

MARGIN = 1.3  # on the estimate for scoring
FIXED_SECONDS = 10  # for text metrics and files


def seconds_to_train(plan: Plan, corpus: Path, deadline: float) -> float:
    reserve = MARGIN * _scoring_seconds(plan, Corpus.load(corpus)) + FIXED_SECONDS
    seconds = deadline - time.monotonic() - reserve
    if seconds < 1:
        raise UserError(
            f"Scoring {plan.cell.name} alone takes about {math.ceil(reserve / 60)} min here, which leaves no "
            "time to train. Raise --minutes, or score less: see `likelihood`, `sampling` and `decoding`."
        )
    return round(seconds, 1)


def _scoring_seconds(plan: Plan, corpus: Corpus) -> float:
    """Time an untrained model on a little of the work, and scale up."""
    model = store.build(plan.run.architecture, corpus.lexicon).to(best_device())
    measure(model, model.pieces(corpus.splits["valid"].head(1)), 1, seed=0)  # the first call loads kernels
    if isinstance(model, TextModel):
        return _likelihood_seconds(model, plan, corpus) + _sampling_seconds(model, plan)
    if isinstance(model, Summariser):
        decoding = plan.settings.decoding
        sources = sum(map(len, corpus.held_out(decoding.valid_documents).values()))
        probe = corpus.splits["valid"].head(BATCH[model.device.type] // 2)
        return _timed(summary_ids, model, probe, decoding) * sources / len(probe)
    return FIXED_SECONDS  # captions are short, and few


def _likelihood_seconds(model: TextModel, plan: Plan, corpus: Corpus) -> float:
    valid = corpus.splits["valid"]
    likelihood = plan.likelihood
    probe = valid.head(max(1, int(valid.bounds.searchsorted(100 * BATCH[model.device.type]))))
    tokens = sum(len(corpus.splits[name].head(likelihood.documents_of(name)).tokens) for name in HELD_OUT)
    passes = max(1, likelihood.samples / 2) * tokens / len(probe.tokens)
    return passes * _timed(measure, model, model.pieces(probe), min(2, likelihood.samples), 0)


def _sampling_seconds(model: TextModel, plan: Plan) -> float:
    sampling = plan.settings.sampling
    drawn = sampling.sentences + plan.cell.topics * sampling.per_topic
    drawn += len(sampling.temperatures) * sampling.per_temperature
    sentences = min(drawn, 4 * BATCH[model.device.type])
    # An untrained model would never end a sentence. This makes them about 20 words long.
    model.decoder.output.bias.data[END] = math.log(len(model.lexicon.words) / 20)
    return _timed(sample, model, sentences) * drawn / sentences


def _timed(function: Callable[..., object], *arguments: object) -> float:
    start = time.monotonic()
    function(*arguments)
    return time.monotonic() - start
