"""tgvae.fit and tgvae.load, on raw text."""

import math
from collections import Counter

import pandas as pd
import pytest
import torch

import tgvae
from tests import synthetic
from tgvae.config.sampling import Drawing
from tgvae.corpus.tokeniser import Tokeniser
from tgvae.decoding.readable import readable
from tgvae.decoding.sampler import _draw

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
        ({"temperature": 0}, "`temperature` cannot be 0"),
        ({"top_p": 1.5}, "`top_p` cannot be 1.5"),
    ],
)
def test_a_bad_request_is_named(arguments, message, model):
    with pytest.raises(tgvae.UserError, match=message):
        model.generate(**arguments)


def test_top_p_keeps_the_fewest_words_that_reach_it():
    log_probs = torch.tensor([0.1, 0.5, 0.15, 0.25]).log().expand(8000, -1)
    drawn = _draw(log_probs, Drawing(top_p=0.7)).bincount(minlength=4) / 8000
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
        ([], {}, "has 0 documents"),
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
