"""Scores of captions: sacreBLEU's corpus BLEU, and ROUGE-L and CIDEr-D as the COCO scorer has them."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import numpy as np
from rouge_score.rouge_scorer import _score_lcs

from tgvae.config.base import Settings
from tgvae.corpus.prepared import Corpus
from tgvae.files import read_json, write_json
from tgvae.lineage.step import step
from tgvae.metrics.corpus_bleu import corpus_bleu
from tgvae.metrics.score import Score, blocks, signature

Words = Sequence[str]
ORDERS, RECALL_WEIGHT, LENGTH_SIGMA = 4, 1.2, 6


@step("scores")
def score_captions(settings: Settings, corpus: Path, summaries: Path, scores: Path) -> None:
    prepared, written, found = Corpus.load(corpus), read_json(summaries), []
    for name, texts in written.pop("summaries").items():
        references = [
            list(map(prepared.spell, each)) for each in prepared.splits[name].head(len(texts)).pairs()
        ]
        found += [
            score._replace(split=name) for score in caption_scores([t.split() for t in texts], references)
        ]
    write_json(scores, written | {"scores": [s._asdict() for s in found], "corpus": prepared.statistics()})


def caption_scores(outputs: Sequence[Words], references: Sequence[Sequence[Words]]) -> list[Score]:
    scores = corpus_bleu(list(map(" ".join, outputs)), [list(map(" ".join, each)) for each in references])
    each = {
        "rougeL": 100 * np.array(list(map(_rouge_l, outputs, references))),
        "cider": _cider(outputs, references),
    }
    recipe = signature(items=len(outputs), scorer="coco")
    return scores + [
        Score(name, float(v.mean()), recipe, parts=blocks(v, len(v))) for name, v in each.items()
    ]


def _rouge_l(output: Words, references: Sequence[Words]) -> float:
    """From the best precision and the best recall, which may be those of different references."""
    each = [_score_lcs(reference, output) for reference in references]
    precision, recall = max(s.precision for s in each), max(s.recall for s in each)
    return recall and (1 + RECALL_WEIGHT**2) * precision * recall / (recall + RECALL_WEIGHT**2 * precision)


def _cider(outputs: Sequence[Words], references: Sequence[Sequence[Words]]) -> np.ndarray:
    """Vedantam et al. (2015): the clipped cosine of tf-idf n-grams, less a penalty for unequal length."""

    def grams(words: Words, n: int) -> Counter[tuple[str, ...]]:
        return Counter(zip(*(words[start:] for start in range(n)), strict=False))

    def weighted(words: Words, n: int) -> dict[tuple[str, ...], float]:
        return {
            g: count * math.log(len(references) / max(1, pictures[g])) for g, count in grams(words, n).items()
        }

    def similarity(output: Words, reference: Words, n: int) -> float:
        ours, theirs = weighted(output, n), weighted(reference, n)
        shared = sum(min(ours[gram], theirs[gram]) * theirs[gram] for gram in ours if gram in theirs)
        penalty = math.exp(-((len(output) - len(reference)) ** 2) / (2 * LENGTH_SIGMA**2))
        return shared and penalty * shared / math.hypot(*ours.values()) / math.hypot(*theirs.values())

    orders = range(1, ORDERS + 1)
    pictures = Counter(
        g for each in references for g in {g for r in each for n in orders for g in grams(r, n)}
    )
    pairs = zip(outputs, references, strict=True)
    return np.array(
        [10 * mean(similarity(output, r, n) for r in each for n in orders) for output, each in pairs]
    )
