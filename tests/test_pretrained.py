"""tgvae-pretrained, with a tiny language model that is made on the spot."""

import json
import math

import pandas as pd
import pytest
import torch
from safetensors.torch import load_file
from tokenizers import ByteLevelBPETokenizer
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

import tgvae
from tests import synthetic
from tests.project import Project
from tests.test_library import theme_shares
from tgvae import hub
from tgvae.config.sampling import Drawing
from tgvae.config.scoring import Judge
from tgvae.decoding.writing import _closed, _continued, write
from tgvae.files import read_json, sha256
from tgvae.metrics.fluency import perplexity_under, quoting
from tgvae.models.parts.passages import Passage, Passages, left_padded

TEXTS = synthetic.texts(200)
BRIEF = {"training": {"steps": 30, "batch": 8}}


@pytest.fixture(scope="module")
def language_model(tmp_path_factory):
    """It has learnt the planted text, so it keeps to the theme that it has seen."""
    folder = tmp_path_factory.mktemp("language-model")
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator([*TEXTS, "Tags: Excerpt: Headline:"] * 2, 400, special_tokens=["<end>"])
    subwords = PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, eos_token="<end>")
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(subwords), bos_token_id=0, eos_token_id=0, **sizes))
    rows = torch.tensor([subwords.encode(f" {text}" * 8)[:48] for text in TEXTS])
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(150):
        batch = rows[torch.randint(len(rows), (16,))]
        optimiser.zero_grad()
        model(batch, labels=batch).loss.backward()
        optimiser.step()
    for part in (model, subwords):
        part.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def model(language_model):
    return tgvae.fit(TEXTS, topics=3, pretrained=str(language_model), **BRIEF)


def test_it_writes_cased_sentences_and_paragraphs_under_a_topic(model):
    sentences = model.generate(60, "fisha", seed=1)
    assert theme_shares(sentences)[0] > 0.8
    assert sum(text.startswith("The ") and text.count(".") == 1 for text in sentences) > 50
    assert sentences == model.generate(60, "fisha", seed=1)
    assert [text.count(".") for text in model.generate(5, "rocka", seed=1, sentences=3)] == [3] * 5
    assert all(text.startswith("The treeb of") for text in model.generate(5, prompt="The treeb  of", seed=1))
    assert model.generate(0) == []


def test_its_folder_holds_only_what_was_trained_and_names_the_revision(model, language_model, tmp_path):
    model.save(tmp_path)
    assert set(load_file(tmp_path / "weights.safetensors")) == {"fitted", "opening", "slots", "closing"}
    description = read_json(tmp_path / "model.json")
    assert description["architecture"]["pretrained"]["revision"] == sha256(language_model)
    assert tgvae.load(tmp_path).generate(3, seed=1) == model.generate(3, seed=1)
    description["architecture"]["pretrained"]["revision"] = "other"
    (tmp_path / "model.json").write_text(json.dumps(description))
    with pytest.raises(tgvae.UserError, match="has changed"):
        tgvae.load(tmp_path)


def test_a_mixture_takes_each_topics_first_slots(model):
    alone, _ = model.model.prefix(torch.eye(3), model.model.no_sources(3))
    mixed, _ = model.model.prefix(torch.tensor([[0.25, 0, 0.75]]), model.model.no_sources(1))
    start = len(model.model.opening)
    assert torch.equal(mixed[0, start : start + 12], torch.cat([alone[0, start:][:3], alone[2, start:][:9]]))


def test_padded_batches_and_the_cache_give_what_one_plain_pass_gives(model, monkeypatch):
    # In bfloat16, rounding would decide between words that are nearly as likely.
    monkeypatch.setattr("tgvae.models.tgvae_pretrained.fast_dtype", lambda device: torch.float32)
    decoder = model.model
    sources = [decoder.ids(text[:length]) for text, length in zip(TEXTS, (5, 40, 22), strict=False)]
    target = decoder.ids(" The fisha of fishb.")
    passages = Passages([Passage(0, topic, sources[topic], target) for topic in range(3)], decoder.device)
    together = decoder.log_probs(passages.batch(torch.arange(3), len(target)))
    prefixes, masks = decoder.prefix(torch.eye(3), left_padded(sources, decoder.device))
    stop = lambda text: text if text.count(".") == 1 else None  # noqa: E731
    written = _continued(decoder, prefixes, masks, torch.tensor([[2, 0, 1, 0]]), None, 30, stop)
    for row, text in zip((2, 0, 1, 0), written, strict=True):
        prefix = prefixes[row, masks[row]][None]
        whole = torch.cat([prefix, decoder.embed(torch.tensor([target]))], 1)
        log_probs = decoder.lm(inputs_embeds=whole).logits[0, -len(target) - 1 : -1].log_softmax(1)
        assert together[row].item() == pytest.approx(
            log_probs[range(len(target)), target].sum().item(), rel=1e-4
        )
        plain = decoder.lm.generate(inputs_embeds=prefix, do_sample=False, max_new_tokens=30, pad_token_id=0)
        assert " ".join(decoder.subwords.decode(plain[0]).split()).startswith(text)


