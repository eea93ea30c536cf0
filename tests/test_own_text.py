"""Users' files, as people, Windows and spreadsheets save them."""

import bz2
import csv
import gzip
import io
import json
import os
import random
import textwrap
import zipfile

import numpy as np
import pandas as pd
import pytest

from tests import synthetic
from tgvae import lines as decoding
from tgvae.config.corpus import Reading
from tgvae.corpus.own import account
from tgvae.corpus.own.documents import Source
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
    "by-column.json": FRAME.to_json(),
    "by-row.json": FRAME.set_axis(list("abc")).to_json(orient="index", indent=1),
    "split.json": FRAME.to_json(orient="split"),
    "table.json": FRAME.to_json(orient="table"),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "wrapper.json": json.dumps({"status": "ok", "articles": FRAME.to_dict("records")}, indent=1),
    "nested.jsonl": "\n".join(json.dumps({"n": 1, "Doc": row}) for row in FRAME.to_dict("records")),
    "nested.parquet": pd.DataFrame({"doc": FRAME.to_dict("records")}).to_parquet(),
    "rows.txt": FRAME.to_json(orient="records", lines=True),
    "no-suffix": CSV,
    "abstracts.csv": CSV.replace(",text", ",summary"),
    "bytes.csv": FRAME.assign(text=[text.encode() for text in TEXTS]).to_csv(),
    "printed-lists.csv": FRAME.assign(text=[text.split() for text in TEXTS]).to_csv(),
    "printed-arrays.csv": FRAME.assign(text=[str(np.array(text.split())) for text in TEXTS]).to_csv(),
    "tokens.parquet": FRAME.assign(text=[text.split() for text in TEXTS]).to_parquet(),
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
        "texts/index.csv": "id\n1\n2\n3",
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
        ("a.txt", "\n \n", "no text"),
        ("a.csv", "", "no text"),
        ("a.csv", "id,text\n1,\n", "no text.*text from `text`"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0", "not UTF-8|binary"),
        ("a.txt", b"plain at first\0", "binary"),
        ("a.csv", CSV.encode("cp1252"), "not UTF-8.*--encoding cp1252"),
        ("a.csv", "id,text\n1,one\n2,two, three\n", "2 columns, but 3 in the row that starts '2'"),
        ("a.csv", 'id,text\n1,"one\n2,two\n', "missing quote"),
        ("a.csv", "text,Text\na b,c d\n", "two columns named `text`"),
        ("a.csv", "text,split\na b,train\nc d,later\n", "'later' under `split`"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "Line 2 .* not JSON"),
        ("a.parquet", FRAME.to_parquet()[:-9], "damaged.*Parquet"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-9], "damaged"),
        ("a.txt.zst", "not packed", "damaged"),
        ("a.zip", "not packed", "damaged"),
        ("a.jsonl", '{"text": "a b"}\n{"body": "A text under another key than the first"}', "under `body`"),
        ("a.csv", "text\n" + "NA\n" * 3 + "a b\n", "3 of the 4 documents .* are empty"),
        ("a.csv", "id,text\n1,{'body': 'a b'}\n", "holds nested data"),
        ("a.xml", "<a>b</a>", r"Save the text as \.txt"),
        ("a.xlsx", "PK", r"Save the text as \.txt, \.csv"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(name, content, message, tmp_path):
    with pytest.raises(UserError, match=message) as error:
        read(saved(tmp_path, {name: content}))
    assert name in str(error.value)


def test_a_long_document_is_cut_at_sentences_and_one_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(account, "PART", 40)
    path = saved(tmp_path, {"a.txt": "One two three. " * 9})
    assert read(path) == [("One two three. One two three.",)] * 4 + [("One two three.",)]
    monkeypatch.setattr(decoding, "LONGEST", 100)
    with pytest.raises(UserError, match="over 100 characters"):
        read(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text\n1,NA\n2,a b\n3,c d\n4,\n5,e f\n6,#N/A\n"),
        ("a.csv", 'text\n""\na b\nc d\nnull\ne f\n[deleted]\n'),
        ("a.jsonl", "\n".join(json.dumps({"text": t}) for t in [np.nan, "a b", "c d", None, "e f", []])),
        ("a.txt", "nan\na b\n\nc d\nNone\ne f\n<br>\n"),
    ],
)
def test_a_missing_value_is_counted_and_is_no_word(name, content, tmp_path):
    source = Source(saved(tmp_path, {name: content}), Reading())
    assert [document.text for document in source] == ["a b", "c d", "e f"]
    assert "Left out as empty: 3 documents." in source.account.lines()


