"""The sampled softmax, and the updates of single rows that go with it."""

import pytest
import torch

from tests import synthetic
from tests.synthetic import best_perplexity, random_model
from tgvae.corpus.prepared import END, UNKNOWN
from tgvae.models.likelihood import measure
from tgvae.models.parts.candidates import Proposal
from tgvae.models.parts.softmax import Softmax
from tgvae.training.optimiser import BETA1, BETA2, MAX_GRADIENT_NORM, ROW_BETA2, Optimiser, RowAdam
from tgvae.training.trainer import fit

CPU = torch.device("cpu")
COUNTS = 1e5 / torch.arange(1, 501)  # Zipf's law


def test_chances_follow_the_counts_are_capped_and_add_up():
    chances = Proposal(torch.tensor([9999, 80, 15, 0, 0]), drawn=2).chances
    assert chances.tolist() == pytest.approx([1, 27 / 37, 8 / 37, 1 / 37, 1 / 37])  # (count + 1) ** 0.75


def test_each_candidate_is_there_as_often_as_its_chance_says():
    proposal, seen, stated = Proposal(COUNTS, 30), torch.zeros(500), torch.zeros(500)
    for _ in range(3000):
        targets = torch.multinomial(COUNTS, 100, replacement=True).view(10, 10)
        words, log_chances, places = proposal.draw(targets)
        assert torch.equal(words[places], targets)
        seen[words] += 1 / 3000
        stated[words] = log_chances.exp()
    assert stated.min() < 0.1
    torch.testing.assert_close(seen, stated, rtol=0, atol=0.04)


@torch.no_grad()
def test_the_estimate_of_a_targets_odds_against_is_unbiased():
    """The pointer and the copying summarisers use the probability itself."""
    output, features = Softmax(8, 500), torch.randn(1, 2, 8)
    output.bias.copy_(COUNTS.log())
    targets = torch.tensor([[3, 400]])
    exact = output.predict(features, targets).log_probs
    output.proposal = Proposal(COUNTS, 100)
    estimates = torch.stack([output.predict(features, targets).log_probs for _ in range(500)])
    assert estimates.std(0).min() > 0.005
    torch.testing.assert_close((-estimates).expm1().mean(0), (-exact).expm1(), rtol=0.01, atol=0)


@pytest.mark.parametrize(("architecture", "corpus"), synthetic.every_kind())
def test_with_every_word_a_candidate_the_loss_and_gradients_are_those_of_the_whole(architecture, corpus):
    model = fit(synthetic.run(architecture, steps=3), corpus, CPU)[0].train()
    pieces, words = model.pieces(corpus.splits["train"]), len(corpus.lexicon.words)
    batch, found = next(pieces.in_order(8))[1], []
    certain = Proposal(pieces.target_counts(words), words)
    certain.draw = lambda targets, draw=certain.draw: without_using_random_numbers(draw, targets)
    for proposal in (None, certain):
        torch.manual_seed(0)
        model.zero_grad()
        with model.decoder.sampling(proposal):
            loss = model.loss(batch, torch.ones(()))
            loss.backward()
        found.append([loss, *(w.grad.to_dense() for w in model.parameters() if w.requires_grad)])
    assert model.decoder.output.weight.grad.is_sparse
    torch.testing.assert_close(*found, rtol=1e-4, atol=1e-4)


def without_using_random_numbers(function, *arguments):
    with torch.random.fork_rng():
        return function(*arguments)


def test_a_summarisers_targets_are_its_summaries_alone():
    pairs = synthetic.pairs()
    pieces = random_model("seq2seq", pairs, copy_words=True).pieces(pairs.splits["train"])
    counts = pieces.target_counts(len(pairs.lexicon.words))
    assert counts[[END, UNKNOWN, pairs.lexicon.words.index("the")]].tolist() == [1500, 1500, 0]
    assert counts.sum() == 3 * 1500


def test_a_sampled_run_does_as_well_as_a_whole_one_and_says_how_it_went(corpus):
    whole = fit(synthetic.run("lm", steps=700, batch=32), corpus, CPU)[1]["curve"][-1]["valid_ppl"]
    model, history = fit(synthetic.run("lm", steps=700, batch=32, sampled_words=10), corpus, CPU)
    assert history["softmax"] == {"sampled_words": 10, "sampled_steps": 693}
    totals = measure(model, model.pieces(corpus.splits["valid"]), 1, 0)
    assert best_perplexity(False) < totals.perplexity(totals.log_likelihood) < 1.04 * whole
    assert whole < 1.2 * best_perplexity(False)
    assert model.decoder.output.proposal is None and not model.decoder.embedding.sparse


def test_sampling_is_for_large_vocabularies_on_a_cpu():
    run = synthetic.run("lm", sampled_words=1500)
    asked = [(36_000, "cpu"), (2000, "cpu"), (36_000, "cuda")]
    assert [run.words_to_sample(*case) for case in asked] == [1500, 0, 0]


@pytest.mark.parametrize("size", [0.1, 1000])
def test_the_optimiser_is_adam_on_clipped_gradients(size):
    ours = [torch.randn(4, 3, requires_grad=True), torch.randn(5, requires_grad=True)]
    theirs = [weight.detach().clone().requires_grad_() for weight in ours]
    optimiser, adam = Optimiser(ours, []), torch.optim.Adam(theirs, 0.01, (BETA1, BETA2))
    for step in range(1, 6):
        for own, other in zip(ours, theirs, strict=True):
            own.grad = size * step * torch.randn_like(own)
            other.grad = own.grad.clone()
        optimiser.step(torch.tensor(0.01))
        torch.nn.utils.clip_grad_norm_(theirs, MAX_GRADIENT_NORM)
        adam.step()
    torch.testing.assert_close(ours, theirs)


def test_a_row_ends_where_adam_without_momentum_would_take_it():
    """Adam goes through all rows in every step. Row 0 is touched often, row 1 seldom and row 2 never."""
    table, plain = (torch.zeros(3, 4, requires_grad=True) for _ in range(2))
    other = torch.zeros(1, requires_grad=True)
    optimiser = Optimiser([other, table], [table])
    adam = torch.optim.Adam([plain], 0.01, (0.0, ROW_BETA2))
    for step in range(1, 500):
        gradient = torch.zeros(3, 4)  # of one size in a row, so that its weights share a second moment
        gradient[[0, 1] if step % 150 == 0 else [0]] = (1 + torch.rand(1)) * torch.tensor([1, -1, 1, 1])
        table.grad = gradient.clone() if step == 300 else gradient.to_sparse(1)
        plain.grad, other.grad = gradient, torch.zeros(1)
        optimiser.step(torch.tensor(0.01))
        adam.step()
    torch.testing.assert_close(table, plain, rtol=1e-3, atol=0)


def test_a_rows_step_keeps_the_direction_of_its_gradient():
    table = torch.zeros(1, 4)
    RowAdam(table, 2).step(
        torch.tensor([0]), torch.tensor([[3.0, -4, 0, 0]]), torch.tensor(0.05), torch.tensor(1.0)
    )
    assert table[0].tolist() == pytest.approx([-0.12, 0.16, 0, 0], rel=1e-4)  # the root mean square is 2.5
