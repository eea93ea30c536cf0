"""ROUGE-1, 2 and L as the Perl script ROUGE-1.5.5 computes them with -m and no WordNet exceptions.

rouge-score counts the matches. Tokens, stems, the byte limit and the pooling of references are the script's.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from types import SimpleNamespace

import numpy as np
import regex
from nltk.stem.porter import PorterStemmer
from rouge_score.rouge_scorer import RougeScorer

from tgvae.errors import UserError
from tgvae.metrics.score import Score, blocks, signature

ORDERS = {"rouge1": 1, "rouge2": 2, "rougeL": 1}  # ROUGE-L, like ROUGE-1, is counted in words
RESAMPLES = 1000
# Chinese and Japanese leave no spaces, so each of their characters is a token.
WORD = regex.compile(
    r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}]|[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+"
)


class ScriptStemmer(PorterStemmer):
    """The script's fourth step takes off up to three suffixes in turn, where Porter's takes off one."""

    SUFFIXES = (
        re.compile("(al|ance|ence|er|ic|able|ible|ant|ement|ou|ism|ate|iti|ous|ive|ize)$"),
        re.compile("ment$"),
        re.compile("(ent|(?<=[st])ion)$"),
    )

    def _step4(self, word: str) -> str:
        for suffix in self.SUFFIXES:
            if (found := suffix.search(word)) and self._measure(word[: found.start()]) > 1:
                word = word[: found.start()]
        return word


_stem = lru_cache(1 << 18)(ScriptStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem)
_scorer = RougeScorer(list(ORDERS), tokenizer=SimpleNamespace(tokenize=lambda words: words))


def rouge(
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    recall: bool = False,
    byte_limit: int | None = None,
    ascii_only: bool = False,
) -> list[Score]:
    """The mean over items in percent, with a 95% bootstrap interval. Output i has `references[i]`."""
    if not outputs:
        raise UserError("ROUGE needs at least one output and its reference, one a line.")
    items = np.empty((len(ORDERS), len(outputs)))
    for index, (output, texts) in enumerate(zip(outputs, references, strict=True)):
        ours, *theirs = (tokens(text, byte_limit, ascii_only) for text in (output, *texts))
        items[:, index] = _item(ours, theirs, recall)
    random = np.random.default_rng(0)
    means = [
        items.take(random.integers(len(outputs), size=len(outputs)), 1).mean(1) for _ in range(RESAMPLES)
    ]
    recipe = signature(
        measure="recall" if recall else "F1",
        bytes=byte_limit or "all",
        letters="ascii" if ascii_only else "all",
        stem="porter",
        refs=max(map(len, references)),
        items=len(outputs),
    )
    intervals = np.quantile(means, [0.025, 0.975], axis=0).T.tolist()
    return [
        Score(name, float(values.mean()), recipe, parts=blocks(values, len(values)), interval=tuple(interval))
        for name, values, interval in zip(ORDERS, items, intervals, strict=True)
    ]


def tokens(text: str, byte_limit: int | None = None, ascii_only: bool = False) -> list[str]:
    cut = text.encode()[:byte_limit]
    if ascii_only or cut.isascii():
        words = re.findall("[a-z0-9]+", cut.lower().decode("latin-1"))
    else:
        words = WORD.findall(unicodedata.normalize("NFC", cut.decode(errors="ignore").lower()))
    return [_stem(word) if len(word) > 3 else word for word in words]


def _item(output: list[str], references: list[list[str]], recall: bool) -> list[float]:
    """Matches and sizes are pooled over the references, where rouge-score would take the best one."""
    each, found = [_scorer.score(reference, output) for reference in references], []
    for name, order in ORDERS.items():
        size, *sizes = (max(0, len(words) - order + 1) for words in (output, *references))
        matches = sum(scores[name].precision for scores in each) * size
        total = sum(sizes) if recall else (sum(sizes) + size * len(sizes)) / 2
        found.append(100 * matches / total if total else 0)
    return found
