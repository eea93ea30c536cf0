"""Score the samples by BLEU, and the topics by coherence, diversity and steering."""

from pathlib import Path

from tgvae.config.scoring import Scoring
from tgvae.files import read_json, write_json
from tgvae.pipeline import paths
from tgvae.pipeline.graph import Subject
from tgvae.pipeline.step import SCORING, step


@step(
    settings=lambda subject: subject.plan.settings.scoring,
    inputs={"corpus": paths.CORPUS, "samples": paths.SAMPLES, "reference": Subject.npmi_reference},
    outputs={"scores": paths.SCORES},
    resources=SCORING,
    part="scores",
)
def score(settings: Scoring, corpus: Path, samples: Path, reference: list[Path], scores: Path) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.metrics.samples import scored_samples

    write_json(scores, scored_samples(settings, Corpus.load(corpus), read_json(samples), reference))
