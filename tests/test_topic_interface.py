"""What users ask of topics and of a latent code, on text whose topics are planted."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import tgvae
from tests import synthetic
from tests.test_cli import tgvae as command
from tests.test_library import SMALL, theme_shares

TEXTS = synthetic.texts(200)
THEMES = [text.split()[1][:4] for text in TEXTS]
DATES = [
    {"fish": "2024-01-31", "rock": "2024-02-01T10:00:00Z", "tree": "2024-02-29"}[theme] for theme in THEMES
]


@pytest.fixture(scope="module")
def topics():
    return tgvae.fit_topics([*TEXTS, None], "auto")


@pytest.fixture(scope="module")
def model():
    return tgvae.fit(TEXTS, topics=3, **SMALL)


def stems(model):
    return [topic[0][:4] for topic in model.topics()]


def test_held_out_text_chooses_the_planted_number_and_the_topics_are_those_of_fit(topics, model):
    assert sorted(stems(topics)) == ["fish", "rock", "tree"]
    assert topics.topics() == model.topics()


def test_the_table_has_each_topics_size_and_weighted_words(topics):
    table = topics.topic_table(words=20)
    shares = dict(zip(("fish", "rock", "tree"), theme_shares(TEXTS), strict=True))
    assert table["size"].tolist() == pytest.approx(
        [shares[stem] for stem in stems(topics)], abs=0.05
    )  # of a sample
    for weights, top in zip(table.words, topics.topics(20), strict=True):
        assert list(weights) == top and sum(weights.values()) == pytest.approx(1, abs=0.01)
        assert list(weights.values()) == sorted(weights.values(), reverse=True)


def test_each_document_has_its_topic_and_a_topic_its_typical_documents(topics):
    found = topics.document_topics()
    assert found.topic.tolist() == [*map(stems(topics).index, THEMES), -1]
    texts = ["The fisha.", "The fisha of rocka and rockb.", "The fisha of fishb and fishc.", "The end."]
    assert topics.typical_documents("fisha", 9, texts) == [texts[2], texts[0]]


def test_topics_by_class_and_by_month(topics):
    fish = topics.topic_table().name[stems(topics).index("fish")]
    assert topics.topics_by(THEMES, TEXTS)[fish].to_dict() == pytest.approx(
        {"fish": 1, "rock": 0, "tree": 0}, abs=0.01
    )
    by_month = topics.topics_by(DATES, TEXTS, period="M")[fish].rename(str)
    assert by_month.to_dict() == pytest.approx({"2024-01": 1, "2024-02": 0}, abs=0.01)
    widths = [bar.get_width() for bar in topics.plot_topics().axes[0].patches]
    assert widths == sorted(topics.topic_table()["size"])
    assert topics.plot_topics_by(DATES, TEXTS, "M").axes[0].images[0].get_array().shape == (3, 2)


def test_the_transformer_serves_in_a_pipeline():
    pipeline = clone(make_pipeline(tgvae.TopicTransformer(3), LogisticRegression()))
    assert pipeline.fit(TEXTS[:150], THEMES[:150]).score(TEXTS[150:], THEMES[150:]) == 1
    assert len(pipeline[0].get_feature_names_out()) == 3


def test_a_code_keeps_its_sentences_topic_and_a_prompt_is_continued(model):
    first, last = "The fisha of fishb and fishc.", "The treea of treeb and treec."
    codes = model.encode([first, last, f"{first} {last}"])
    assert model.encode(first)[0] == pytest.approx(codes[0], abs=1e-5)
    assert [theme_shares([text]).index(1) for text in model.decode(codes[:2])] == [0, 2]
    assert model.interpolate(first, last, 3)[::2] == model.decode(codes[:2])
    continued = model.generate(40, prompt="The Fisha of fishb", seed=1)
    assert all(text.startswith("The Fisha of fishb") for text in continued)
    assert sum(text[18:].startswith((".", " and ")) for text in continued) > 35  # all that can follow


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.topics_by(["a"], TEXTS), "200 texts and 1 groups"),
        (lambda model: model.topics_by(["01/02/2024"], TEXTS[:1], "M"), "Write dates as 2024-02-01"),
        (lambda model: model.decode(np.zeros(3)), "numbers, and these have 3"),
        (lambda model: model.decode("text"), "`codes`"),
        (lambda model: model.encode(["The fisha.", ""]), "needs a word"),
        (lambda model: model.generate(sentences=2), "one sentence at a time"),
        (lambda model: tgvae.fit(TEXTS, model="tgvae", topics="auto"), 'cannot be "auto"'),
    ],
)
def test_a_bad_request_is_named(call, message, model):
    with pytest.raises(tgvae.UserError, match=message):
        call(model)


def test_the_commands_give_what_python_gives(model, tmp_path):
    table, folder = tmp_path / "a.csv", tmp_path / "topics"
    pd.DataFrame({"date": DATES, "text": TEXTS}).to_csv(table)
    command("fit-topics", table, folder, "--topics", 3)
    assert "fisha" not in (folder / "model.json").read_text().replace('"fisha"', "")  # no text, only words
    shown = json.loads(command("topics", folder, "--json", "--plot", tmp_path / "a.png").stdout)
    assert shown["topics"] == model.topics() and shown["sizes"] == model.topic_table()["size"].tolist()
    assert command(
        "typical", folder, table, "--topic", "rocka"
    ).stdout.splitlines() == model.typical_documents("rocka")
    by_month = command("topics-by", folder, table, "--column", "date", "--period", "M", "--json").stdout
    assert json.loads(by_month) == model.topics_by(DATES, period="M").round(3).rename(str).to_dict("index")
    with pytest.raises(tgvae.UserError, match="Give it `texts`"):
        tgvae.load(folder).document_topics()
    assert "nothing but topics" in command("generate", folder).stderr

    model.save(folder)
    codes = command("encode", folder, input="The fisha.\nThe rocka.\n").stdout
    ends = command("decode", folder, input=codes).stdout
    assert ends == command("interpolate", folder, "The fisha.", "The rocka.", "--steps", 2).stdout
