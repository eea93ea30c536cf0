"""Score summaries by ROUGE and BLEU, and any topics by coherence."""

import logging
from pathlib import Path

from tgvae.config.rouge import SummaryScoring
from tgvae.files import read_json, write_json
from tgvae.pipeline import paths
from tgvae.pipeline.graph import Subject
from tgvae.pipeline.step import SCORING, step

log = logging.getLogger(__name__)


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
    from tgvae.metrics.summaries import scored_summaries, shortfall

    prepared = Corpus.load(corpus)
    written = read_json(summaries)
    if verdict := shortfall(settings, prepared, written["summaries"]["valid"]):
        log.warning(verdict)
    write_json(scores, scored_summaries(settings, prepared, written, reference))
