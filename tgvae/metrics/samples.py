"""Scoring a cell's samples and topics against held-out text."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from tgvae.config.scoring import RealTextScoring, Scoring
from tgvae.corpus.prepared import END, HELD_OUT, Corpus
from tgvae.files import read_json, write_json
from tgvae.lineage.step import step
from tgvae.metrics.bleu import reference_bleu, self_bleu
from tgvae.metrics.labels import LabelJudge
from tgvae.metrics.score import Score, signature
from tgvae.metrics.topics import coherence, nmf_topics, steering, topic_diversity

Text = list[list[str]]


@step("scores")
def score(settings: Scoring, corpus: Path, samples: Path, reference: list[Path], scores: Path) -> None:
    prepared, drawn = Corpus.load(corpus), read_json(samples)
    prior, topics = [sentence.split() for sentence in drawn["prior"]], drawn["topics"]
    references = references_of(prepared, settings)
    found = [*bleu_scores(prior, references), copied(prior, prepared)]
    if topics:
        held_out = {name: prepared.splits[name] for name in HELD_OUT}
        found += [topic_diversity(topics), *coherence(topics, prepared, held_out, reference)]
        found += _steering_scores(drawn, prepared, references)
        if settings.nmf:
            theirs = coherence(nmf_topics(prepared, len(topics)), prepared, held_out, reference)
            found += [score._replace(metric="npmi_nmf") for score in theirs]
    shown = {key: drawn[key] for key in ("topics", "examples", "components")}
    shown["by_temperature"] = [
        _point(float(temperature), [sentence.split() for sentence in sentences], references["test"])
        for temperature, sentences in drawn["by_temperature"].items()
    ]
    write_json(scores, {"scores": [s._asdict() for s in found], "corpus": prepared.statistics(), **shown})


@step("scores")
def score_real_text(settings: RealTextScoring, corpus: Path, scores: Path) -> None:
    """What a perfect model would score: validation sentences stand in for samples."""
    prepared = Corpus.load(corpus)
    samples = _sentences(prepared, "valid", settings.sentences, settings.seed)
    references = _sentences(prepared, "test", settings.references, settings.seed)
    point = _point(1, _sentences(prepared, "valid", settings.per_temperature, settings.seed), references)
    found = [s._asdict() for s in (*bleu_scores(samples, {"test": references}), copied(samples, prepared))]
    write_json(scores, {"scores": found, "corpus": prepared.statistics(), "by_temperature": [point]})


def _steering_scores(drawn: dict[str, Any], corpus: Corpus, references: dict[str, Text]) -> list[Score]:
    """Repeating one word would win steering, so the same samples face BLEU, and a classifier where it can."""
    judge, found = LabelJudge(corpus, np.array(drawn["beta"])) if corpus.labels else None, []
    for key, name in (("by_topic", "steering"), ("by_topic_unguided", "steering_unguided")):
        if not (groups := [[sentence.split() for sentence in group] for group in drawn[key]]):
            continue
        together = [sentence for group in groups for sentence in group]
        own, shuffled = steering(drawn["topics"], groups)
        checks = [s for s in bleu_scores(together, references) if s.metric.endswith("4")]
        checks += [copied(together, corpus), *([judge.agreement(groups)] if judge else [])]
        recipe = f"{own.signature}|guidance:{drawn['guidance'] if key == 'by_topic' else 0:g}"
        found += [own._replace(metric=name, signature=recipe), shuffled._replace(metric=f"{name}_shuffled")]
        found += [score._replace(metric=f"{name}_{score.metric}") for score in checks]
    return found + ([judge.real] if judge else [])


def copied(samples: Text, corpus: Corpus) -> Score:
    """The share of samples that stand word for word in the training text."""
    ids, tokens = (
        {word: index for index, word in enumerate(corpus.lexicon.words)},
        corpus.splits["train"].tokens,
    )
    drawn = [np.array([ids[word] for word in sample], tokens.dtype).tobytes() for sample in samples]
    text, size, ends = tokens.tobytes(), tokens.itemsize, np.flatnonzero(tokens == END).tolist()
    seen = set(drawn).intersection(text[size * (a + 1) : size * b] for a, b in pairwise(ends))
    return Score("copied", float(np.mean([each in seen for each in drawn])), signature(samples=len(drawn)))


def _point(temperature: float, samples: Text, references: Text) -> dict[str, float]:
    """One point on the curve of test-BLEU against self-BLEU."""
    values = {s.metric: s.value for s in bleu_scores(samples, {"test": references}) if s.metric.endswith("4")}
    return {"temperature": temperature, "samples": len(samples), **values}


def bleu_scores(samples: Text, references: dict[str, Text]) -> list[Score]:
    against = [
        s._replace(split=name) for name, text in references.items() for s in reference_bleu(samples, text)
    ]
    return against + self_bleu(samples)


def references_of(corpus: Corpus, settings: Scoring) -> dict[str, Text]:
    return {name: _sentences(corpus, name, settings.references, settings.seed) for name in HELD_OUT}


def _sentences(corpus: Corpus, split: str, count: int, seed: int) -> Text:
    sentences = corpus.splits[split].sentences()
    chosen = np.random.default_rng(seed).permutation(len(sentences))[:count]
    return [corpus.spell(sentences[index]) for index in chosen]
