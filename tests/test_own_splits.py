"""A user's splits are kept, and held-out text is held out."""

import json
import random

import pandas as pd
import pytest

from tests.test_own_text import saved
from tgvae.config.corpus import Reading
from tgvae.corpus.encode import gather
from tgvae.corpus.own import account
from tgvae.corpus.own.documents import Source
from tgvae.errors import UserError

TRAIN = [f"t {number}" for number in range(30)]
TEST = ["x x", "y y"]
FRAME = pd.DataFrame({"text": TRAIN + TEST, "split": ["Train"] * 30 + ["test"] * 2})


def corpus_of(path, **reading):
    return gather(Reading(**reading), iter(Source(path, Reading(**reading))))


def texts(corpus, split):
    return sorted(map(corpus.lexicon.spell, corpus.splits[split].documents()))


def files(train, test, form="\n".join):
    return {train: form(TRAIN), test: form(TEST)}


def folders(train, test):
    return {name.format(text): text for name, part in ((train, TRAIN), (test, TEST)) for text in part}


def parquet(part):
    return pd.DataFrame({"text": part}).to_parquet()


FORMS = {
    "files": files("Train.txt", "test.txt"),
    "prefixes": files("ptb.train.txt", "ptb.test.txt") | {"vocab.txt": "\n".join(TRAIN)},
    "suffixes": files("news.train", "news.test"),
    "capitals": files("myTrainSet.txt", "myTestSet.txt"),
    "shards": files("data/train-00000-of-00001.parquet", "data/test-00000-of-00001.parquet", parquet),
    "folders": folders("train/{}.txt", "test/{}.txt") | {"notes.txt": "a"},
    "folders below classes": folders("pos/training/{}.txt", "neg/holdout_set/{}.txt"),
    "a folder that names both": folders("train_test/a-train/{}.txt", "train_test/a-test/{}.txt"),
    "names of documents": folders("train_{}.txt", "test_{}.txt"),
    "a column": {"a.jsonl": FRAME.to_json(orient="records", lines=True)},
    "a column of another name": {"a.csv": FRAME.rename(columns={"split": "use"}).to_csv()},
    "a column without a name": {"corpus.tsv": FRAME.assign(n=1).to_csv(sep="\t", header=False, index=False)},
    "a column with a gap": {"a.csv": FRAME.to_csv().replace("Train", "", 1)},
    "a column that marks only test": {"a.csv": FRAME.to_csv().replace("Train", "")},
    "keys": {"a.json": json.dumps({"train": TRAIN, "test": TEST})},
}


@pytest.mark.parametrize("form", FORMS)
def test_a_users_splits_are_kept_and_a_missing_one_comes_from_train(form, tmp_path):
    corpus = corpus_of(saved(tmp_path, FORMS[form]))
    assert texts(corpus, "test") == TEST
    assert len(corpus.splits["valid"]) == 3
    assert sorted(texts(corpus, "train") + texts(corpus, "valid")) == sorted(TRAIN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (files("corpus.txt", "test.txt"), "test.txt speaks of a split, but not corpus.txt"),
        (files("dev.txt", "test.txt"), "none is for training"),
        (folders("articles/{}.txt", "test/{}.txt"), "speaks of a split, but not articles/"),
        ({"a.csv": FRAME.assign(split=1).to_csv()}, "'1' under `split`"),
        ({"a.csv": FRAME[["text"]].assign(is_test=False).to_csv()}, "mark splits under `is_test`"),
        ({"a.csv": FRAME.assign(other=FRAME.split).to_csv()}, "`split` and `other`"),
    ],
)
def test_a_sign_of_splits_that_cannot_be_followed_is_named_with_a_way_out(content, message, tmp_path):
    path = saved(tmp_path, content)
    with pytest.raises(UserError, match=f"{message}.*--no-splits"):
        corpus_of(path)
    assert {document.pool for document in Source(path, Reading(no_splits=True))} == {"any"}


def test_a_document_about_a_train_is_no_split(tmp_path):
    saved(tmp_path, folders("{}.txt", "train-crash {}.txt") | {"test-match.txt": "a", "contest/a.txt": "b"})
    assert [document.pool for document in Source(tmp_path, Reading())] == ["any"] * 34


def book(name, sentences):
    return " ".join(f"Book {name} line n{number}." for number in range(sentences))


def books_in(corpus, split):
    return {text.split()[1] for text in texts(corpus, split)}


def test_the_parts_of_a_long_document_stay_in_one_split(tmp_path, monkeypatch):
    monkeypatch.setattr(account, "PART", 200)
    corpus = corpus_of(saved(tmp_path, {f"{n}.txt": book(f"b{n}", 30 + n) for n in range(10)}))
    train, valid, test = (books_in(corpus, split) for split in corpus.splits)
    assert (len(train), len(valid), len(test), len(train | valid | test)) == (8, 1, 1, 10)


def test_a_single_book_is_split_at_one_point_and_that_is_said(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(account, "PART", 200)
    corpus = corpus_of(saved(tmp_path, {"a.txt": book("a", 300)}))
    train, valid, test = (
        [int(word[1:]) for word in " ".join(texts(corpus, split)).split() if word[1:].isdigit()]
        for split in corpus.splits
    )
    assert max(valid + test) < min(train)
    assert "Partly trained on and partly held out" in caplog.text


def test_rows_of_one_document_stay_in_one_split(tmp_path):
    rows = [{"doc_id": n % 20, "text": f"Book b{n % 20} row n{n}"} for n in range(100)]
    corpus = corpus_of(saved(tmp_path, {"a.json": json.dumps(rows)}))
    assert [len(books_in(corpus, split)) for split in corpus.splits] == [16, 2, 2]


def test_near_repeats_leave_a_users_held_out_text_and_are_counted(tmp_path, caplog):
    draw = random.Random(0)
    stories = [" ".join(f"w{draw.randrange(999)}" for _ in range(40)) for _ in range(12)]
    content = {
        "train.txt": stories[:10],
        "dev.txt": stories[10:11],
        "test.txt": [stories[11], f"{stories[0]} more"],
    }
    corpus = corpus_of(saved(tmp_path, {name: "\n".join(lines) for name, lines in content.items()}))
    assert texts(corpus, "test") == [stories[11]]
    assert "as repeats or nearly so: 1 documents" in caplog.text
