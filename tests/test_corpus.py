import gzip
import hashlib
import os
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import numpy as np
import pytest

from tests import synthetic
from tests.project import ROOT, job
from tgvae.config.corpus import Source, Tokenising, Vocabulary
from tgvae.corpus import encode
from tgvae.corpus.download import download
from tgvae.corpus.prepared import END, UNKNOWN, Corpus, Lexicon, Split, fingerprint
from tgvae.corpus.readers import news
from tgvae.corpus.repeats import without_near_repeats
from tgvae.corpus.tokeniser import Tokeniser
from tgvae.corpus.vocabulary import restrict
from tgvae.errors import UserError
from tgvae.pipeline.running import run


def tokenised(folder, layout, names=("source",), **settings):
    settings = Tokenising(layout=layout, official_sha256="0" * 64, **settings)
    encode.tokenised(settings, [folder / name for name in names]).save(folder / "tokens.npz")
    return Corpus.load(folder / "tokens.npz")


def spelt(corpus):
    return {
        name: [corpus.lexicon.spell(d) for d in split.documents()] for name, split in corpus.splits.items()
    }


def test_tokeniser():
    text = "Mr. Smith didn’t go to the U.S. embassy. “Why?” she asked.\nÉcole café"
    assert list(Tokeniser(["Plain text."])(text)) == [
        "mr. smith did n't go to the u.s. embassy .",
        "“ why ? ”",
        "she asked .",
        "école café",
    ]


def test_imdb_layout_drops_held_out_repeats(tmp_path):
    members = {"aclImdb/train/pos/0_9.txt": "Good film<br /><br />Truly", "aclImdb/train/unsup/1_0.txt": "Hm"}
    members |= {"aclImdb/train/urls_pos.txt": "no review", "aclImdb/train/neg/2_1.txt": " "}
    reviews = ["GOOD  film truly", "a", "a", "b", "c", "d", "e"]
    members |= {f"aclImdb/test/neg/{index}_1.txt": text for index, text in enumerate(reviews)}
    synthetic.write_tar(tmp_path / "source", members)
    corpus = tokenised(tmp_path, "imdb")
    splits = spelt(corpus)
    assert sorted(splits["train"]) == ["good film truly", "hm"]
    assert sorted(splits["valid"] + splits["test"]) == list("abcde")
    assert corpus.statistics()["train_sents"] == 3
    assert corpus.notes == {"empty_docs": 1, "repeated_docs": 2, "official_source": False, "pairs": False}


def test_splits_follow_the_seed_and_not_the_order_of_the_source(tmp_path):
    texts, found = synthetic.texts(40), []
    for order, seed in ((texts, 0), (texts[::-1], 0), (texts, 1)):
        synthetic.write_news(tmp_path / "source", order)
        found.append(spelt(tokenised(tmp_path, "news", seed=seed)))
    assert found[0] == found[1] != found[2]
    assert [len(split) for split in found[0].values()] == [32, 4, 4]


@pytest.mark.parametrize("layout", ["news", "imdb"])
def test_a_damaged_source_is_named_and_leaves_nothing(layout, tmp_path):
    synthetic.write_tar(tmp_path / "source", {"aclImdb/train/pos/0_9.txt": str(synthetic.texts(50))})
    (tmp_path / "source").write_bytes((tmp_path / "source").read_bytes()[:-400])
    with pytest.raises(UserError, match="source is damaged"):
        tokenised(tmp_path, layout)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size] == ["source"]


def test_download_checks_the_digest(tmp_path):
    (tmp_path / "remote").write_bytes(b"text")
    source = Source(
        file="x.zip", url=(tmp_path / "remote").as_uri(), sha256=hashlib.sha256(b"text").hexdigest()
    )
    download(source, tmp_path / "good")
    assert (tmp_path / "good").read_bytes() == b"text"
    (tmp_path / "remote").write_bytes(b"tex")
    with pytest.raises(UserError, match=r"x\.zip is corrupt.*TGVAE_DATA"):
        run(job("download", source, {}, {"source": "bad"}), tmp_path)
    assert not (tmp_path / "bad").exists()


def test_a_download_without_a_digest_that_is_cut_short_is_refused(tmp_path, monkeypatch):
    class CutShort(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", "200")
            self.end_headers()
            self.wfile.write(b"x" * 70)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), CutShort) as server:
        Thread(target=server.handle_request).start()
        with pytest.raises(UserError, match="only 70 out of 200 bytes"):
            download(Source(file="x", url=f"http://127.0.0.1:{server.server_port}/x"), tmp_path / "x")


