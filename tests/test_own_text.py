"""Users' files, as people, Windows and spreadsheets save them."""

import bz2
import csv
import gzip
import io
import json
import random
import zipfile

import pandas as pd
import pytest
from nltk.tokenize import PunktSentenceTokenizer

from tests import synthetic
from tgvae import lines as decoding
from tgvae.config.corpus import Reading, Vocabulary
from tgvae.corpus.encode import gather
from tgvae.corpus.own import documents
from tgvae.corpus.own.documents import Source
from tgvae.corpus.tokeniser import Tokeniser, by_nltk, normalise
from tgvae.corpus.vocabulary import restrict
from tgvae.errors import UserError

TEXTS = [
    '"Café," she said; then she left.',
    "Prices rose by 3,5 % in Köln | Bonn.",
    "A third, plain and last text.",
]
TITLES = ["She leaves", "Prices rise", "The end"]
FRAME = pd.DataFrame({"id": [1, 2, 3], "title": TITLES, "text": TEXTS})
CSV = FRAME.to_csv(index=False)


def read(path, **reading):
    return [(document.text.strip(), *document.summaries) for document in Source(path, Reading(**reading))]


def saved(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name if len(files) == 1 else folder


TABLES = {
    "clean.csv": CSV,
    "semicolons.csv": FRAME.to_csv(index=False, sep=";"),
    "hint.csv": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "bars.csv": FRAME.to_csv(index=False, sep="|"),
    "WINDOWS.CSV": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old-mac.csv": CSV.replace("\n", "\r"),
    "titled.csv": "My articles,,\nExported in May\n,,\n" + CSV + ",,\n\n",
    "capitals.csv": CSV.replace("title,text", " Title , TEXT"),
    "index.csv": FRAME.to_csv(),
    "body.csv": CSV.replace(",text", ",body"),
    "quoted.tsv": FRAME.to_csv(index=False, sep="\t"),
    "unquoted.tsv": FRAME.to_csv(index=False, sep="\t", quoting=csv.QUOTE_NONE, quotechar="~"),
    "unicode-text.txt": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "rows.jsonl": FRAME.rename(columns=str.title).to_json(orient="records", lines=True) + "\n",
    "array.json": FRAME.to_json(orient="records", indent=1),
    "table.parquet": FRAME.to_parquet(),
    "table.parquet.gz": gzip.compress(FRAME.to_parquet()),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.jsonl.bz2": bz2.compress(FRAME.to_json(orient="records", lines=True).encode()),
}


@pytest.mark.parametrize("name", TABLES)
def test_every_form_of_a_table_gives_the_same_documents(name, tmp_path):
    assert read(saved(tmp_path, {name: TABLES[name]})) == list(zip(TEXTS, TITLES, strict=True))


@pytest.mark.parametrize("seed", range(30))
def test_what_a_csv_writer_wrote_is_read_back(seed, tmp_path):
    draw, file = random.Random(seed), io.StringIO()
    texts = [
        "a" + "".join(draw.choices(['"', ",", ";", "\n", "|", "\t", " b", "é"], k=9)) + "z" for _ in range(9)
    ]
    others = draw.randint(0, 2)
    rows = [["Text", *"xy"[:others]], *([text, *"12"[:others]] for text in texts)]
    csv.writer(file, delimiter=draw.choice(",;\t")).writerows(rows)
    assert read(saved(tmp_path, {"a.csv": file.getvalue()})) == [(text,) for text in texts]


def test_plain_text_in_a_file_a_folder_and_archives(tmp_path):
    files = {f"texts/{number}.TXT": text for number, text in enumerate(TEXTS)}
    files |= {
        "texts/README.md": "About",
        "texts/.DS_Store": b"\0",
        "texts/cover.jpg": b"\0",
        "texts/index.csv": CSV,
    }
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, content in (files | {"__MACOSX/texts/._0.TXT": b"\0"}).items():
            archive.writestr(name, content)
    synthetic.write_tar(
        tmp_path / "a.tgz", dict(zip(["../../up.txt", "/root.txt", "in.txt"], TEXTS, strict=True))
    )
    saved(tmp_path, files | {"lines.txt": "\r\n\r\n".join(TEXTS).encode("utf-16")})
    before = sorted(tmp_path.parent.rglob("*"))
    for name in ("texts", "a.zip", "a.tgz", "lines.txt"):
        assert read(tmp_path / name) == [(text,) for text in TEXTS]
    assert sorted(tmp_path.parent.rglob("*")) == before


def test_an_encoding_is_for_those_files_of_a_folder_that_need_it(tmp_path):
    saved(tmp_path, {"a.txt": "£1", "b.txt": "£2".encode("cp1252")})
    assert read(tmp_path, encoding="cp1252") == [("£1",), ("£2",)]


def test_columns_without_names_are_numbered(tmp_path):
    path = saved(tmp_path, {"a.csv": FRAME.assign(title=TEXTS[::-1]).to_csv(index=False, header=False)})
    with pytest.raises(UserError, match=r"(?s)Which column.*--text.*  2: 'A third.*  3: '\"Café"):
        read(path)
    assert read(path, text=3) == [(text,) for text in TEXTS]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "\n \n", "holds no text"),
        ("a.csv", "", "holds no text"),
        ("a.csv", "id,text\n1,\n", "no text in its column `text`"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0", "not UTF-8|binary"),
        ("a.txt", b"plain at first\0", "binary"),
        ("a.csv", CSV.encode("cp1252"), "not UTF-8.*--encoding cp1252"),
        ("a.csv", "id,text\n1,one\n2,two, three\n", "2 columns, but 3 in the row that starts '2'"),
        ("a.csv", 'id,text\n1,"one\n2,two\n', "missing quote"),
        ("a.csv", "text,Text\na b,c d\n", "two columns named `text`"),
        ("a.csv", "text,split\na b,train\nc d,later\n", "'later' under `split`"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "Line 2 .* not JSON"),
        ("a.parquet", FRAME.to_parquet()[:-9], "not a whole Parquet"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-9], "damaged"),
        ("a.txt.zst", "not packed", "damaged"),
        ("a.zip", "not packed", "damaged"),
        ("a.xlsx", "PK", r"Save the text as \.txt, \.csv"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(name, content, message, tmp_path):
    with pytest.raises(UserError, match=message) as error:
        read(saved(tmp_path, {name: content}))
    assert name in str(error.value)


def test_a_long_document_is_cut_at_sentences_and_one_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "PART", 40)
    path = saved(tmp_path, {"a.txt": "One two three. " * 9})
    assert read(path) == [("One two three. One two three.",)] * 4 + [("One two three.",)]
    monkeypatch.setattr(decoding, "LONGEST", 100)
    with pytest.raises(UserError, match="over 100 characters"):
        read(path)


