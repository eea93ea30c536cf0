"""Outside models, whose scores are known by hand."""

import math
from dataclasses import replace

import pandas as pd
import pytest

from tests import synthetic
from tests.project import ROOT
from tgvae.config.corpus import Vocabulary
from tgvae.config.validation import read_yaml
from tgvae.corpus.vocabulary import restrict
from tgvae.errors import UserError
from tgvae.external.export import items, write_export
from tgvae.external.files import source_files
from tgvae.external.scoring import scored_output
from tgvae.pipeline.resolving import check, merge, resolve


@pytest.fixture
def scored(tmp_path):
    def score(corpus, kind, text):
        row, sizes = {"rows": [{"model": "lm"}, {"model": "x"}]}, {"sampling": {"sentences": 2}}
        study = (
            {"summaries": {"rows": [{"model": "x"}]}} if kind == "summaries" else row | {"settings": sizes}
        )
        overlay = {"external": {"x": {kind: "given.csv"}}, "studies": {"quick": study}}
        (plan,) = resolve(check(merge(read_yaml(ROOT / "config.yaml"), overlay)), "quick").externals.values()
        (tmp_path / "given.csv").write_text(
            text if isinstance(text, str) else text.to_csv(index=False, sep=";")
        )
        scores = scored_output(plan.scoring, corpus, [tmp_path / "given.csv"])["scores"]
        return {(s["metric"], s["split"]): s["value"] for s in scores}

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
        (lambda frame: pd.concat([frame, frame[:1]]), r"test-0-0-\w+ twice"),
        (lambda frame: frame.replace(frame.id[0], "test-0-99"), "No held-out item has the id test-0-99"),
        (lambda frame: frame.assign(tokens=frame.tokens - 1), "tokens with its end, but the model counts"),
        (lambda frame: frame.assign(log_prob=-frame.log_prob), "not a loss"),
        (lambda frame: frame.assign(log_prob=-math.inf), "must give it a finite one"),
        (lambda frame: frame.assign(log_prob=math.nan), "has no log_prob"),
        (lambda frame: frame.assign(log_prob="-1,5"), "a point for decimals"),
        (lambda frame: frame.drop(columns="tokens"), "needs id, tokens and log_prob"),
    ],
)
def test_output_that_does_not_fit_the_corpus_is_refused(change, message, corpus, uniform, scored):
    with pytest.raises(UserError, match=message):
        scored(corpus, "log_probs", change(uniform))


def test_the_export_has_each_sentence_with_its_rare_words(corpus, tmp_path):
    restricted = restrict(corpus, Vocabulary(max_words=10, topic_min_documents=1))
    write_export(restricted, corpus, tmp_path / "a.jsonl")
    test = pd.read_json(tmp_path / "a.jsonl", lines=True).query("split == 'test'")
    assert " ".join(test.raw) == " ".join(synthetic.texts(20, seed=2))
    assert "<unk>" in " ".join(test.text)


def test_output_for_other_tokens_is_refused(corpus, uniform, scored):
    words = [*corpus.lexicon.words[:-1], "other"]
    with pytest.raises(UserError, match=r"for other tokens\. Export the corpus again"):
        scored(replace(corpus, lexicon=replace(corpus.lexicon, words=words)), "log_probs", uniform)


def test_an_outside_models_code_is_its_module_and_its_own_helpers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "mine.py": "import numpy\nfrom tools import counting",
        "tools/__init__.py": "",
        "tools/counting.py": "def count():\n    from . import deep",
        "tools/deep.py": "",
    }
    (tmp_path / "tools").mkdir()
    for name, code in (files | {"unused.py": ""}).items():
        (tmp_path / name).write_text(code)
    assert set(source_files("mine")) == {tmp_path / name for name in files}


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
