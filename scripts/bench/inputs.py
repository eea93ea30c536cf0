"""The real corpora that the races run on. They are prepared once, in results/bench."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from tgvae.config.schema import Config
from tgvae.corpus.prepared import Corpus
from tgvae.pipeline import paths
from tgvae.pipeline.graph import JobGraph
from tgvae.pipeline.resolving import read_config, resolve
from tgvae.pipeline.running import run

FOLDER = Path("results/bench")


@cache
def config() -> Config:
    return read_config([Path("config.yaml")])


def _graph(dataset: str, folder: Path) -> JobGraph:
    """Of a study that reads only this corpus."""
    study = resolve(config(), "quick")
    return JobGraph(replace(study, corpora={dataset: config().corpora[dataset]}, references={}), folder)


def source(dataset: str) -> list[Path]:
    graph = _graph(dataset, FOLDER)
    if not graph.local[dataset]:
        run(graph.job("download", dataset), FOLDER)
    return graph.local[dataset] or [(FOLDER / paths.SOURCE.format(dataset=dataset)).absolute()]


def prepare(dataset: str, folder: Path) -> Path:
    graph = _graph(dataset, folder)
    run(replace(graph.job("tokenise", dataset), inputs={"source": list(map(str, source(dataset)))}), folder)
    run(graph.job("filter_vocabulary", dataset), folder)
    return folder / paths.CORPUS.format(dataset=dataset)


def corpus(dataset: str) -> Corpus:
    path = FOLDER / paths.CORPUS.format(dataset=dataset)
    return Corpus.load(path if path.exists() else prepare(dataset, FOLDER))