def corpus_of(path, **reading):
    return gather(Reading(**reading), iter(Source(path, Reading(**reading))))


def sentences(corpus, split):
    return sorted(corpus.lexicon.spell(sentence) for sentence in corpus.splits[split].sentences())


@pytest.mark.parametrize("form", ["files", "folders", "column"])
def test_a_users_splits_are_kept_and_a_missing_one_comes_from_train(form, tmp_path):
    splits = {"Train": [f"t{number}" for number in range(10)], "test": ["x", "y"]}
    rows = [{"text": text, "split": name} for name, texts in splits.items() for text in texts]
    files = {
        "files": {f"{name}.txt": "\n".join(texts) for name, texts in splits.items()},
        "folders": {"{split}/{text}.txt".format(**row): row["text"] for row in rows},
        "column": {"all.jsonl": "\n".join(map(json.dumps, rows))},
    }
    corpus = corpus_of(saved(tmp_path, files[form]))
    assert sentences(corpus, "test") == ["x", "y"] and len(corpus.splits["valid"]) == 1
    assert sorted(sentences(corpus, "train") + sentences(corpus, "valid")) == splits["Train"]


@pytest.mark.parametrize(
    ("text", "reading", "expected"),
    [
        ("Привет, мир. Ça va? नमस्ते दुनिया", {}, ["привет , мир .", "ça va ?", "नमस्ते दुनिया"]),
        ("你好，世界。再见", {}, ["你 好 ， 世 界 。", "再 见"]),
        (
            "A line that is wrapped by an editor at some\nwidth &amp; so on.<br /><a href=x>Next</a>",
            {},
            ["a line that is wrapped by an editor at some width & so on .", "next"],
        ),
        ("Don't, a.\tb.", {"tokenised": True}, ["don't, a.", "b."]),
    ],
)
def test_text_keeps_its_letters(text, reading, expected, tmp_path):
    saved(tmp_path, {"train/a.txt": text, "dev/a.txt": "v", "test/a.txt": "t"})
    assert sentences(corpus_of(tmp_path, **reading), "train") == sorted(expected)


def test_a_users_stop_words_stay_out_of_the_topics(corpus, tmp_path):
    path = saved(tmp_path, {"stop.txt": "\ufeffFishA\r\nfishb, fishc\r\n"})
    lexicon = restrict(corpus, Vocabulary(topic_min_documents=1, stop_words=str(path))).lexicon
    assert {"fisha", "fishb", "fishc", "fishd"} & set(lexicon.spell(lexicon.topic_words).split()) == {"fishd"}


def test_the_tokeniser_equals_nltk_on_awkward_text():
    words = "a Word the Mr x cannot wanna n't 's 'tis U.S 3 é _ -- ... ''"
    bits = [*words.split(), *"'\".!?,:()-`$»\t\xa0"]
    tokeniser, draw = Tokeniser(synthetic.texts(5)), random.Random(0)
    punkt = PunktSentenceTokenizer(tokeniser.parameters)
    for text in (
        "".join(draw.choices([*bits, *[" ", ". "] * 3], k=draw.randint(1, 14))) for _ in range(3000)
    ):
        assert list(tokeniser(text)) == [by_nltk(s).lower() for s in punkt.tokenize(normalise(text))]
