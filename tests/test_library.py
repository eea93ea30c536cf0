"""tgvae.fit and tgvae.load, on raw text."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
import torch

import tgvae
from tests import synthetic
from tgvae.config.sampling import Drawing
from tgvae.corpus.tokeniser import Tokeniser
from tgvae.decoding.readable import readable
from tgvae.decoding.sampler import draw
from tgvae.metrics.spelling import Spelling

SMALL = {"network": {"embedding": 16, "hidden": 16}, "training": {"steps": 150, "validations": 1}}
BRIEF = SMALL | {"training": {"steps": 3, "validations": 1}}


@pytest.fixture(scope="module")
def model():
    return tgvae.fit(synthetic.texts(200), topics=3, **SMALL)


def theme_shares(sentences):
    counts = Counter(word[:4] for sentence in sentences for word in sentence.split())
    return [
        counts[stem] / (counts["fish"] + counts["rock"] + counts["tree"]) for stem in ("fish", "rock", "tree")
    ]


def test_fit_finds_the_planted_topics_and_infers_them_in_new_text(model):
    stems = [{word[:4] for word in topic} for topic in model.topics()]
    assert sorted(map(sorted, stems)) == [["fish"], ["rock"], ["tree"]]
    shares = model.infer_topics(["The Fisha of fishb, and fishc; a rocka!", "", "Unknown words"])
    assert [shares[0, stems.index({stem})] for stem in ("fish", "rock")] == pytest.approx(
        [0.75, 0.25], abs=0.02
    )
    assert shares[1:] == pytest.approx(1 / 3)


def test_topics_are_chosen_by_number_word_or_weights(model):
    fish = [topic[0][:4] for topic in model.topics()].index("fish")
    by_word = model.generate(50, "FishB", seed=1)
    for topic in (fish, [fish], {"fisha": 2}, [float(number == fish) for number in range(3)]):
        assert model.generate(50, topic, seed=1) == by_word
    assert theme_shares(by_word)[0] > 0.8 and by_word != model.generate(50, fish, seed=2)
    fish, rock, tree = theme_shares(model.generate(300, {"rocka": 3, "treea": 1}, seed=1))
    assert rock > tree > fish


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"topic": 3}, "topics 0 to 2"),
        ({"topic": "fishh!"}, "Did you mean fishh"),
        ({"topic": [0.5, 0.5]}, "each of the 3 topics"),
        ({"topic": {0: -1, 1: 2}}, "not negative"),
        ({"topic": {0: math.nan}}, "finite"),
        ({"temperature": 0}, "`temperature` 0"),
        ({"top_p": 1.5}, "`top_p` 1.5"),
        ({"topic": [0, 1, 0]}, "numbers, or a weight for each"),
        ({"topic": np.array([0, 1, 0])}, "numbers, or a weight for each"),
        ({"topic": {0: "much"}}, "must be a number"),
        ({"n": 2.5}, "`n` 2.5"),
        ({"seed": 2**70}, "`seed`"),
        ({"sed": 1}, "`sed`"),
    ],
)
def test_a_bad_request_is_named(arguments, message, model):
    with pytest.raises(tgvae.UserError, match=message):
        model.generate(**arguments)


def test_top_p_keeps_the_fewest_words_that_reach_it():
    log_probs = torch.tensor([0.1, 0.5, 0.15, 0.25]).log().expand(8000, -1)
    drawn = draw(log_probs, Drawing(top_p=0.7)).bincount(minlength=4) / 8000
    assert drawn.tolist() == pytest.approx([0, 2 / 3, 0, 1 / 3], abs=0.02)


@pytest.mark.parametrize(
    "sentence",
    [
        "“I can't, and I won't,” he said (twice).",
        "It's $5, or 20% of the boys' pay!",
        "We cannot: it's gonna rain?",
    ],
)
def test_a_sentence_comes_back_from_its_tokens(sentence):
    assert readable(" ".join(Tokeniser()(sentence)).split()) == sentence


def test_a_saved_model_gives_the_same_perplexity_wherever_it_lies(model, tmp_path):
    model.save(tmp_path / "here")
    loaded, texts = tgvae.load((tmp_path / "here").rename(tmp_path / "there")), synthetic.texts(20, seed=5)
    assert loaded.perplexity(pd.Series([*texts, None], dtype="string")) == model.perplexity(texts)
    assert synthetic.best_perplexity(topic_known=True) < model.perplexity(texts) < 6
    assert model.perplexity("Fisha the. of") > 20


def test_words_that_the_model_lacks_pay_their_spelling(caplog):
    texts = [f"{text} Rare{n}a rare{n}b rare{n}c." for n, text in enumerate(synthetic.texts(200))]
    model = tgvae.fit(texts, model="lm", **SMALL)
    real = model.perplexity(synthetic.texts(20, seed=5))
    gibberish = model.perplexity("Xqz vvk qqp.")
    assert gibberish.as_in_tables < real < 1000 < gibberish  # <unk> alone is cheaper than real words
    assert (real.unknown_share, real.as_in_tables, gibberish.unknown_share) == (0, real, 0.75)
    assert "lacks 75.0% of the tokens" in caplog.text


def test_spelling_by_hand_and_its_sum():
    spelling = Spelling(["ab"])
    unigram = (1 + 4 / 256) / (3 + 4)  # a, b and the stop were each seen once
    trigram = (1 + 4 * (1 + 4 * unigram) / 5) / 5
    assert spelling.log_prob(["ab"]) == pytest.approx(3 * math.log(trigram))
    for context in map(bytes, product(b" az", repeat=2)):
        assert sum(spelling.probability(context + bytes([last])) for last in range(256)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.topics(-1), "`words` -1"),
        (lambda model: model.infer_topics({"a": "text"}), "a list of strings"),
        (lambda model: model.perplexity([1, 2]), "must be a string"),
        (lambda model: model.perplexity("a", 0), "`samples` 0"),
        (lambda model: model.save(__file__), "Cannot save"),
        (lambda model: tgvae.load(None), "`path` None"),
        (lambda model: tgvae.load(), "`path`. Missing"),
    ],
)
def test_a_bad_argument_is_named(call, message, model):
    with pytest.raises(tgvae.UserError, match=message):
        call(model)


def test_a_tilde_is_the_home_folder(model, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    model.save("~/m")
    assert tgvae.load(tmp_path / "m").topics(np.int64(3)) == model.topics(3)


def test_a_path_or_lists_of_tokens_stand_for_texts(model, tmp_path):
    texts = synthetic.texts(5, seed=5)
    pd.DataFrame({"text": [*texts, None]}).to_csv(tmp_path / "a.csv", index=False)
    expected = model.infer_topics([*texts, ""])
    assert model.infer_topics(tmp_path / "a.csv") == pytest.approx(expected)
    assert model.infer_topics([*map(str.split, texts), np.nan]) == pytest.approx(expected)


def test_fit_reads_a_path_takes_flows_and_says_what_it_left_out(tmp_path, caplog):
    pd.DataFrame({"body": [*synthetic.texts(50), None]}).to_csv(tmp_path / "a.csv")
    model = tgvae.fit(tmp_path / "a.csv", model="tgvae", flows=5, **BRIEF)
    assert model.model.architecture.flows == 5
    assert "Read 50 documents from 1 file, a document a row, text from `body`." in caplog.messages
    assert "Left out as empty: 1 documents." in caplog.messages


def test_fit_trains_a_summariser():
    texts = synthetic.texts(200)
    model = tgvae.fit(texts, [text.split()[1] for text in texts], model="seq2seq", **SMALL)
    assert model.summarize(["The rockb of rockc. More.", ""]) == ["Rockb", ""] and model.summarize([]) == []


def test_two_word_documents_and_a_last_batch_of_one():
    texts = [f"{a} {b}" for a in synthetic.THEMES[0][:9] for b in synthetic.THEMES[1][:9]]
    model = tgvae.fit(texts, **BRIEF)
    assert math.isfinite(model.perplexity(texts[0])) and len(model.generate(501)) == 501


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([], {}, "no text"),
        (None, {}, "a list of strings"),
        ("articles.csv", {}, "pathlib.Path"),
        (synthetic.texts(50), {"topics": 0}, "`topics` 0"),
        (synthetic.texts(50), {"model": "lm", "flows": 5}, "has no `flows`"),
        (synthetic.texts(50), {"training": 5}, "`training` 5"),
        (synthetic.texts(50), {"summaries": [text[:9] for text in synthetic.texts(50)]}, "not fit for use"),
        (
            [" ".join(["the", "of", "and"][int(bit)] for bit in f"{n:b}") for n in range(99)],
            {},
            "all are stop words",
        ),
        (["The same text."] * 99, {}, "split would be empty"),
        (synthetic.texts(50), {"topics": 99}, "99 topics cannot be made of"),
        (synthetic.texts(50), {"trainig": {}}, "Did you mean `training`"),
        (synthetic.texts(50), {"summaries": ["One"]}, "50 texts and 1 summaries"),
        (pd.DataFrame({"text": ["a"]}), {}, "one column"),
        ([b"bytes"], {}, "must be a string"),
    ],
)
def test_what_cannot_be_trained_on_is_named(texts, options, message):
    with pytest.raises(tgvae.UserError, match=message):
        tgvae.fit(texts, **BRIEF | options)
