"""Scoring a cell's summaries, and the baseline that copies the source's first words."""

from pathlib import Path
from typing import Any

from tgvae.config.rouge import Lead, Rouge
from tgvae.corpus.prepared import HELD_OUT, UNKNOWN, Corpus, Split
from tgvae.files import read_json, write_json
from tgvae.lineage.step import step
from tgvae.metrics.corpus_bleu import corpus_bleu
from tgvae.metrics.rouge import rouge
from tgvae.metrics.topics import coherence, topic_diversity

PROTOCOLS: dict[str, dict[str, Any]] = {"duc2004": {"recall": True, "byte_limit": 75}}  # else full-length F1
EXAMPLES = 4  # the first of the test split, whose order is random
LEAD_LENGTHS = range(1, 31)


@step("scores")
def score_summaries(
    settings: Rouge, corpus: Path, summaries: Path, reference: list[Path], scores: Path
) -> None:
    write_json(scores, scored_summaries(settings, Corpus.load(corpus), read_json(summaries), reference))


def scored_summaries(
    settings: Rouge, corpus: Corpus, written: dict[str, Any], reference: list[Path] | None = None
) -> dict[str, Any]:
    outputs, found = written.pop("summaries"), []
    splits = {name: corpus.splits[name].head(len(texts)) for name, texts in outputs.items()}
    for name, split in splits.items():
        protocol = PROTOCOLS.get(name, {})
        references = _references(corpus, split)
        own = rouge(outputs[name], references, ascii_only=settings.ascii_only, **protocol)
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


@step("summaries")
def lead(settings: Lead, corpus: Path, summaries: Path) -> None:
    """The number of words is the best for ROUGE-1 on validation data, under each test set's own protocol."""
    prepared = Corpus.load(corpus)
    splits = prepared.held_out(settings.valid_documents)
    references = _references(prepared, splits["valid"])

    def first_words(split: Split, length: int) -> list[str]:
        return [" ".join(prepared.spell(source[source != UNKNOWN][:length])) for source, *_ in split.pairs()]

    def best_length(protocol: dict[str, Any]) -> int:
        outputs = (first_words(splits["valid"], length) for length in LEAD_LENGTHS)
        values = [rouge(o, references, ascii_only=settings.ascii_only, **protocol)[0].value for o in outputs]
        return LEAD_LENGTHS[values.index(max(values))]

    usual = best_length({})
    lengths = {name: best_length(PROTOCOLS[name]) if name in PROTOCOLS else usual for name in splits}
    written = {name: first_words(split, lengths[name]) for name, split in splits.items()}
    first_pictures = {name: [0] * len(split) for name, split in splits.items() if split.gallery}
    write_json(summaries, {"summaries": written, "chosen": first_pictures, "lead_words": lengths})


def _references(corpus: Corpus, split: Split) -> list[list[str]]:
    return [[" ".join(corpus.spell(summary)) for summary in summaries] for _, *summaries in split.pairs()]


def _examples(corpus: Corpus, outputs: list[str]) -> list[dict[str, Any]]:
    """With the topic words that Table 6 marks: those of the output that the reference lacks."""
    topic_words, examples = set(corpus.spell(corpus.lexicon.topic_words)), []
    for output, pair in zip(outputs, corpus.splits["test"].head(len(outputs)).pairs(), strict=True):
        source, reference = map(corpus.spell, pair[:2])
        added = topic_words.intersection(output.split()).difference(reference)
        texts = {"source": " ".join(source), "reference": " ".join(reference), "summary": output}
        examples.append(
            texts | {"from_source": sorted(added & set(source)), "new": sorted(added - set(source))}
        )
    return examples
