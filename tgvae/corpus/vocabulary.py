"""The two vocabularies of section 5.1, from the training split alone."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import regex
import stopwordsiso
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from tgvae.config.corpus import Vocabulary
from tgvae.corpus.gallery import read_features
from tgvae.corpus.prepared import SPECIAL_WORDS, UNKNOWN, Corpus
from tgvae.errors import UserError

# scikit-learn's list has no forms of "do", and was not made for text in which "won't" is "wo n't".
STOP_WORDS = ENGLISH_STOP_WORDS | {"n't", "ca", "wo", "ai", "did", "does", "doing"}
LINK_OR_ELISION = regex.compile(r"://|^www\.|.@|'$")
EMOJI = regex.compile(r"\p{Emoji_Presentation}|.\ufe0f")


def with_features(corpus: Corpus, path: Path) -> Corpus:
    """They go into the corpus's own file, so that no later step needs another."""
    galleries = {name: split.gallery for name, split in corpus.splits.items() if split.gallery}
    found = read_features(path, galleries["train"].names)
    splits = {
        n: replace(corpus.splits[n], gallery=replace(each, features=found)) for n, each in galleries.items()
    }
    return replace(corpus, lexicon=replace(corpus.lexicon, picture_size=found.shape[1]), splits=splits)


def restrict(corpus: Corpus, settings: Vocabulary) -> Corpus:
    words = corpus.lexicon.words
    train = corpus.splits["train"]
    counts = train.counts(len(words))
    documents = np.zeros(len(words), int)
    for start, stop in pairwise(train.bounds.tolist()):
        documents[train.tokens[start:stop]] += 1  # a repeated index counts once

    seen = [index for index in np.flatnonzero(counts).tolist() if index >= len(SPECIAL_WORDS)]
    ranked = sorted(seen, key=lambda index: (-counts[index], words[index]))
    frequent = [index for index in ranked if counts[index] >= settings.min_count][: settings.max_words]
    if not frequent:
        raise UserError(
            f"The vocabulary is empty: no word occurs {settings.min_count} times in the training text "
            f"(the most is {counts[seen].max(initial=0)}). Lower the corpus's `vocabulary.min_count`."
        )
    stop_words = STOP_WORDS | {word.lower() for word in settings.stop_words}
    if settings.language:
        stop_words |= stopwordsiso.stopwords(settings.language)
    carries_topic = _carries_topic_in_any_script if corpus.lexicon.any_script else _carries_topic
    too_common = int(settings.topic_drop_top * len(ranked))
    topic_words = [
        new
        for new, old in enumerate(frequent[too_common:], len(SPECIAL_WORDS) + too_common)
        if documents[old] >= settings.topic_min_documents
        and words[old] not in stop_words
        and carries_topic(words[old])
    ][: settings.topic_max_words]
    if not topic_words:
        raise UserError(
            f"The topic vocabulary is empty: of {len(frequent)} words, all are stop words, too common, or in "
            f"fewer than {settings.topic_min_documents} of the {len(train)} training documents. "
            "Lower the corpus's `vocabulary.topic_min_documents` or `vocabulary.topic_drop_top`."
        )

    kept = [*range(len(SPECIAL_WORDS)), *frequent]
    rare = np.setdiff1d(np.arange(len(words)), kept).tolist() if corpus.is_paired or train.gallery else []
    renumber = np.full(len(words), UNKNOWN, np.int32)
    renumber[kept + rare] = np.arange(len(kept + rare))
    splits = {name: replace(split, tokens=renumber[split.tokens]) for name, split in corpus.splits.items()}
    lexicon = replace(corpus.lexicon, words=[words[index] for index in kept], topic_words=topic_words)
    return Corpus(lexicon, splits, corpus.notes, [words[index] for index in rare], corpus.labels)


def _carries_topic(word: str) -> bool:
    fragment = word.startswith("'") or (len(word) == 1 and word.isascii())
    return not fragment and any(map(str.isalpha, word))


def _carries_topic_in_any_script(word: str) -> bool:
    return bool(EMOJI.match(word)) or (_carries_topic(word) and not LINK_OR_ELISION.search(word))
