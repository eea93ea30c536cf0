"""Give each picture or clip of a source one vector, from a pretrained network."""

from pathlib import Path

from tgvae.config.corpus import Pictures
from tgvae.pipeline import paths
from tgvae.pipeline.step import (
    Resources,
    step,
)


@step(
    settings=lambda subject: subject.corpus.reading.pictures,
    inputs={"source": lambda subject: list(map(str, subject.graph.local[subject.dataset]))},
    outputs={"features": paths.FEATURES},
    resources=Resources(minutes=30, megabytes=4000, threads=4, gpu=True),
)
def extract_features(settings: Pictures, source: list[Path], features: Path) -> None:
    import numpy as np

    from tgvae.visual.features import features_in

    names, vectors = features_in(source, settings)
    np.savez(features, names=names, features=vectors)
