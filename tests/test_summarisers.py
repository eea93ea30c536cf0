import math
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
import torch

from tests import synthetic
from tests.synthetic import random_model
from tgvae.config.decoding import Search
from tgvae.corpus.prepared import END, UNKNOWN, Split
from tgvae.decoding import summarise
from tgvae.decoding.beam import _top, beam_search
from tgvae.decoding.summarise import summarise_tokens, summary_ids
from tgvae.models.catalogue import SUMMARISERS
from tgvae.training.trainer import fit

WORDS = 5


@pytest.fixture(scope="module")
def pairs():
    return synthetic.with_pictures(synthetic.pairs(), 3)


def toy(seed):
    """A random model of five words, whose state is its item and a hash of all words so far."""
    table = torch.randn(3, 97, WORDS, generator=torch.Generator().manual_seed(seed)).log_softmax(2)

    def advance(words, state, sources=()):
        state = torch.stack([state[:, 0], (state[:, 1] * 7 + words + 1) % 97], 1)
        return table[state[:, 0], state[:, 1]], state

    return advance, torch.tensor([[0, 0], [1, 0], [2, 0]])


def log_prob(advance, state, words):
    total = 0.0
    for before, word in zip([END, *words], words, strict=False):
        log_probs, state = advance(torch.tensor([before]), state)
        total += log_probs[0, word].item()
    return total


@pytest.mark.parametrize("seed", range(5))
def test_beam_1_is_greedy(seed):
    advance, states = toy(seed)
    for state, found in zip(
        states, beam_search(advance, states, (), Search(beam=1, max_words=6, no_repeats=False)), strict=True
    ):
        words, state = [END], state[None]
        while len(words) <= 6 and (len(words) == 1 or words[-1] != END):
            log_probs, state = advance(torch.tensor(words[-1:]), state)
            log_probs[0, [UNKNOWN] if len(words) > 1 else [UNKNOWN, END]] = -math.inf
            words.append(log_probs.argmax().item())
        assert found == [word for word in words if word != END]


@pytest.mark.parametrize(("seed", "penalty", "distinct"), list(product(range(3), [0, 1], [False, True])))
def test_a_wide_beam_finds_the_best_of_all_sequences(seed, penalty, distinct):
    advance, states = toy(seed)
    search = Search(beam=200, max_words=4, length_penalty=penalty, no_repeats=distinct)
    candidates = [list(words) for length in range(1, 5) for words in product([2, 3, 4], repeat=length)]
    candidates = [
        c for c in candidates if not distinct or len({(a, b) for a, b in pairwise(c) if a != b}) == len(c) - 1
    ]
    for state, found in zip(states, beam_search(advance, states, (), search), strict=True):
        scores = [log_prob(advance, state[None], [*c, END][:4]) / (len(c) + 1) ** penalty for c in candidates]
        assert found == candidates[np.argmax(scores)]


@pytest.mark.parametrize(("name", "copy_words"), list(product(SUMMARISERS, [False, True])))
def test_a_summary_depends_on_its_source_alone(name, copy_words, pairs, monkeypatch):
    model, split = random_model(name, pairs, noise=0.5, copy_words=copy_words), pairs.splits["valid"]
    together = summary_ids(model, split, Search(max_words=5))
    without_references = Split.of([np.int32([*source, END, END]) for source, _ in split.pairs()])
    monkeypatch.setitem(summarise.BATCH, "cpu", 1)
    assert (
        summary_ids(model, replace(without_references, gallery=split.gallery), Search(max_words=5))
        == together
    )


@torch.no_grad()
def test_padding_changes_nothing(pairs):
    attention, embedded = random_model("seq2seq", pairs, copy_words=False).attention, torch.randn(7, 1, 16)
    padded, exact = (attention.read(part, torch.tensor([4])) for part in (embedded, embedded[:4]))
    state = torch.randn(1, 24)
    torch.testing.assert_close(attention(padded, state)[0], attention(exact, state)[0])
    torch.testing.assert_close(padded.summary[:, 24:], attention.backwards(embedded[:4].flip(0))[1][0])


@pytest.mark.parametrize("copy_words", [False, True])
@torch.no_grad()
def test_search_and_training_see_one_distribution(copy_words, pairs):
    model = random_model("seq2seq", pairs, copy_words=copy_words)
    batch = model.pieces(pairs.splits["valid"]).batch(torch.arange(8), 3)
    (state, sources), total = model.begin(batch), 0
    for before, word in zip(batch.inputs, batch.targets, strict=True):
        log_probs, state = model.advance(before, state, sources)
        torch.testing.assert_close(log_probs.exp().sum(1), torch.ones(8))
        size = len(pairs.lexicon.words)
        rare = size + (batch.source == word[:, None]).int().argmax(1) if copy_words else UNKNOWN
        total += log_probs[range(8), word.where(word < size, rare)]
    torch.testing.assert_close(-total.sum(), model.loss(batch, torch.ones(())))


@pytest.mark.parametrize("name", SUMMARISERS)
def test_summarisers_learn_to_copy_words_that_they_never_saw(name, pairs):
    run = synthetic.run(synthetic.architecture(name, copy_words=True), steps=300)
    model = fit(run, pairs, torch.device("cpu"))[0]
    right = [
        found == summary.tolist()
        for found, (_, summary) in zip(
            summary_ids(model, pairs.splits["test"], Search()), pairs.splits["test"].pairs(), strict=True
        )
    ]
    assert np.mean(right) > 0.9
    model.lexicon = replace(model.lexicon, masks_digits=True)
    found, _ = summarise_tokens(model, [["the", "rockb", "b52", "."]], Search(), pairs.splits["test"].gallery)
    assert found == [["rockb", "b52"]]


@pytest.mark.parametrize("size", [3, 64 * 6, 1000])
def test_top_by_blocks_equals_topk(size):
    values = torch.randn(40, size)
    torch.testing.assert_close(tuple(_top(values, 5)), tuple(values.topk(min(5, size))))
