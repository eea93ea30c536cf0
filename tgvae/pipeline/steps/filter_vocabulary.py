"""Choose the words of the language model and of the topic model."""

from pathlib import Path

from tgvae.config.corpus import Vocabulary
from tgvae.pipeline import paths
from tgvae.pipeline.graph import Subject
from tgvae.pipeline.step import PREPARING, step


def features_of(subject: Subject) -> list[str]:
    """Datasets with the same source and network share the features of the first."""
    own = subject.corpus
    if not own.reading.traits.has_pictures:
        return []
    alike = (
        name
        for name, other in subject.study.sources.items()
        if other.reading.traits.has_pictures
        and other.source == own.source
        and other.reading.pictures == own.reading.pictures
    )
    return [paths.FEATURES.format(dataset=next(alike))]


@step(
    settings=lambda subject: subject.corpus.vocabulary,
    inputs={"tokens": paths.TOKENS, "features": features_of},
    outputs={"corpus": paths.CORPUS},
    resources=PREPARING,
)
def filter_vocabulary(settings: Vocabulary, tokens: Path, features: list[Path], corpus: Path) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.corpus.vocabulary import restrict, with_features

    restricted = restrict(Corpus.load(tokens), settings)
    if features:
        restricted = with_features(restricted, features[0])
    restricted.save(corpus)
