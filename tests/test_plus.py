"""The parts of tgvae-plus, and the checks on its scores."""

import math

import numpy as np
import pytest
import torch

from tests import synthetic
from tests.synthetic import random_model
from tgvae.config.likelihood import Likelihood
from tgvae.corpus.prepared import END, Corpus, Split
from tgvae.corpus.topics import cohering
from tgvae.decoding.guide import REPEATING, Guide
from tgvae.metrics.labels import LabelJudge
from tgvae.metrics.perplexity import perplexities
from tgvae.metrics.samples import copied
from tgvae.metrics.steering import repeated
from tgvae.models.parts.pointer import NOTHING, ORDERS, BatchWithHistory
from tgvae.training.trainer import fit

CPU = torch.device("cpu")


def test_a_history_ends_before_its_piece_and_stays_in_its_document(corpus):
    pieces = random_model("tgvae-plus", corpus).pieces(
        Split.of([np.int32([2, 3, END, 4, END]), np.int32([5, END])])
    )
    histories = pieces.batch(torch.arange(3), 1).history.tolist()
    assert [[word for word in row if word != NOTHING] for row in histories] == [[], [2, 3, END], []]


@torch.no_grad()
def test_the_pointer_equals_a_loop_over_places(corpus):
    decoder = random_model("tgvae-plus", corpus, noise=0.5).decoder
    pointer, embeddings = decoder.pointer, decoder.embedding.weight
    words, history, states = torch.randint(2, (6, 1)), torch.randint(2, (1, 17)), torch.randn(5, 1, 24)
    history[0, :3] = NOTHING
    left, pointed = pointer(states, embeddings, BatchWithHistory(words, None, history))
    words, history = words[:, 0].tolist(), history[0].tolist()
    for step in range(5):
        query, worth, sentinel = pointer.from_state(states[step, 0]).split(pointer.sizes)
        odds = dict.fromkeys((0, 1), 0)
        for place, word in list(enumerate(history))[3:]:
            score = query @ embeddings[word] + pointer.salience.weight[word] + pointer.recency[place - 1]
            for n in range(1, min(ORDERS, step + 1) + 1):
                score += worth[n - 1] * (history[place - n : place] == words[step + 1 - n : step + 1])
            odds[word] += math.exp(score)
        total = math.exp(sentinel) + sum(odds.values())
        expected = [math.exp(sentinel) / total, odds[words[step + 1]] / total]
        assert [left[step].item(), pointed[step].item()] == pytest.approx(expected, rel=1e-4)


@torch.no_grad()
def test_the_probabilities_of_all_continuations_sum_to_one(corpus):
    """They would not if the pointer could see a word before it is predicted."""
    model, size = random_model("tgvae-plus", corpus), len(corpus.lexicon.words)
    model.decoder.pointer.from_state.bias[-1] = 2  # so that it points about as often as not
    batch = model.pieces(corpus.splits["valid"]).batch(torch.full((size**2,), 2), 2)
    batch.words[1:] = torch.cartesian_prod(torch.arange(size), torch.arange(size)).T
    code = model.draw_code(1).expand(size**2, -1)
    assert model.decoder.log_prob(batch, code).exp().sum().item() == pytest.approx(1, abs=1e-4)


def test_topics_beat_the_control_and_shuffled_ones_lose_the_gain(corpus):
    shape, settings = (
        synthetic.architecture("tgvae-plus"),
        Likelihood(samples=5, documents=None, shuffled_topics=True),
    )
    scores = []
    for topics in (3, 0):
        model = fit(
            synthetic.run(shape.model_copy(update={"topics": topics}), steps=200, batch=32), corpus, CPU
        )[0]
        scores.append({s.metric: s.value for s in perplexities(model, corpus.splits["valid"], settings)})
    assert scores[0]["ppl"] < min(scores[1]["ppl"], 0.9 * scores[0]["ppl_shuffled"])
    assert "ppl_shuffled" not in scores[1]


def test_cohering_drops_a_word_that_never_stands_near_the_others(corpus):
    beta = np.full((1, 60), 1e-6)
    beta[0, :20], beta[0, 20] = 1, 1.5  # twenty fish, led by a rock
    ranks = np.argsort(-cohering(beta, corpus.splits["train"], corpus.lexicon, 15)[0]).tolist()
    assert ranks.index(20) == 20


def test_guidance_fades_only_for_the_topic_whose_word_was_drawn(corpus):
    model = random_model("tgvae-plus", corpus)
    first, second = (corpus.lexicon.words.index(topic[0]) for topic in model.topics()[:2])
    next_best = corpus.lexicon.words.index(model.topics()[0][1])
    guide, row = Guide(model, torch.tensor([[0.5, 0.5, 0]]), 4), torch.tensor([0])
    assert guide.bonus(row, None)[0, [first, second, 2]].tolist() == pytest.approx([4, 4, 0], abs=1e-3)
    assert guide.bonus(row, torch.tensor([first]))[0, [next_best, second]].tolist() == pytest.approx(
        [2, 4], abs=1e-3
    )


def test_guidance_holds_back_a_word_until_its_sentence_ends(corpus):
    model = random_model("tgvae-plus", corpus)
    word, other = (corpus.lexicon.words.index(each) for each in model.topics()[0][:2])
    guide, row = Guide(model, torch.tensor([[1.0, 0, 0]]), 4), torch.tensor([0])
    bonuses = [guide.bonus(row, torch.tensor([drawn]))[0, [word, other, 2]] for drawn in (word, 2, END)]
    assert torch.stack(bonuses).tolist() == [[-REPEATING, 2, 0], [-REPEATING, 2, 0], [4, 4, 0]]


def test_repeated_words_by_hand():
    sentences = [["a", "game", "game", "a", "plot"], ["game", "plot", "."]]
    assert repeated(sentences, {"game", "plot"}).value == pytest.approx(1 / 5)


def test_copied_counts_whole_sentences(corpus):
    sentence = corpus.spell(corpus.splits["train"].sentences()[5])
    assert copied([sentence, sentence[:-1], [*sentence, "."], sentence], corpus).value == 0.5


def test_the_classifier_judges_by_real_labels_and_not_by_word_lists(corpus):
    labels = {
        name: [corpus.spell(d)[1][:4] for d in split.documents()] for name, split in corpus.splits.items()
    }
    judge = LabelJudge(
        Corpus(corpus.lexicon, corpus.splits, {}, [], labels), np.eye(3).repeat(20, 1) / 20 + 1e-9
    )
    assert judge.labels.tolist() == ["fish", "rock", "tree"] and judge.real.value == 1
    fish, rock = ["the", "fisha", "."], ["the", "rockb", "."]
    assert judge.agreement([[fish, rock], [rock], [fish]]).value == pytest.approx((0.5 + 1 + 0) / 3)
