"""Topic coherence by normalised pointwise mutual information, as in Lau et al. (2014)."""

from collections.abc import Iterable, Sequence
from itertools import chain, repeat

import numpy as np
from scipy.sparse import csr_array

from tgvae.corpus.prepared import END, Corpus, Split
from tgvae.errors import UserError
from tgvae.metrics.score import Score, rounded, signature

Topics = Sequence[Sequence[str]]
WINDOW = 20
TOPS = (5, 10, 15, 20)


def npmi(topics: Topics, documents: Iterable[Sequence[str]]) -> Score:
    """The mean over pairs of a topic's top words, then over the four sizes of top, then over topics."""
    topics, ids = _numbered(topics)
    # With this gap after each document, window w ends at position w and n tokens give n + 19 windows.
    padded = (chain(document, repeat("", WINDOW - 1)) for document in documents if document)
    stream = np.fromiter(map(ids.get, chain.from_iterable(padded), repeat(-1)), np.int32)
    start = np.flatnonzero(stream >= 0)
    if not len(start):
        raise UserError("No topic word stands in the corpus. Check its text, letter case and separators.")
    return _score(topics, ids, stream[start], start, len(stream))


def npmi_of_ids(topics: Topics, corpus: Corpus, splits: list[Split]) -> Score:
    """The same for splits of a prepared corpus, without spelling them out."""
    topics, ids = _numbered(topics)
    index = np.fromiter(map(ids.get, corpus.lexicon.words + corpus.rare_words, repeat(-1)), np.int32)
    index[END] = -1
    words = []
    starts = []
    windows = 0
    for split in splits:
        places = np.flatnonzero((index >= 0)[split.tokens])
        ends = np.flatnonzero(split.tokens == END)
        gaps = (WINDOW - 1) * (np.searchsorted(split.bounds, places, "right") - 1)
        words.append(index[split.tokens[places]])
        starts.append(windows + places - np.searchsorted(ends, places) + gaps)
        windows += len(split.tokens) - len(ends) + (WINDOW - 1) * len(split)
    return _score(topics, ids, np.concatenate(words), np.concatenate(starts), windows)


def _numbered(topics: Topics) -> tuple[Topics, dict[str, int]]:
    topics = [topic[: max(TOPS)] for topic in topics]
    if not topics:
        raise UserError("NPMI needs at least one topic: its words on one line, best first.")
    for number, topic in enumerate(topics, 1):
        if len(set(topic)) < max(2, len(topic)):
            raise UserError(
                f"Topic {number} ({' '.join(topic)}) needs two or more words, none of them twice, "
                "with spaces between them."
            )
    return topics, {word: index for index, word in enumerate(dict.fromkeys(chain.from_iterable(topics)))}


def _score(topics: Topics, ids: dict[str, int], word: np.ndarray, start: np.ndarray, windows: int) -> Score:
    """From the topic words that occur, and the first window that holds each."""
    alone, together = _count_windows(word, start, len(ids))
    means = []
    for topic in topics:
        words = [ids[word] for word in topic]
        joint = together[words][:, words].toarray() / windows
        independent = np.outer(alone[words], alone[words]) / windows**2
        pairs = np.zeros_like(joint)  # an unseen pair scores 0
        seen = joint > 0
        pairs[seen] = np.log(joint[seen] / independent[seen]) / -np.log(joint[seen])
        means.append(np.mean([pairs[np.triu_indices(min(top, len(words)), 1)].mean() for top in TOPS]))
    recipe = signature(window=WINDOW, top=",".join(map(str, TOPS)), unseen=0, windows=windows)
    return Score("npmi", float(np.mean(means)), recipe, parts=rounded(means))


def _count_windows(word: np.ndarray, start: np.ndarray, size: int) -> tuple[np.ndarray, csr_array]:
    """How many windows hold each word and each pair, without visiting any."""
    # An occurrence answers for the windows from its own position until the word's next occurrence.
    stop = start + WINDOW
    order = np.argsort(word, kind="stable")
    again = word[order[1:]] == word[order[:-1]]
    earlier = order[:-1][again]
    later = order[1:][again]
    stop[earlier] = np.minimum(stop[earlier], start[later])

    together = csr_array((size, size), dtype=int)
    for gap in range(1, WINDOW):
        shared = np.minimum(stop[:-gap], stop[gap:]) - start[gap:]
        meet = np.flatnonzero(shared > 0)
        together += csr_array((shared[meet], (word[meet], word[meet + gap])), together.shape)
    return np.bincount(word, stop - start, size), together + together.T