@pytest.mark.parametrize(
    ("row", "text"),
    [
        (["a", "b"], "a b"),
        (["cut", "emoji\ud83d"], "cut emoji"),
        ({"text": [["a", "b", "c"], ["d", "e", "f"]]}, "a b c\nd e f"),
        (
            {"turns": [{"by": "x", "said": "How are you"}, {"by": "y", "said": "I am well"}]},
            "How are you\nI am well",
        ),
    ],
)
def test_a_list_in_json_lines_is_one_text(row, text, tmp_path):
    path = saved(tmp_path, {"a.jsonl": f"{json.dumps(row)}\n" * 2})
    assert read(path, text="turns.said" if "turns" in row else None) == [(text,)] * 2


def test_a_file_may_hold_a_single_row(tmp_path):
    saved(tmp_path, {"a.json": '{"doc": {"text": "a b", "lang": "en"}}', "b.jsonl": '{"text": ["c", "d"]}'})
    assert read(tmp_path) == [("a b",), ("c d",)]


def test_stray_quotes_between_tabs_join_no_rows(tmp_path):
    texts = ['"We will win, he said', "The second row", 'The screen is 15"']
    path = saved(tmp_path, {"a.tsv": "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)})
    assert read(path) == [(text,) for text in texts]


@pytest.mark.parametrize("width", [50, 72, 100])
def test_wrapped_paragraphs_are_documents(width, tmp_path):
    texts = synthetic.texts(30)
    path = saved(tmp_path, {"a.txt": "\r\n\r\n".join(textwrap.fill(text, width) for text in texts)})
    assert read(path) == [(text,) for text in texts]


@pytest.mark.parametrize("seed", range(5))
def test_headlines_with_blank_lines_stay_a_document_each_unless_told(seed, tmp_path):
    draw = random.Random(seed)
    texts = [" ".join(draw.choices(synthetic.THEMES[0], k=draw.randint(6, 12))) for _ in range(40)]
    path = saved(tmp_path, {"a.txt": "\n".join([*texts[:20], "", *texts[20:]])})
    assert read(path) == [(text,) for text in texts]
    assert len(read(path, document="paragraph")) == 2


def test_the_larger_kind_of_file_is_the_corpus_and_a_close_call_is_asked(tmp_path):
    saved(tmp_path, {"a.csv": CSV, "notes.txt": "Ask", "TODO": "Sort", "metadata.json": "{\n}"})
    source = Source(tmp_path, Reading())
    assert [document.text for document in source] == TEXTS
    assert source.account.skipped == ["TODO", "metadata.json", "notes.txt"]
    saved(tmp_path, {"more.txt": " ".join(TEXTS)})
    with pytest.raises(UserError, match=r"several forms: a.csv, and also .*more.txt"):
        read(tmp_path)


def test_documents_that_cannot_be_read_are_an_error_unless_their_text_is_there(tmp_path):
    saved(tmp_path, {"a.txt": "A", "b.txt": "B", "a.pdf": "%PDF", "b.pdf": "%PDF"})
    assert read(tmp_path) == [("A",), ("B",)]
    saved(tmp_path, {"c.pdf": "%PDF", "d.docx": "PK"})
    with pytest.raises(UserError, match=r"also c\.pdf, d\.docx"):
        read(tmp_path)


def test_a_subfolder_that_cannot_be_read_is_named(tmp_path, monkeypatch):
    saved(tmp_path, {"a.txt": "A", "locked/b.txt": "B"})
    scandir = os.scandir

    def refusing(path):  # permissions would not stop a test that runs as root
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    with monkeypatch.context() as patch, pytest.raises(UserError, match="locked: Permission denied"):
        patch.setattr(os, "scandir", refusing)
        read(tmp_path)


def test_a_link_back_to_the_folder_repeats_nothing(tmp_path):
    saved(tmp_path, {"a.txt": "A", "b.txt": "B"})
    (tmp_path / "again").symlink_to(tmp_path)
    assert read(tmp_path) == [("A",), ("B",)]
