import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.synthetic import random_model
from tgvae.cli.main import main
from tgvae.models import store


def tgvae(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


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
