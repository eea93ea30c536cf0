"""Scoring a cell's samples and topics against held-out text."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from tgvae.config.scoring import RealTextScoring, Scoring
from tgvae.corpus.prepared import END, HELD_OUT, Corpus
from tgvae.metrics.bleu import reference_bleu, self_bleu
from tgvae.metrics.labels import LabelJudge
from tgvae.metrics.portraits import portraits
from tgvae.metrics.score import Score, signature
from tgvae.metrics.steering import mixing, repeated, steering
from tgvae.metrics.topics import coherence, separation, topic_diversity

Text = list[list[str]]


def scored_samples(
    settings: Scoring, corpus: Corpus, drawn: dict[str, Any], reference: list[Path]
) -> dict[str, Any]:
    prior = _words(drawn["prior"])
    topics = drawn["topics"]
    references = references_of(corpus, settings)
    found = [*bleu_scores(prior, references), copied(prior, corpus)]
    shown = {key: drawn[key] for key in ("topics", "examples", "components")}
    shown["by_temperature"] = [
        _point(float(temperature), _words(sentences), references["test"])
        for temperature, sentences in drawn["by_temperature"].items()
    ]
    if topics:
        found += _topic_scores(settings, drawn, corpus, reference)
        if corpus.lexicon.any_script:
            shown["portraits"] = portraits(corpus, np.array(drawn["beta"]))
        judge = LabelJudge(corpus, np.array(drawn["beta"])) if corpus.labels else None
        by_guidance = {float(g): list(map(_words, groups)) for g, groups in drawn["by_guidance"].items()}
        curve = {g: _steering(topics, by_guidance[g], g, corpus, references, judge) for g in by_guidance}
        found += _named("steering", curve[drawn["guidance"]])
        found += mixing(topics, list(map(_words, drawn["by_pair"])), by_guidance[drawn["guidance"]])
        found += [
            repeated(text, _topic_words(corpus))._replace(metric="repeated_real", split=name)
            for name, text in references.items()
        ]
        found += [judge.real] if judge else []
        if len(curve) > 1:
            found += _named("steering_unguided", curve[0])
            shown["by_guidance"] = {g: [s._asdict() for s in point] for g, point in curve.items()}
    return {"scores": [s._asdict() for s in found], "corpus": corpus.statistics(), **shown}


def scored_real_text(settings: RealTextScoring, corpus: Corpus) -> dict[str, Any]:
    """What a perfect model would score: validation sentences stand in for samples."""
    samples = _sentences(corpus, "valid", settings.sentences, settings.seed)
    references = _sentences(corpus, "test", settings.references, settings.seed)
    point = _point(1, _sentences(corpus, "valid", settings.per_temperature, settings.seed), references)
    found = [s._asdict() for s in (*bleu_scores(samples, {"test": references}), copied(samples, corpus))]
    return {"scores": found, "corpus": corpus.statistics(), "by_temperature": [point]}


def _topic_scores(
    settings: Scoring, drawn: dict[str, Any], corpus: Corpus, reference: list[Path]
) -> list[Score]:
    topics = drawn["topics"]
    held_out = {name: corpus.splits[name] for name in HELD_OUT}
    found = [topic_diversity(topics), *coherence(topics, corpus, held_out, reference)]
    if drawn["components"]:
        found.append(separation(drawn["components"]))
    if settings.plsa or settings.nmf or settings.lda:
        from tgvae.metrics.peers import peer_topics  # scikit-learn is slow to import

        for name, theirs in peer_topics(settings, corpus, len(topics), drawn["coherence"]):
            found += coherence(theirs, corpus, held_out, reference, f"npmi_{name}")
    return found


def _steering(
    topics: Text,
    groups: list[Text],
    guidance: float,
    corpus: Corpus,
    references: dict[str, Text],
    judge: LabelJudge | None,
) -> list[Score]:
    """Repeating one word would win steering, so the same samples face BLEU, and a classifier where it can."""
    together = [sentence for group in groups for sentence in group]
    own, shuffled = steering(topics, groups)
    found = [own._replace(signature=f"{own.signature}|guidance:{guidance:g}"), shuffled]
    found += [s._replace(parts=()) for s in bleu_scores(together, references) if s.metric.endswith("4")]
    found += [copied(together, corpus), repeated(together, _topic_words(corpus))]
    return [*found, *([judge.agreement(groups)] if judge else [])]


def _named(name: str, scores: list[Score]) -> list[Score]:
    """steering -> NAME, steering_shuffled -> NAME_shuffled, copied -> NAME_copied."""
    suffixes = (score.metric.removeprefix("steering").lstrip("_") for score in scores)
    return [s._replace(metric=f"{name}_{end}".rstrip("_")) for s, end in zip(scores, suffixes, strict=True)]


def _topic_words(corpus: Corpus) -> set[str]:
    return set(corpus.spell(corpus.lexicon.topic_words))


def _words(sentences: list[str]) -> Text:
    return [sentence.split() for sentence in sentences]


def copied(samples: Text, corpus: Corpus) -> Score:
    """The share of samples that stand word for word in the training text."""
    ids = {word: index for index, word in enumerate(corpus.lexicon.words)}
    tokens = corpus.splits["train"].tokens
    drawn = [np.array([ids[word] for word in sample], tokens.dtype).tobytes() for sample in samples]
    text = tokens.tobytes()
    size = tokens.itemsize
    ends = np.flatnonzero(tokens == END).tolist()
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
