"""The cost of spelling the words that a model lacks. As <unk> alone, gibberish would be likely text."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

CONTEXT = 2  # bytes
SMOOTHING = 4  # the weight of the next shorter context, in counts
STOP = b" "  # no word holds it, so it stands before the first byte and ends the word


class Spelling:
    """A trigram model of bytes, fitted to the words of a vocabulary. It sums to one over all strings."""

    def __init__(self, words: Iterable[str]) -> None:
        grams = (gram[start:] for word in words for gram in _grams(word) for start in range(CONTEXT + 1))
        self.counts = Counter(grams)
        self.contexts: Counter[bytes] = Counter()
        for gram, count in self.counts.items():
            self.contexts[gram[:-1]] += count

    def probability(self, gram: bytes) -> float:
        """Of its last byte, given the others."""
        shorter = self.probability(gram[1:]) if len(gram) > 1 else 1 / 256
        return (self.counts[gram] + SMOOTHING * shorter) / (self.contexts[gram[:-1]] + SMOOTHING)

    def log_prob(self, words: Iterable[str]) -> float:
        grams = Counter(gram for word in words for gram in _grams(word))
        return sum(count * math.log(self.probability(gram)) for gram, count in grams.items())


def _grams(word: str) -> Iterator[bytes]:
    spelt = STOP * CONTEXT + word.encode(errors="replace") + STOP
    return (spelt[start : start + CONTEXT + 1] for start in range(len(spelt) - CONTEXT))
