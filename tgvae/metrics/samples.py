"""Scoring a cell's samples and topics against held-out text."""

from pathlib import Path

import numpy as np

from tgvae.config.scoring import RealTextScoring, Scoring
from tgvae.corpus.prepared import HELD_OUT, Corpus
from tgvae.files import read_json, write_json
from tgvae.lineage.step import step
from tgvae.metrics.bleu import reference_bleu, self_bleu
from tgvae.metrics.score import Score
from tgvae.metrics.topics import coherence, steering, topic_diversity

Text = list[list[str]]


@step("scores")
def score(settings: Scoring, corpus: Path, samples: Path, reference: list[Path], scores: Path) -> None:
    prepared, drawn = Corpus.load(corpus), read_json(samples)
    prior, topics = [sentence.split() for sentence in drawn["prior"]], drawn["topics"]
    references = references_of(prepared, settings)
    found = bleu_scores(prior, references)
    if topics:
        by_topic = [[sentence.split() for sentence in group] for group in drawn["by_topic"]]
        found += [topic_diversity(topics), *steering(topics, by_topic)]
        # Repeating one word would win steering, so the same samples face BLEU too.
        steered = bleu_scores([sentence for group in by_topic for sentence in group], references)
        found += [s._replace(metric=f"steering_{s.metric}") for s in steered if s.metric.endswith("4")]
        found += coherence(topics, prepared, {name: prepared.splits[name] for name in HELD_OUT}, reference)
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
    found = [s._asdict() for s in bleu_scores(samples, {"test": references})]
    write_json(scores, {"scores": found, "corpus": prepared.statistics(), "by_temperature": [point]})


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
