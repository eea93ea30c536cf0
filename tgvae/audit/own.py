"""The audit of a run. It passes if the workflow has nothing to do, and no digest vouches for a forgery."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from tgvae.audit.findings import Finding
from tgvae.audit.records import alterations, tables_that_differ
from tgvae.config.schema import Config
from tgvae.corpus.local import data_folder, how_to_bring
from tgvae.corpus.prepared import Corpus
from tgvae.files import read_json
from tgvae.pipeline import paths
from tgvae.pipeline.graph import JobGraph
from tgvae.pipeline.job import Job, public_names
from tgvae.pipeline.selection import Selection
from tgvae.pipeline.study import Study


def audit_run(config: Config, study: Study, has_gpu: bool) -> list[Finding]:
    """Without `datasets` in the config, it takes those that the run has begun."""
    folder = Path(config.results, study.name)
    asked = study.narrowed(config.datasets)
    begun = [name for name in asked if config.datasets or _is_begun(folder, name)] or asked
    selection = Selection(config.model_copy(update={"datasets": begun}), study, has_gpu)
    graph = selection.graph

    found = [Finding(f"data/{name}/", "not run", fails=False) for name in asked if name not in begun]
    for name in selection.outdated:
        found.append(Finding(paths.RECORD.format(cell=name), "out of date, and in no table", fails=False))
    if selection.missing:
        return found + [
            Finding(f"data/{name}/", how_to_bring(name, study.sources[name], data_folder()))
            for name in selection.missing
        ]
    found += dict.fromkeys(_not_current(graph, selection.jobs))
    if not any(finding.fails for finding in found):  # these open the files, so they come after the digests
        found += overlaps(study, folder)
        found += _forgeries(graph)
    return found


def _is_begun(folder: Path, dataset: str) -> bool:
    traces = [paths.CORPUS.format(dataset=dataset), paths.lineage("filter_vocabulary", dataset)]
    return any((folder / path).exists() for path in traces) or any(folder.glob(f"records/{dataset}_*"))


def _not_current(graph: JobGraph, jobs: list[Job]) -> Iterator[Finding]:
    """Each cause once, with what follows from it."""
    for job in jobs:
        follows = not all(map(graph.is_current, graph.before(job)))
        for reason in graph.folder.reasons(job):
            if not (follows and reason.may_be_inherited):
                yield Finding(reason.file, reason.problem, dependants=_dependants(graph, reason.file, jobs))


def _dependants(graph: JobGraph, name: str, jobs: list[Job]) -> tuple[str, ...]:
    """The files that are made from `name`, directly or not. `jobs` have their sources first."""
    affected = {name: None}
    for job in jobs:
        if affected.keys() & public_names(job.read, graph.folder.path).keys():
            affected |= dict.fromkeys(job.written)
    return tuple(affected)[1:]


def _forgeries(graph: JobGraph) -> Iterator[Finding]:
    """Files whose digests were changed along with them."""
    records = graph.job("tables").read
    for name in records:
        yield from (Finding(name, problem) for problem in alterations(read_json(graph.folder.path / name)))
    for name in tables_that_differ(
        graph.study.report, graph.folder.path, records, graph.job("tables").written
    ):
        yield Finding(name, "differs from what its records give")


def overlaps(study: Study, folder: Path) -> Iterator[Finding]:
    """By all of a document's words, or of a pair's source."""
    for dataset, entry in study.corpora.items():
        tokens = paths.TOKENS.format(dataset=dataset)
        if not (folder / tokens).is_file():
            continue
        keys = {}
        for name, split in Corpus.load(folder / tokens).splits.items():
            documents = (source for source, *_ in split.pairs()) if entry.reading.pairs else split.documents()
            keys[name] = {hash(document.tobytes()) for document in documents}
        for first, second in combinations(keys, 2):
            if shared := len(keys[first] & keys[second]):
                problem = f"{first} and {second} share {shared} documents"
                if entry.reading.traits.has_published_splits:
                    yield Finding(tokens, f"{problem}, as in the published splits", fails=False)
                else:
                    yield Finding(tokens, problem)
