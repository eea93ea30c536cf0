"""Whether topics steer what is generated: one at a time, and two together."""

from collections.abc import Sequence

import numpy as np

from tgvae.metrics.score import Score, rounded, signature
from tgvae.metrics.topics import TOP

Topics = Sequence[Sequence[str]]
Groups = Sequence[Sequence[Sequence[str]]]  # sentences, by what they were drawn under


def steering(topics: Topics, samples: Groups) -> list[Score]:
    """The share of sentences that land in the topic asked for. `samples[i]` were drawn under topic i.

    `steering_shuffled` is the exact mean of that share over all ways to shuffle the topics' numbers.
    """
    tops = [set(topic[:TOP]) for topic in topics]
    asked = np.repeat(np.arange(len(samples)), [len(group) for group in samples])
    held = np.array([[len(top.intersection(words)) for top in tops] for group in samples for words in group])
    most = held.max(1, keepdims=True)
    assigned = (most[:, 0] > 0) & ((held == most).sum(1) == 1)
    recipe = signature(top=TOP, count="distinct", sentences=len(asked))
    shares: dict[str, np.ndarray] = {
        "steering": assigned & (held.argmax(1) == asked),
        "steering_shuffled": assigned / len(topics),
    }
    return [
        Score(
            name, float(share.mean()), recipe, parts=rounded(np.bincount(asked, share) / np.bincount(asked))
        )
        for name, share in shares.items()
    ]


def repeated(sentences: Sequence[Sequence[str]], topic_words: set[str]) -> Score:
    """The share of topic words that already stood in their sentence."""
    held = [[word for word in sentence if word in topic_words] for sentence in sentences]
    total = sum(map(len, held))
    share = 1 - sum(len(set(words)) for words in held) / total if total else 0
    return Score("repeated", share, signature(sentences=len(sentences)))


def mixing(topics: Topics, by_pair: Groups, by_topic: Groups) -> list[Score]:
    """The share of sentences with a word of each of two topics. `by_pair[i]` mix the topics 2i and 2i + 1.

    `mixing_single` is the control: the same share among sentences drawn under either topic alone.
    """
    shares: dict[str, list[float]] = {"mixing": [], "mixing_single": []}
    for pair, mixed in enumerate(by_pair):
        first, second = (set(topics[topic][:TOP]) for topic in (2 * pair, 2 * pair + 1))
        own_words = (first - second, second - first)
        single = [*by_topic[2 * pair], *by_topic[2 * pair + 1]]
        for name, sentences in zip(shares, (mixed, single), strict=True):
            has_both = [all(words.intersection(sentence) for words in own_words) for sentence in sentences]
            shares[name].append(float(np.mean(has_both)))
    recipe = signature(top=TOP, pairs=len(by_pair), sentences=sum(map(len, by_pair)))
    return [Score(name, float(np.mean(each)), recipe, parts=rounded(each)) for name, each in shares.items()]
