"""sacreBLEU's corpus BLEU, for outputs that each have references of their own."""

from collections.abc import Sequence
from itertools import zip_longest
from statistics import geometric_mean

from sacrebleu import BLEU

from tgvae.metrics.score import Score, signature

ORDERS = 4


def corpus_bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> list[Score]:
    """bleu1 to bleu4, then bleu4_no_bp, which has no brevity penalty. Texts are tokens between spaces."""
    recipe = signature(items=len(outputs), refs=max(map(len, references)), tok="words", smooth="none")
    scorer = BLEU(tokenize="none", smooth_method="none", force=True)
    bleu = scorer.corpus_score(outputs, list(zip_longest(*references)))
    means = [
        geometric_mean(bleu.precisions[:n]) / 100 if all(bleu.precisions[:n]) else 0
        for n in range(1, ORDERS + 1)
    ]
    scores = [Score(f"bleu{n}", bleu.bp * value, recipe) for n, value in enumerate(means, 1)]
    return [*scores, Score("bleu4_no_bp", means[-1], f"{recipe}|brevity:none")]
