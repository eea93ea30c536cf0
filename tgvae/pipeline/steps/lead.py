"""Copy the first words of each source, as many as validation data favours."""

from pathlib import Path

from tgvae.config.rouge import Lead
from tgvae.files import write_json
from tgvae.pipeline import paths
from tgvae.pipeline.step import (
    SCORING,
    step,
)


@step(
    settings=lambda subject: subject.study.lead(subject.name),
    inputs={"corpus": paths.CORPUS},
    outputs={"summaries": paths.SUMMARIES},
    resources=SCORING,
)
def lead(settings: Lead, corpus: Path, summaries: Path) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.metrics.summaries import lead_summaries

    write_json(summaries, lead_summaries(settings, Corpus.load(corpus)))
