"""Score summaries by ROUGE and BLEU, and any topics by coherence."""

from pathlib import Path

from tgvae.config.rouge import SummaryScoring
from tgvae.files import read_json, write_json
from tgvae.pipeline import paths
from tgvae.pipeline.graph import Subject
from tgvae.pipeline.step import SCORING, step


@step(
    settings=lambda subject: subject.study.rouge(subject.name),
    inputs={"corpus": paths.CORPUS, "summaries": paths.SUMMARIES, "reference": Subject.npmi_reference},
    outputs={"scores": paths.SCORES},
    resources=SCORING,
    part="scores",
)
def score_summaries(
    settings: SummaryScoring, corpus: Path, summaries: Path, reference: list[Path], scores: Path
) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.metrics.summaries import scored_summaries

    write_json(scores, scored_summaries(settings, Corpus.load(corpus), read_json(summaries), reference))
