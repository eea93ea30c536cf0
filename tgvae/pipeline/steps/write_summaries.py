"""Have a pretrained decoder summarise the held-out sources."""

from pathlib import Path

from tgvae.config.decoding import Decoding
from tgvae.files import write_json
from tgvae.pipeline import paths
from tgvae.pipeline.step import RUNNING_A_MODEL, model_code, step


@step(
    settings=lambda subject: subject.plan.settings.decoding,
    inputs={"corpus": paths.CORPUS, "model": paths.MODEL},
    outputs={"summaries": paths.SUMMARIES},
    chosen_code=model_code,
    resources=RUNNING_A_MODEL,
)
def write_summaries(settings: Decoding, corpus: Path, model: list[Path], summaries: Path) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.decoding.written import written_summaries
    from tgvae.models import store
    from tgvae.models.summarisers.tgvae_pretrained import PretrainedSummariser

    trained = PretrainedSummariser.required(store.load(model[0].parent))
    write_json(summaries, written_summaries(trained, Corpus.load(corpus), settings))
