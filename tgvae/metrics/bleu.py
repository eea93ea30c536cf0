"""test-BLEU and self-BLEU as Texygen defines them: the mean of NLTK's sentence BLEU with smoothing method 1.

Against many references an n-gram is clipped at its highest count in any of them. So one pass that keeps each
n-gram's two highest counts serves every sentence, also when the sentence itself must be left out.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from tgvae.errors import UserError
from tgvae.metrics.score import Score, blocks, signature

Sentences = Sequence[Sequence[str]]
EPSILON = 0.1  # the matches that smoothing method 1 grants to an order with none
JUDGED = 4  # the order that verdicts compare, which therefore keeps its parts


def reference_bleu(samples: Sentences, references: Sentences) -> list[Score]:
    """test_bleu2 to test_bleu5: each sample against all references at once."""
    if not samples or not references:
        raise UserError("BLEU needs at least one sample and one reference, one a line.")
    size = len(samples)
    matches = []
    for gram, sentence, count in _ngram_counts([*samples, *references], 5):
        ours = sentence < size
        highest = np.zeros(gram.max(initial=0) + 1, int)
        np.maximum.at(highest, gram[~ours], count[~ours])
        matches.append(np.bincount(sentence[ours], np.minimum(count, highest[gram])[ours], size))
    lengths = _lengths(samples)
    closest = _closest(lengths, _lengths(references), leave_out=False)
    return _scores("test_bleu", np.array(matches), lengths, closest, len(references))


def self_bleu(samples: Sentences) -> list[Score]:
    """self_bleu2 to self_bleu4: each sample against all the others."""
    if len(samples) < 2:
        raise UserError("self-BLEU needs at least two samples, one a line.")
    matches = []
    for gram, sentence, count in _ngram_counts(samples, 4):
        order = np.lexsort((count, gram))
        gram = gram[order]
        sentence = sentence[order]
        count = count[order]
        # Only the sentence that holds an n-gram most often is clipped, at the count of the runner-up.
        runner_up = np.where(np.diff(gram, prepend=-1) == 0, np.roll(count, 1), 0)
        leads = np.diff(gram, append=-1) != 0
        matches.append(np.bincount(sentence, np.where(leads, runner_up, count), len(samples)))
    lengths = _lengths(samples)
    closest = _closest(lengths, lengths, leave_out=True)
    return _scores("self_bleu", np.array(matches), lengths, closest, len(samples) - 1)


def _lengths(sentences: Sentences) -> np.ndarray:
    return np.fromiter(map(len, sentences), int, len(sentences))


def _ngram_counts(sentences: Sentences, orders: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For n = 1 to `orders`: the distinct pairs of n-gram and sentence, and how often each occurs."""
    ids: dict[str, int] = {}
    words = np.array([ids.setdefault(word, len(ids)) for word in chain.from_iterable(sentences)], int)
    lengths = _lengths(sentences)
    sentence = np.repeat(np.arange(len(sentences)), lengths)
    start = np.arange(len(words))
    gram = words
    stop = lengths.cumsum()[sentence]
    for n in range(1, orders + 1):
        if n > 1:
            fits = start + n <= stop[start]
            start = start[fits]
            gram = np.unique(gram[fits] * len(ids) + words[start + n - 1], return_inverse=True)[1]
        pairs, counts = np.unique(gram * len(sentences) + sentence[start], return_counts=True)
        yield pairs // len(sentences), pairs % len(sentences), counts


def _closest(lengths: np.ndarray, references: np.ndarray, leave_out: bool) -> np.ndarray:
    """The reference length nearest to each length; the shorter of two that are equally near."""
    distinct, inverse = np.unique(lengths, return_inverse=True)
    candidates, counts = np.unique(references, return_counts=True)
    distance = np.abs(distinct[:, None] - candidates).astype(float)
    if leave_out:
        distance[(distance == 0) & (counts == 1)] = np.inf
    return candidates[distance.argmin(1)][inverse]


def _scores(
    name: str, matches: np.ndarray, lengths: np.ndarray, closest: np.ndarray, refs: int
) -> list[Score]:
    """From clipped matches [orders, samples] to one score for each order from 2 up."""
    totals = np.maximum(1, lengths - np.arange(len(matches))[:, None])
    log_precision = np.log(np.where(matches > 0, matches, EPSILON) / totals).cumsum(0)
    brevity = np.exp(np.minimum(0, 1 - closest / np.maximum(lengths, 1))) * (matches[0] > 0)
    recipe = signature(samples=len(lengths), refs=refs, mean="sentence", smooth="method1", tok="none")
    each = {n: brevity * np.exp(log_precision[n - 1] / n) for n in range(2, len(matches) + 1)}
    return [
        Score(f"{name}{n}", float(bleu.mean()), recipe, parts=blocks(bleu, len(bleu)) if n == JUDGED else ())
        for n, bleu in each.items()
    ]
