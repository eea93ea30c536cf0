import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests import synthetic
from tests.synthetic import random_model
from tgvae.cli.main import main
from tgvae.models import store


def tgvae(*arguments, input=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)


@pytest.fixture
def model(corpus, tmp_path):
    store.save(random_model("tgvae-plus", corpus), tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "saved",
    [
        b"a b c\na b d\n",
        "a b c\r\na b d".encode("utf-16"),
        b"\xef\xbb\xbfa  b\tc \r\n\r\na b d",
        b"a b c\ra b d\r",
    ],
)
def test_scorers_read_files_as_people_save_them(saved, tmp_path):
    (path := tmp_path / "text").write_bytes(saved)
    assert json.loads(tgvae("score", "self-bleu", path, "--json").stdout)["self_bleu2"] == pytest.approx(
        3**-0.5
    )
    assert json.loads(tgvae("score", "bleu", path, path, "--json").stdout)["test_bleu3"] == 1
    assert "windows:44" in tgvae("score", "npmi", path, path).stdout


@pytest.mark.parametrize(
    ("saved", "message"), [("é b\n".encode("cp1252"), "not UTF-8"), (b"", "two samples")]
)
def test_scorers_name_what_they_cannot_read(saved, message, tmp_path):
    (path := tmp_path / "text").write_bytes(saved)
    result = tgvae("score", "self-bleu", path)
    assert result.exit_code == 1 and message in result.stderr


def test_scorers_do_not_load_torch():
    code = (
        "import sys, tgvae.cli.main, tgvae.metrics.bleu, tgvae.metrics.npmi, tgvae.metrics.rouge\n"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_topics(model):
    assert [
        len(topic) for topic in json.loads(tgvae("topics", model, "--words", 4, "--json").stdout)["topics"]
    ] == [4] * 3


def test_generate_repeats_with_its_seed(model):
    first = json.loads(tgvae("generate", model, "--topic", 0, "--topic", 2, "-n", 3, "--json").stdout)
    again = tgvae("generate", model, "--topic", 0, "--topic", 2, "-n", 3, "--seed", first["seed"])
    assert again.stdout.splitlines() == first["sentences"] and len(first["sentences"]) == 3


@pytest.mark.parametrize("topic", [-1, 3])
def test_a_topic_out_of_range(topic, model):
    result = tgvae("generate", model, "--topic", topic)
    assert result.exit_code == 1 and "topics 0 to 2" in result.stderr


@pytest.mark.parametrize("ending", ["\n", "", "\r\n\r\n"])
def test_rouge_pairs_lines_and_counts_an_empty_output(ending, tmp_path):
    (hyp := tmp_path / "hyp").write_bytes(b"\n\nthe cats")
    (ref := tmp_path / "ref").write_bytes(f"a dog\n\nThe cat{ending}".encode())
    assert json.loads(tgvae("score", "rouge", hyp, ref, "--json").stdout)["rouge1"] == 50


def test_rouge_refuses_files_of_unequal_length(tmp_path):
    (hyp := tmp_path / "hyp").write_text("a\n")
    (ref := tmp_path / "ref").write_text("a\nb\nc\n")
    result = tgvae("score", "rouge", hyp, ref)
    assert result.exit_code == 1 and "hyp has 1, " in result.stderr and "ref has 3" in result.stderr


def test_summarize_keeps_lines_and_refuses_the_wrong_model(corpus, model, tmp_path):
    (text := tmp_path / "text").write_text("The fisha of Zürich. More.\n\nThe rocka.\n", "utf-8")
    assert "not trained on summaries" in tgvae("summarize", model, text).stderr
    store.save(random_model("seq2seq", corpus, copy_words=True), model)
    summaries = json.loads(tgvae("summarize", model, text, "--json").stdout)["summaries"]
    assert list(map(bool, summaries)) == [True, False, True] and "<unk>" not in str(summaries)
    assert "tgvae summarize" in tgvae("generate", model).stderr


def test_a_stray_carriage_return_ends_no_line(tmp_path):
    (hyp := tmp_path / "hyp").write_bytes(b"the cat\rsat\na dog\n")
    (ref := tmp_path / "ref.csv").write_bytes(b"id,text\n1,the cat sat\n2,a dog\n")
    assert json.loads(tgvae("score", "rouge", hyp, ref, "--json").stdout)["rouge2"] == 100


@pytest.mark.parametrize(
    ("command", "kind"), [("infer", "tgvae-plus"), ("perplexity", "tgvae-plus"), ("summarize", "seq2seq")]
)
def test_a_table_or_a_pipe_gives_what_its_lines_give(command, kind, corpus, tmp_path):
    options = {"copy_words": True} if command == "summarize" else {}
    store.save(random_model(kind, corpus, **options), tmp_path)
    lines = "The fisha of fishb.\n\nThe rocka, of rockb.\n"
    table = 'id,text\n1,The fisha of fishb.\n2,\n3,"The rocka, of rockb."\n'
    (tmp_path / "a.csv").write_text(table)
    expected = json.loads(tgvae(command, tmp_path, "--json", input=lines).stdout)
    assert json.loads(tgvae(command, tmp_path, tmp_path / "a.csv", "--json").stdout) == expected
    assert json.loads(tgvae(command, tmp_path, "--json", input=table).stdout) == expected


def test_init_says_what_corpus_says_and_trains_no_summariser_on_few_pairs(tmp_path):
    rows = [{"title": "A title", "text": text} for text in [*synthetic.texts(30), None]]
    (path := tmp_path / "a.json").write_text(json.dumps(rows))
    account = json.loads(tgvae("corpus", path, "--json").stdout)["account"]
    assert account[-1] == "Left out as empty: 1 documents."
    said = tgvae("init", tmp_path / "few", "--corpus", path).stdout
    assert said.splitlines()[:2] == account and "No summariser is trained" in said
    tgvae("init", tmp_path / "anyway", "--corpus", path, "--summarise")
    configs = [(tmp_path / name / "config.yaml").read_text() for name in ("few", "anyway")]
    assert ["seq2seq" in config for config in configs] == [False, True]