@pytest.fixture
def small():
    words = ["</s>", "<unk>", "big", "the", "cat", "42", "dog", "rare", "test-only"]

    def split(*texts):
        return Split.of([np.int32([*map(words.index, text.split()), END]) for text in texts])

    train = split("big big big the cat 42 dog dog", "big big the cat 42 rare")
    held_out = split("test-only test-only cat rare")
    return Corpus(Lexicon(words, []), {"train": train, "valid": held_out, "test": held_out}, {})


def test_vocabularies_by_hand(small):
    corpus = restrict(small, Vocabulary(min_count=2, topic_min_documents=2, topic_drop_top=0.2))
    assert corpus.lexicon.words == ["</s>", "<unk>", "big", "42", "cat", "dog", "the"]
    assert corpus.lexicon.spell(corpus.lexicon.topic_words) == "cat"
    assert spelt(corpus)["test"] == ["<unk> <unk> cat <unk>"]


@pytest.mark.parametrize("key", ["min_count", "topic_min_documents"])
def test_an_empty_vocabulary_names_the_setting(key, small):
    settings = {"min_count": 1, "topic_min_documents": 1, "topic_drop_top": 0} | {key: 99}
    with pytest.raises(UserError, match=f"vocabulary is empty.*Lower the corpus's `vocabulary.{key}`"):
        restrict(small, Vocabulary(**settings))


def test_newsgroup_posts_keep_only_their_own_words(tmp_path):
    post = b"From: a@b\nSubject: Re: x\n\nAl writes:\n> quoted words\nThe caf\xe9 is\nopen today\n\n"
    post += b"M" + b"#9 X" * 15 + b"\n======\nTruly\n-- \nsignature"
    members = {"20news-bydate-train/sci.med/1": post}
    members |= {f"20news-bydate-test/sci.med/{n}": f"From: c\n\n{word}" for n, word in enumerate("ab")}
    synthetic.write_tar(tmp_path / "source", members)
    corpus = tokenised(tmp_path, "20ng")
    assert [corpus.lexicon.spell(s) for s in corpus.splits["train"].sentences()] == [
        "the café is open today",
        "truly",
    ]


@pytest.mark.parametrize("saved", ["{}\n", "\ufeff{}\t\r\n\r\n"])
def test_tokenised_text_is_not_tokenised_again(saved, tmp_path):
    for name, line in {"train": "don't <unk> a. b </s>\tU.S.", "val": "v", "test": "t"}.items():
        (tmp_path / f"{name}.txt").write_bytes(saved.format(line).encode())
    corpus = tokenised(tmp_path, "tdlm", ["train.txt", "val.txt", "test.txt"])
    assert [corpus.lexicon.spell(s) for s in corpus.splits["train"].sentences()] == [
        "don't <unk> a. b </s>",
        "u.s.",
    ]
    assert spelt(corpus)["valid"] == ["v"] and UNKNOWN in corpus.splits["train"].tokens


def paired(corpus, name):
    return sorted([" ".join(corpus.spell(s)) for s in pair] for pair in corpus.splits[name].pairs())


def all_pairs(corpus):
    return sorted(pair for name in corpus.splits for pair in paired(corpus, name))


def test_reuters_pairs_and_repeated_stories(tmp_path):
    story = "<REUTERS><TITLE>{}</TITLE><DATELINE>X</DATELINE><BODY>{}\n Reuter\n&#3;</BODY></REUTERS>\n"
    stories = [
        ("ACME &lt;ACM> BUYS A&amp;B", "&lt;Acme Corp> bought\neverything. Then more.\n    Next."),
        ("NET", "Shr 3 vs 4"),
    ]
    stories += [(f"TITLE {n}", f"Story {n % 6} is here.") for n in range(12)]
    synthetic.write_tar(tmp_path / "source", {"reut2-000.sgm": "".join(story.format(*s) for s in stories)})
    corpus = tokenised(tmp_path, "reuters", pairs=True, held_out=0.25)
    assert all_pairs(corpus)[0] == ["acme corp bought everything .", "acme buys a & b"]
    train, valid, test = ({source for source, _ in paired(corpus, name)} for name in corpus.splits)
    assert len(train) + len(valid) + len(test) == len(train | valid | test) == 7


def test_bbc_pairs_keep_their_rare_words(tmp_path):
    with zipfile.ZipFile(tmp_path / "source", "w") as archive:
        archive.writestr("bbc/README.TXT", "no story")
        for n in range(5):
            archive.writestr(
                f"bbc/tech/00{n}.txt", f"Head w{n}\n\nCats like w{n}. More.\n".encode() + b"\xa3"
            )
    whole = tokenised(tmp_path, "bbc", pairs=True, held_out=0.2)
    corpus = restrict(whole, Vocabulary(min_count=1, max_words=4, topic_min_documents=1, topic_drop_top=0))
    assert len(corpus.lexicon.words) == 6
    assert all_pairs(corpus) == [[f"cats like w{n} .", f"head w{n}"] for n in range(5)]


