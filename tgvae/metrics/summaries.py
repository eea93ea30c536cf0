"""Scoring a cell's summaries, and the baseline that copies the source's first words."""

from pathlib import Path
from typing import Any

from tgvae.config.rouge import Lead, SummaryScoring
from tgvae.corpus.prepared import HELD_OUT, UNKNOWN, Corpus, Split
from tgvae.metrics.corpus_bleu import corpus_bleu
from tgvae.metrics.rouge import rouge
from tgvae.metrics.score import Score
from tgvae.metrics.topics import coherence, topic_diversity

EXAMPLES = 4  # the first of the test split, whose order is random
LEAD_LENGTHS = range(1, 31)


def scored_summaries(
    settings: SummaryScoring, corpus: Corpus, written: dict[str, Any], reference: list[Path] | None = None
) -> dict[str, Any]:
    outputs = written.pop("summaries")
    found = []
    splits = {name: corpus.splits[name].head(len(texts)) for name, texts in outputs.items()}
    for name, split in splits.items():
        references = _references(corpus, split)
        own = _rouge(settings, name, outputs[name], references)
        own += [score for score in corpus_bleu(outputs[name], references) if score.metric == "bleu4"]
        found += [score._replace(split=name) for score in own]
    if topics := written.get("topics"):
        held_out = {name: splits[name] for name in HELD_OUT}
        found += [topic_diversity(topics), *coherence(topics, corpus, held_out, reference or [])]
    if chosen := written.pop("chosen", None):
        from tgvae.metrics.pictures import picture_scores

        found += picture_scores(corpus, outputs, chosen)
    examples = _examples(corpus, outputs["test"][:EXAMPLES])
    return written | {
        "scores": [s._asdict() for s in found],
        "corpus": corpus.statistics(),
        "examples": examples,
    }


def lead_summaries(settings: Lead, corpus: Corpus) -> dict[str, Any]:
    """The number of words is the best for ROUGE-1 on validation data, under each test set's own protocol."""
    splits = corpus.held_out(settings.valid_documents)
    usual, _ = _best_lead(settings, corpus, splits["valid"], "test")
    lengths = dict.fromkeys(splits, usual)
    for name in splits.keys() & settings.recall_bytes:
        lengths[name], _ = _best_lead(settings, corpus, splits["valid"], name)
    written = {name: _first_words(corpus, split, lengths[name]) for name, split in splits.items()}
    first_pictures = {name: [0] * len(split) for name, split in splits.items() if split.gallery}
    return {"summaries": written, "chosen": first_pictures, "lead_words": lengths}


def shortfall(settings: SummaryScoring, corpus: Corpus, outputs: list[str]) -> str | None:
    """What to tell the user if these summaries of the first validation documents lose to `lead`."""
    valid = corpus.splits["valid"].head(len(outputs))
    own = _rouge(settings, "valid", outputs, _references(corpus, valid))[0].value
    length, lead = _best_lead(settings, corpus, valid, "valid")
    if own >= lead:
        return None
    return (
        f"This summariser is not fit for use: on validation text its ROUGE-1 is {own:.1f}, and that of "
        f"each text's first {length} words is {lead:.1f}."
    )


def _best_lead(settings: SummaryScoring, corpus: Corpus, valid: Split, protocol: str) -> tuple[int, float]:
    """The number of words, and its ROUGE-1."""
    references = _references(corpus, valid)
    outputs = (_first_words(corpus, valid, length) for length in LEAD_LENGTHS)
    values = [_rouge(settings, protocol, each, references)[0].value for each in outputs]
    return LEAD_LENGTHS[values.index(max(values))], max(values)


def _first_words(corpus: Corpus, split: Split, length: int) -> list[str]:
    return [" ".join(corpus.spell(source[source != UNKNOWN][:length])) for source, *_ in split.pairs()]


def _rouge(
    settings: SummaryScoring, split: str, outputs: list[str], references: list[list[str]]
) -> list[Score]:
    limit = settings.recall_bytes.get(split)
    return rouge(outputs, references, recall=bool(limit), byte_limit=limit, ascii_only=settings.ascii_only)


def _references(corpus: Corpus, split: Split) -> list[list[str]]:
    return [[" ".join(corpus.spell(summary)) for summary in summaries] for _, *summaries in split.pairs()]


def _examples(corpus: Corpus, outputs: list[str]) -> list[dict[str, Any]]:
    """With the topic words that Table 6 marks: those of the output that the reference lacks."""
    topic_words = set(corpus.spell(corpus.lexicon.topic_words))
    examples = []
    for output, pair in zip(outputs, corpus.splits["test"].head(len(outputs)).pairs(), strict=True):
        source, reference = map(corpus.spell, pair[:2])
        added = topic_words.intersection(output.split()).difference(reference)
        texts = {"source": " ".join(source), "reference": " ".join(reference), "summary": output}
        examples.append(
            texts | {"from_source": sorted(added & set(source)), "new": sorted(added - set(source))}
        )
    return examples
