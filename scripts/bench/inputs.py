"""The real corpora that the races run on. They are prepared once, in results/bench."""

from functools import cache
from pathlib import Path

from tgvae import layout
from tgvae.config.schema import Config
from tgvae.config.study import read_config
from tgvae.corpus.local import data_folder, local_files
from tgvae.corpus.prepared import Corpus

FOLDER = Path("results/bench")


@cache
def config() -> Config:
    return read_config([Path("config.yaml")])


def source(dataset: str) -> list[Path]:
    from tgvae.corpus.download import download

    entry, path = config().corpora[dataset], layout.SOURCE.format(dataset=dataset)
    if not (kept := local_files(entry, data_folder())):
        download(entry.source, FOLDER, layout.lineage("download", dataset), source=path)
    return kept or [(FOLDER / path).absolute()]


def prepare(dataset: str, folder: Path) -> Path:
    from tgvae.corpus.tokenise import tokenise
    from tgvae.corpus.vocabulary import filter_vocabulary

    entry, tokens, corpus = (
        config().corpora[dataset],
        *(p.format(dataset=dataset) for p in (layout.TOKENS, layout.CORPUS)),
    )
    tokenise(
        entry.tokenising, folder, layout.lineage("tokenise", dataset), source=source(dataset), tokens=tokens
    )
    filter_vocabulary(
        entry.vocabulary, folder, layout.lineage("filter_vocabulary", dataset), tokens=tokens, corpus=corpus
    )
    return folder / corpus


def corpus(dataset: str) -> Corpus:
    path = FOLDER / layout.CORPUS.format(dataset=dataset)
    return Corpus.load(path if path.exists() else prepare(dataset, FOLDER))