def test_guidance_draws_by_the_contrast_with_a_prefix_without_a_topic(model, monkeypatch):
    monkeypatch.setattr("tgvae.models.tgvae_pretrained.fast_dtype", lambda device: torch.float32)
    seen = []

    def likeliest(logits, drawing):
        seen.append(logits.clone())
        return logits.argmax(1)

    monkeypatch.setattr("tgvae.decoding.writing.draw", likeliest)
    decoder = model.model
    write(decoder, 3, torch.eye(3), Drawing(guidance=2))
    prefix = decoder.prefix(torch.eye(3), decoder.no_sources(3))[0]
    start = len(decoder.opening)
    without = torch.cat([prefix[:, :start], prefix[:, start + 12 :]], 1)
    said = decoder.embed(torch.stack([logits.argmax(1) for logits in seen[:3]], 1))
    led, plain = (
        decoder.lm(inputs_embeds=torch.cat([each, said], 1)).logits[:, -1, 1:] for each in (prefix, without)
    )
    assert not torch.allclose(led, plain, atol=0.01)
    assert torch.allclose(seen[3][:, 1:], 3 * led - 2 * plain, atol=1e-3)


def test_a_quotation_that_is_cut_short_is_closed():
    ends = {'"It is.': '"', '"So," he said. "No.': '"', "He said “no.": "”", 'A "b" c.': "", 'A 5" disk.': ""}
    ends["Er sagte „nein“."] = ""
    assert list(map(_closed, ends)) == [text + end for text, end in ends.items()]


def test_the_judges_perplexity_is_that_of_each_sentence_alone(language_model):
    judge = Judge(**hub.pinned(str(language_model)))
    subwords = hub.tokeniser(judge.name, judge.revision)
    plain = hub.language_model(judge.name, judge.revision, torch.device("cpu"), torch.float32)
    rows = [torch.tensor([[0, *subwords.encode(text)]]) for text in TEXTS[:3]]
    nats = sum(plain(row, labels=row).loss.item() * (row.shape[1] - 1) for row in rows)
    expected = math.exp(nats / sum(row.shape[1] - 1 for row in rows))
    assert perplexity_under(judge, TEXTS[:3]) == pytest.approx(expected, rel=1e-4)


def test_quoting_takes_ten_whole_words_in_a_row():
    sentences = ["a b c d e f g h i jj k", "l m"]
    samples = ["x a b c d e f g h i jj", "a b c d e f g h i", "a b c d e f g h i j", "c d e f g h i jj k l"]
    assert [quoting([sample.split()], sentences) for sample in samples] == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.perplexity("The fisha."), "no perplexity to compare"),
        (lambda model: model.summarize("The fisha."), "not trained on summaries"),
        (lambda model: tgvae.fit(TEXTS, model="lm", pretrained=True), "from scratch"),
        (lambda model: tgvae.fit(TEXTS, pretrained="no such/model/name"), "Cannot open the pretrained model"),
    ],
)
def test_what_it_cannot_do_is_named(call, message, model):
    with pytest.raises(tgvae.UserError, match=message):
        call(model)


def test_it_is_a_row_of_a_users_study(language_model, tmp_path, warm_server):
    project = Project(tmp_path / "tools")
    pd.DataFrame({"text": TEXTS, "title": [text[:9] for text in TEXTS]}).to_csv(tmp_path / "a.csv")
    made = project.python(
        "-m",
        "tgvae",
        "init",
        tmp_path / "mine",
        "--corpus",
        tmp_path / "a.csv",
        "--pretrained",
        language_model,
    )
    assert made.returncode == 0, made.stdout
    project.folder = tmp_path / "mine"
    rows = [
        {"model": "tgvae-pretrained", "topics": 3},
        {"model": "lm", "settings": {"training": {"steps": 3}}},
    ]
    overlay = {"defaults": {"judge": hub.pinned(str(language_model))}, "models": {"tgvae-pretrained": BRIEF}}
    (tmp_path / "overlay.yaml").write_text(json.dumps(overlay | {"studies": {"mine": {"rows": rows}}}))
    run = project.python("-m", "snakemake", "--cores", "2", "--configfile", tmp_path / "overlay.yaml")
    assert run.returncode == 0, run.stdout

    results = project.folder / "results/mine"
    record = read_json(results / "records/a_tgvae-pretrained_T3_s1.json")
    (training,) = (entry for entry in record["lineage"] if entry["step"] == "train")
    assert training["settings"]["architecture"]["pretrained"]["revision"] == sha256(language_model)
    assert {score["metric"] for score in record["scores"]} & {"ppl", "fluency", "quoting"} == {
        "fluency",
        "quoting",
    }
    tables = {path.stem: "tgvae-pretrained" in path.read_text() for path in results.glob("tables/*.md")}
    assert [tables[name] for name in ("table3", "verdicts", "pretrained", "table7")] == [
        False,
        False,
        True,
        True,
    ]
    assert record["portraits"][0]["documents"][0][:200] in "".join(TEXTS)
    assert "The model tgvae-pretrained found 3 topics" in (results / "report.html").read_text()
    summaries = tgvae.load(next(results.glob("models/a-summaries_*"))).summarize([TEXTS[0], ""])
    assert list(map(bool, summaries)) == [True, False]
