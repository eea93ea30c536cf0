import math
import random
from itertools import combinations, permutations
from statistics import NormalDist, mean

import numpy as np
import pytest
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from tests.synthetic import THEMES
from tgvae.errors import UserError
from tgvae.metrics.bleu import reference_bleu, self_bleu
from tgvae.metrics.npmi import npmi, npmi_of_ids
from tgvae.metrics.portraits import portraits
from tgvae.metrics.steering import mixing, steering
from tgvae.metrics.topics import separation, topic_diversity


def random_text(seed, count, longest, alphabet="abcdef"):
    draw = random.Random(seed)
    return [draw.choices(alphabet, k=draw.randint(0, longest)) for _ in range(count)]


def nltk_bleu(sample, references, order):
    return sentence_bleu(references, sample, (1 / order,) * order, SmoothingFunction().method1)


@pytest.mark.parametrize("seed", range(12))
def test_bleu_equals_nltk(seed):
    samples, references = random_text(seed, 15, seed + 1, "abcdxyz"), random_text(-seed - 1, 9, 12)
    expected = {f"test_bleu{n}": mean(nltk_bleu(s, references, n) for s in samples) for n in (2, 3, 4, 5)}
    assert {s.metric: s.value for s in reference_bleu(samples, references)} == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_self_bleu_equals_nltk(seed):
    samples = random_text(seed, 2 + seed, 2 * seed + 1, "abc")
    samples += samples[: seed % 2]
    expected = {
        f"self_bleu{n}": mean(nltk_bleu(s, samples[:i] + samples[i + 1 :], n) for i, s in enumerate(samples))
        for n in (2, 3, 4)
    }
    assert {s.metric: s.value for s in self_bleu(samples)} == pytest.approx(expected)


def brute_force_npmi(topics, documents):
    windows = [set(d[max(0, end - 19) : end + 1]) for d in documents if d for end in range(len(d) + 19)]

    def p(*words):
        return sum(window.issuperset(words) for window in windows) / len(windows)

    def pair(a, b):
        return math.log(p(a, b) / (p(a) * p(b))) / -math.log(p(a, b)) if p(a, b) else 0

    return mean(
        mean(pair(*words) for words in combinations(t[:n], 2)) for t in topics for n in (5, 10, 15, 20)
    )


@pytest.mark.parametrize("seed", range(4))
def test_npmi_equals_a_count_of_every_window(seed):
    words = [f"w{index}" for index in range(40)]
    documents = [[], *random_text(seed, 8, 70, words[:35])]
    topics = [random.Random(seed + size).sample(words, size) for size in (22, 7)]
    assert npmi(topics, documents).value == pytest.approx(brute_force_npmi(topics, documents))


def test_npmi_by_hand():
    # "a b" has 21 windows: 20 hold a, 20 hold b, 19 hold both. "c" adds 20 more.
    expected = math.log((19 / 41) / (20 / 41) ** 2) / -math.log(19 / 41)
    assert npmi([["a", "b"]], [["a", "b"], ["c"]]).value == pytest.approx(expected)


@pytest.mark.parametrize("topics", [[], [["a"]], [["a", "b", "a"]], [["x", "y"]]])
def test_npmi_refuses_what_it_cannot_score(topics):
    with pytest.raises(UserError):
        npmi(topics, [["a", "b"]])


def test_topic_diversity_by_hand():
    assert topic_diversity([["a", "b"], ["b", "c"]]).value == 3 / 4


def test_steering_by_hand():
    topics = [["cat", "dog"], ["sun", "rain"], ["x", "y"]]
    samples = [
        [["cat", "dog", "sun"], ["cat", "sun"]],  # a hit, a tie
        [["sun"], ["the"]],  # a hit, no topic word
        [["rain"], ["x", "cat", "cat", "y"]],  # another topic, a hit: a repeated word counts once
    ]
    score, shuffled = steering(topics, samples)
    assert score.value == 3 / 6
    assert shuffled.value == pytest.approx(mean(steering(p, samples)[0].value for p in permutations(topics)))


def test_mixing_by_hand():
    topics = [["cat", "both"], ["sun", "both"]]
    mixed = [["cat", "sun"], ["cat", "both"], ["both"], ["sun", "a", "cat"]]  # a shared word is of neither
    single = [[["cat"], ["cat", "sun"]], [["sun"], ["sun"]]]
    assert [score.value for score in mixing(topics, [mixed], single)] == [2 / 4, 1 / 4]


@pytest.mark.parametrize("distance", [0.01, 2, 20])
def test_separation_of_two_equal_gaussians_is_the_mass_on_the_near_side(distance):
    components = {"mean": [[0, 0], [distance, 0]], "deviation": [[1, 1], [1, 1]]}
    assert separation(components).value == pytest.approx(NormalDist().cdf(distance / 2), abs=0.06)


def test_npmi_of_ids_equals_npmi_of_words(corpus):
    topics, splits = (
        [[*theme[:5], "the"] for theme in THEMES],
        [corpus.splits["valid"], corpus.splits["test"]],
    )
    documents = [corpus.spell(document) for split in splits for document in split.documents()]
    assert npmi_of_ids(topics, corpus, splits) == npmi(topics, documents)


def test_a_topics_portrait_has_its_share_of_the_words_and_documents_about_it(corpus):
    beta = np.kron(np.eye(3), np.full(20, 1 / 20))
    found = portraits(corpus, beta)
    counts = corpus.splits["train"].counts(len(corpus.lexicon.words))[corpus.lexicon.topic_words]
    assert [each["size"] for each in found] == pytest.approx(
        counts.reshape(3, 20).sum(1) / counts.sum(), abs=0.002
    )
    for stem, each in zip(("fish", "rock", "tree"), found, strict=True):
        assert [text.split()[1][:4] for text in each["documents"]] == [stem] * 2
    sides = [math.dist(found[n]["place"], found[n - 1]["place"]) for n in range(3)]
    assert sides == pytest.approx([2**0.5] * 3, rel=0.05)  # topics without a common word
