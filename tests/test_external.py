"""Outside models, whose scores are known by hand."""

import math

import pandas as pd
import pytest

from tests import synthetic
from tests.project import ROOT
from tgvae.config.study import check, merge, resolve
from tgvae.config.validation import read_yaml
from tgvae.errors import UserError
from tgvae.external.export import items
from tgvae.external.scoring import external
from tgvae.files import read_json


@pytest.fixture
def scored(tmp_path):
    def score(corpus, kind, text):
        row, sizes = {"rows": [{"model": "lm"}, {"model": "x"}]}, {"sampling": {"sentences": 2}}
        study = (
            {"summaries": {"rows": [{"model": "x"}]}} if kind == "summaries" else row | {"settings": sizes}
        )
        overlay = {"external": {"x": {kind: "given.csv"}}, "studies": {"quick": study}}
        (plan,) = resolve(check(merge(read_yaml(ROOT / "config.yaml"), overlay)), "quick").externals.values()
        corpus.save(tmp_path / "corpus.npz")
        (tmp_path / "given.csv").write_text(
            text if isinstance(text, str) else text.to_csv(index=False, sep=";")
        )
        files = {"corpus": "corpus.npz", "given": ["given.csv"], "scores": "scores.json"}
        external(plan.outside, tmp_path, "lineage/external/x.json", **files)
        return {(s["metric"], s["split"]): s["value"] for s in read_json(tmp_path / "scores.json")["scores"]}

    return score


@pytest.fixture
def uniform(corpus):
    """Every token has the probability 1/7."""
    frame = pd.DataFrame(items(corpus, "test"))[["id", "tokens"]]
    return frame.assign(log_prob=-math.log(7) * frame.tokens)


def test_log_probabilities_give_the_perplexity_over_our_own_tokens(corpus, uniform, scored):
    assert uniform.tokens.sum() == len(corpus.splits["test"].tokens) - 1
    assert scored(corpus, "log_probs", uniform[::-1]) == {("ppl", "test"): pytest.approx(7)}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame[1:], "lacks 1 of the ids that are scored, such as test-0-0"),
        (lambda frame: pd.concat([frame, frame[:1]]), "test-0-0 twice"),
        (lambda frame: frame.replace("test-0-0", "test-0-99"), "No held-out item has the id test-0-99"),
        (lambda frame: frame.assign(tokens=frame.tokens - 1), "tokens with its end, but the model counts"),
        (lambda frame: frame.assign(log_prob=-frame.log_prob), "not a loss"),
        (lambda frame: frame.assign(log_prob="-1,5"), "a point for decimals"),
        (lambda frame: frame.drop(columns="tokens"), "needs id, tokens and log_prob"),
    ],
)
def test_output_that_does_not_fit_the_corpus_is_refused(change, message, corpus, uniform, scored):
    with pytest.raises(UserError, match=message):
        scored(corpus, "log_probs", change(uniform))


def test_samples_and_summaries(corpus, scored):
    real = [item["text"].upper() for item in items(corpus, "test") if item["tokens"] > 6]
    assert scored(corpus, "samples", "\n".join(real))["test_bleu5", "test"] == 1
    with pytest.raises(UserError, match="has 1 samples and needs 2"):
        scored(corpus, "samples", real[0])
    frame = pd.DataFrame(items(pairs := synthetic.pairs(), "test"))
    first_words = frame.assign(summary=[references[0].split()[0] for references in frame.references])
    assert scored(pairs, "summaries", first_words[["id", "summary"]])["rouge1", "test"] == pytest.approx(
        200 / 3
    )
