"""Scores of captions: sacreBLEU's corpus BLEU, and ROUGE-L and CIDEr-D as the COCO scorer has them."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import mean
from typing import Any

import numpy as np

from tgvae.corpus.prepared import Corpus
from tgvae.metrics.corpus_bleu import corpus_bleu
from tgvae.metrics.rouge import BY_WORDS
from tgvae.metrics.score import Score, blocks, signature

Words = Sequence[str]
ORDERS = 4
RECALL_WEIGHT = 1.2
LENGTH_SIGMA = 6


def scored_captions(corpus: Corpus, written: dict[str, Any]) -> dict[str, Any]:
    found = []
    for name, texts in written.pop("summaries").items():
        references = [list(map(corpus.spell, each)) for each in corpus.splits[name].head(len(texts)).pairs()]
        scores = caption_scores([text.split() for text in texts], references)
        found += [score._replace(split=name) for score in scores]
    return written | {"scores": [s._asdict() for s in found], "corpus": corpus.statistics()}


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
    each = [BY_WORDS.score(reference, output)["rougeL"] for reference in references]
    precision = max(s.precision for s in each)
    recall = max(s.recall for s in each)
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
        ours = weighted(output, n)
        theirs = weighted(reference, n)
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
