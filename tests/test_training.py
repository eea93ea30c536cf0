import math
from collections import Counter

import pytest
import torch

from tests import synthetic
from tests.synthetic import best_perplexity
from tgvae.config.likelihood import Likelihood
from tgvae.config.sampling import Drawing
from tgvae.corpus.prepared import END, UNKNOWN, Corpus, Split
from tgvae.decoding.choosing import topic_weights
from tgvae.decoding.sampler import sample
from tgvae.errors import UserError
from tgvae.metrics.perplexity import perplexities
from tgvae.metrics.steering import steering
from tgvae.models.store import build
from tgvae.training.trainer import fit

CPU = torch.device("cpu")


def ppl(model, corpus):
    return perplexities(model, corpus.splits["valid"], Likelihood(samples=10, documents=None))[0].value


@pytest.fixture(scope="module")
def trained(corpus):
    def best_of(name, seeds, steps):
        runs = (synthetic.run(name, steps=steps, batch=32, seed=seed) for seed in seeds)
        return min((fit(run, corpus, CPU)[0] for run in runs), key=lambda model: ppl(model, corpus))

    # From a random start the paper's topic model merges two themes in about one seed of three.
    plans = {"lm": ([1], 1500), "tgvae": ([1, 2, 3], 600), "tgvae-plus": ([1], 400)}
    return {name: best_of(name, *plan) for name, plan in plans.items()}


def test_language_model_reaches_the_entropy_of_the_text(trained, corpus):
    assert ppl(trained["lm"], corpus) == pytest.approx(best_perplexity(topic_known=False), rel=0.06)


def test_topics_help_but_cannot_beat_the_entropy(trained, corpus):
    assert best_perplexity(topic_known=True) < ppl(trained["tgvae-plus"], corpus) < ppl(trained["lm"], corpus)


@pytest.mark.parametrize("name", ["tgvae", "tgvae-plus"])
def test_planted_topics_are_recovered_and_steer(name, trained):
    model = trained[name]
    assert sorted(map(sorted, model.topics())) == synthetic.THEMES
    samples = [[s.split() for s in sample(model, 100, topic_weights(model, [topic]))] for topic in range(3)]
    assert steering(model.topics(), samples)[0].value > 0.8


def test_a_mixture_draws_on_both_topics_and_not_the_third(trained):
    model = trained["tgvae-plus"]
    words = Counter(" ".join(sample(model, 300, topic_weights(model, [0, 2]))).split())
    first, second, third = (sum(words[word] for word in topic) for topic in model.topics())
    assert min(first, third) > 3 * second


def test_the_sampler_draws_from_the_models_distribution(corpus):
    model, code = synthetic.random_model("lm", corpus, noise=0.3), torch.zeros(1, 0)
    log_probs = model.decoder.output(model.decoder(torch.tensor([[END]]), code)[0], code)[0, 0].detach()
    log_probs[[END, UNKNOWN]] = -math.inf
    sentences = sample(model, 4000, drawing=Drawing(temperature=0.7, unknown_words=False))
    first = Counter(sentence.split()[0] for sentence in sentences)
    drawn = [first[word] / 4000 for word in corpus.lexicon.words]
    assert drawn == pytest.approx((log_probs / 0.7).softmax(0).tolist(), abs=0.025)
    assert "<unk>" not in " ".join(sentences)


def test_the_seed_decides_the_weights(corpus):
    a, b, other = (fit(synthetic.run("tgvae", seed=seed), corpus, CPU)[0].state_dict() for seed in (1, 1, 2))
    assert all(torch.equal(a[name], b[name]) for name in a)
    assert not torch.equal(a["decoder.output.weight"], other["decoder.output.weight"])


def test_early_stopping_keeps_the_best_model(corpus):
    little = Corpus(corpus.lexicon, corpus.splits | {"train": corpus.splits["train"].head(4)}, {})
    model, history = fit(synthetic.run("lm", steps=1000, validations=50), little, CPU)
    curve = [point["valid_ppl"] for point in history["curve"]]
    assert history["ended"] == "early stop"
    assert curve.index(min(curve)) == len(curve) - 4
    assert ppl(model, corpus) == pytest.approx(min(curve), rel=0.01)


def test_a_time_limit_ends_the_run_and_is_recorded(corpus):
    _, history = fit(synthetic.run("lm", steps=10**9, seconds=0.5), corpus, CPU)
    assert history["ended"] == "time limit"
    assert history["curve"][-1]["step"] == history["steps"]


def test_a_loss_that_is_not_finite_stops_training(corpus):
    with pytest.raises(UserError, match=r"diverged.*learning_rate"):
        fit(synthetic.run("tgvae", learning_rate=1e6), corpus, CPU)


def test_a_batch_larger_than_the_corpus_trains(corpus):
    little = Corpus(
        corpus.lexicon, corpus.splits | {"train": Split.of([corpus.splits["train"].tokens[1:2] * 0])}, {}
    )
    assert fit(synthetic.run("lm", steps=3), little, CPU)[1]["tokens"] == 3 * 16


@pytest.mark.parametrize(("architecture", "corpus"), synthetic.every_kind())
def test_a_step_never_reads_from_the_device(architecture, corpus, monkeypatch):
    """Meta tensors have no values. A step must run on them to be captured in a CUDA graph."""
    autocast = torch.autocast
    monkeypatch.setattr(torch, "autocast", lambda kind, **options: autocast("cpu", **options))
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda *kind: False)
    model = build(architecture, corpus.lexicon).to("meta")
    batch = model.pieces(corpus.splits["train"]).batch(torch.zeros(8, dtype=torch.long, device="meta"), 4)
    model.loss(batch, torch.ones((), device="meta")).backward()
    assert all(weight.grad is not None for weight in model.parameters() if weight.requires_grad)