def test_gigaword_traps(tmp_path):
    texts = ["a <unk> ##", "t <unk>", "b", "v", "c UNK", "UNK t", "Some 25 men", *["Ref 25 Men"] * 4]
    names = [f"{index}.txt.gz" for index in range(len(texts))]
    for name, text in zip(names, texts, strict=True):
        (tmp_path / name).write_bytes(gzip.compress(f"{text}\n".encode()))
    corpus = tokenised(tmp_path, "gigaword", names, pairs=True)
    assert paired(corpus, "test") == [["c <unk>", "<unk> t"]]
    assert paired(corpus, "duc2004") == [["some ## men", *["ref 25 men"] * 4]]

    (tmp_path / names[1]).write_bytes(gzip.compress(b"one\ntwo\n"))
    with pytest.raises(UserError, match=r"0\.txt\.gz has 1 lines, but .*1\.txt\.gz has 2"):
        tokenised(tmp_path, "gigaword", names, pairs=True)


@pytest.mark.parametrize(
    ("mangled", "mended"),
    [
        ('I don"\ufffdt know', "I don't know"),
        ('"\ufffdIt is over,"?she said. Why?', '"It is over," she said. Why?'),
        ('the citizens"?right', "the citizens' right"),
        ("It cost ?5m, or \ufffd6m", "It cost £5m, or €6m"),
        ("Is it 5? Who knows?", "Is it 5? Who knows?"),
    ],
)
def test_mangled_news_is_mended(mangled, mended):
    assert news.mended(mangled) == mended


def test_a_sentence_of_many_articles_is_dropped_but_not_one_of_a_repeated_article():
    articles = [f"Mr. Li saw {count} cats. Learn more." for count in range(news.MANY_ARTICLES)]
    copies = ["It rained. It stopped."] * news.MANY_ARTICLES
    own_words = [f"Mr. Li saw {count} cats." for count in range(news.MANY_ARTICLES)]
    assert news.without_boilerplate(articles + copies) == own_words + copies


def test_near_repeats_leave_held_out_text():
    story, other, fresh = (list(range(start, start + 40)) for start in (100, 200, 300))
    documents = {
        "train": [story],
        "valid": [[*story[:15], END, *story[15:], 7, 8], other, [*story[:20], *fresh[:20]]],
        "test": [[9, *other[:35]], story[::-1], story[:3]],
    }
    whole = Split.of([np.int32([*words, END]) for split in documents.values() for words in split])
    members = {"train": np.arange(1), "valid": np.arange(1, 4), "test": np.arange(4, 7)}
    kept = without_near_repeats(whole, members, pairs=False)
    assert {name: each.tolist() for name, each in kept.items()} == {
        "train": [0],
        "valid": [2, 3],
        "test": [5, 6],
    }


def test_published_test_sets_are_kept_whole(tmp_path):
    splits = {"train.txt": "a b\nc", "valid.txt": "a b\nv", "test.txt": "t\nt\nc"}
    for name, lines in splits.items():
        (tmp_path / name).write_text(lines)
    assert sorted(spelt(tokenised(tmp_path, "tdlm", splits))["test"]) == ["c", "t", "t"]


def test_a_fingerprint_follows_ids_words_and_documents_and_not_the_file(corpus, tmp_path):
    corpus.save(tmp_path / "corpus.npz")
    assert (
        Corpus.load(tmp_path / "corpus.npz").statistics()["fingerprint"] == corpus.statistics()["fingerprint"]
    )

    lexicon, split = corpus.lexicon, corpus.splits["test"]
    other_ids = split.tokens.copy()
    other_ids[5] += 1
    cases = [
        (lexicon, split),
        (lexicon, Split(other_ids, split.bounds)),
        (lexicon, Split(split.tokens, np.delete(split.bounds, 1))),
        (lexicon, split.head(3)),
        (replace(lexicon, words=[*lexicon.words[:-1], "other"]), split),
        (replace(lexicon, topic_words=lexicon.topic_words[1:]), split),
    ]
    assert len({fingerprint(words, [text]) for words, text in cases}) == len(cases)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Python runs the script again in each worker")
def test_tokenising_in_parallel_does_not_run_a_users_script_again(tmp_path):
    script = """
from tgvae.config.corpus import Reading
from tgvae.corpus.encode import encode
from tgvae.corpus.sentences import Document
print(len(encode(Reading(tokenised=True), iter([Document("any", "a b")] * 3)).keys))
"""
    (tmp_path / "script.py").write_text(script)
    environment = os.environ | {"OMP_NUM_THREADS": "2", "PYTHONPATH": str(ROOT)}
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], env=environment) == b"3\n"


def test_an_installer_other_than_pip_brings_the_pip_that_fetches_a_wheel():
    assert "pip" in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
