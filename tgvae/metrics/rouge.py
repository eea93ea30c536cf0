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
_as_given = SimpleNamespace(tokenize=lambda words: words)
BY_WORDS = RougeScorer(["rouge1", "rougeL"], tokenizer=_as_given)
BY_PAIRS = RougeScorer(["rouge2"], tokenizer=_as_given)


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
    recipe = signature(
        measure="recall" if recall else "F1",
        bytes=byte_limit or "all",
        letters="ascii" if ascii_only else "all",
        stem="porter",
        refs=max(map(len, references)),
        items=len(outputs),
    )
    intervals = np.quantile(_resampled_means(items), [0.025, 0.975], axis=1).T.tolist()
    return [
        Score(name, float(values.mean()), recipe, parts=blocks(values, len(values)), interval=tuple(interval))
        for name, values, interval in zip(ORDERS, items, intervals, strict=True)
    ]


def _resampled_means(items: np.ndarray) -> np.ndarray:
    """[metrics, items] -> [metrics, RESAMPLES]. As many resamples are drawn at once as fit the cache."""
    random = np.random.default_rng(0)
    count = items.shape[1]
    groups = np.array_split(np.arange(RESAMPLES), min(RESAMPLES, 1 + RESAMPLES * count // 20_000))
    return np.hstack([items.take(random.integers(count, size=(len(g), count)), 1).mean(2) for g in groups])


def tokens(text: str, byte_limit: int | None = None, ascii_only: bool = False) -> list[str]:
    cut = text.encode()[:byte_limit]
    if ascii_only or cut.isascii():
        words = re.findall("[a-z0-9]+", cut.lower().decode("latin-1"))
    else:
        words = WORD.findall(unicodedata.normalize("NFC", cut.decode(errors="ignore").lower()))
    return [_stem(word) if len(word) > 3 else word for word in words]


def _item(output: list[str], references: list[list[str]], recall: bool) -> list[float]:
    """Matches and sizes are pooled over the references, where rouge-score would take the best one."""
    each = [_matches(output, reference) for reference in references]
    found = []
    for name, order in ORDERS.items():
        size, *sizes = (max(0, len(words) - order + 1) for words in (output, *references))
        matches = sum(counts[name] for counts in each)
        total = sum(sizes) if recall else (sum(sizes) + size * len(sizes)) / 2
        found.append(100 * matches / total if total else 0)
    return found


def _matches(output: list[str], reference: list[str]) -> dict[str, float]:
    """A word that only one side holds can match nothing, so ROUGE-1 and L are spared those."""
    shared = set(output).intersection(reference)
    ours = [word for word in output if word in shared]
    theirs = [word for word in reference if word in shared]
    matches = {name: score.precision * len(ours) for name, score in BY_WORDS.score(theirs, ours).items()}
    return matches | {"rouge2": BY_PAIRS.score(reference, output)["rouge2"].precision * (len(output) - 1)}
