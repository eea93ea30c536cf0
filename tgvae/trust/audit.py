"""Checking a study by content, never by modification times."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tgvae import layout
from tgvae.config.report import Report
from tgvae.config.steps import OF_STUDY, code_of, settings_of
from tgvae.config.study import Study
from tgvae.corpus.local import data_folder, local_files
from tgvae.corpus.prepared import Corpus
from tgvae.errors import UserError
from tgvae.files import read_json, sha256
from tgvae.lineage.graph import Entry, Graph, dependants
from tgvae.lineage.step import public_settings
from tgvae.report.results import Results
from tgvae.report.tables import render

DEPENDANTS_SHOWN = 4


class Finding(NamedTuple):
    file: str
    problem: str
    fails: bool = True
    dependants: tuple[str, ...] = ()

    def __str__(self) -> str:
        text = f"{'FAIL' if self.fails else 'note'}  {self.file}: {self.problem}"
        if self.fails and self.dependants:
            more = len(self.dependants) - DEPENDANTS_SHOWN
            text += f"\n      made from it: {', '.join(self.dependants[:DEPENDANTS_SHOWN])}"
            text += f" and {more} more" * (more > 0)
        return text


def audit(study: Study, folder: Path, published: bool, strict: bool = False) -> list[Finding]:
    """Published results lack data and weights, and may be of earlier code. Neither fails them by itself."""
    graph, finals = Graph(folder), [layout.lineage("tables", "study")]
    if not (folder / finals[0]).is_file():
        raise UserError(f"{folder} has no tables with a lineage. Run the study to its end first.")
    finals += [] if published else [layout.lineage(step, "study") for step in ("figures", "page")]
    found = [Finding(name, "unreadable") for name in graph.unreadable]
    found += [Finding(name, "missing") for name in finals if not (folder / name).is_file()]
    if any(finding.file in finals for finding in found):
        return found
    tables, *others = (read_json(folder / name) for name in finals)
    entries = graph.entries([file for entry in (tables, *others) for file in entry["outputs"].items()])

    found += _contents(study, graph, entries, published)
    unharmed = not any(finding.fails for finding in found)
    found += _staleness(study, entries, published, strict)
    listed = {f"records/{name}.json" for name in study.cells} - tables["inputs"].keys()
    found += [
        Finding(name, "finished, but not in the tables")
        for name in sorted(listed)
        if (folder / name).exists()
    ]
    if unharmed:  # these open the files, so they come after the digests
        found += _overlaps(study, folder)
        reformatted = published and any(finding.file in layout.METRICS for finding in found)
        found += _tables(folder, tables, fails=not reformatted)
    return [finding._replace(dependants=tuple(dependants(finding.file, entries))) for finding in found]


def _contents(study: Study, graph: Graph, entries: list[Entry], published: bool) -> Iterator[Finding]:
    files = dict.fromkeys(
        file for entry in entries for side in ("inputs", "outputs") for file in entry[side].items()
    )
    kept = (
        *(path for corpus in study.sources.values() for path in local_files(corpus, data_folder())),
        *(path for plan in study.externals.values() for path in plan.given() if path.exists()),
    )
    sources = set() if published else {(path.name, sha256(path)) for path in set(kept)}
    absent: Counter[str] = Counter()
    # The report only quotes the published records, which have their own audit.
    quoted = {name for entry in entries if entry["step"] == "page" for name in entry["inputs"]}
    for name, digest in files:
        path, (top, *_) = graph.folder / name, PurePosixPath(name).parts
        if top == "external":
            if name in quoted:
                continue
            base = path.name.partition("#")[0]
            if base not in dict(sources):
                absent[top] += 1
            elif (base, digest) not in sources:
                yield Finding(name, "differs from the file that is there now")
        elif published and top in ("data", "models", "cells"):
            absent[top] += 1
        elif not path.is_file():
            yield Finding(name, "missing")
        elif (actual := sha256(path)) != digest:
            remade = "code" in graph.makers.get((name, actual), {})
            yield Finding(name, "made again after other files were made from it" if remade else "altered")
        elif (name, digest) not in graph.makers:
            yield Finding(name, "has no lineage")
    for top, count in absent.items():
        yield Finding(f"{top}/", f"{count} files not fetched", fails=False)


def _staleness(study: Study, entries: list[Entry], published: bool, strict: bool) -> Iterator[Finding]:
    for entry in entries:
        # A published record's own making has no code.
        if "code" in entry and (changed := _changes(study, entry)):
            commit = (entry["commit"] or "unknown")[:10] + " with uncommitted edits" * bool(entry["dirty"])
            problem = f"made at commit {commit}; {' and '.join(changed)} changed since"
            yield Finding(next(iter(entry["outputs"])), problem, fails=strict or not published)


def _changes(study: Study, entry: Entry) -> list[str]:
    # The first output names the dataset or cell: data/DATASET/..., models/CELL/..., records/CELL.json.
    name = [*next(iter(entry["outputs"])).removesuffix(".json").split("/"), ""][1]
    if entry["step"] not in OF_STUDY and name not in {*study.cells, *study.trials, *study.sources}:
        return ["the list of cells"]
    if entry["step"] == "trial" and name not in study.trials:
        return ["the list of trials"]
    settings = settings_of(study, entry["step"], name)
    now = public_settings(settings)
    changed = [f"`{key}`" for key in now if key != "seconds" and now[key] != entry["settings"].get(key)]
    return changed + ["the code"] * (code_of(entry["step"], settings) != entry["code"])


def _overlaps(study: Study, folder: Path) -> Iterator[Finding]:
    """By all of a document's words, or of a pair's source."""
    for dataset, entry in study.corpora.items():
        if not (path := folder / layout.TOKENS.format(dataset=dataset)).is_file():
            continue
        keys = {}
        for name, split in Corpus.load(path).splits.items():
            documents = (source for source, *_ in split.pairs()) if entry.reading.pairs else split.documents()
            keys[name] = {hash(document.tobytes()) for document in documents}
        for first, second in combinations(keys, 2):
            if shared := len(keys[first] & keys[second]):
                problem = f"{first} and {second} share {shared} documents"
                published = entry.reading.has_published_splits
                if published:
                    problem += ", as in the published splits"
                yield Finding(layout.TOKENS.format(dataset=dataset), problem, fails=not published)


def _tables(folder: Path, tables: Entry, fails: bool) -> Iterator[Finding]:
    """Build them again from the records. Under changed code a difference may be one of format alone."""
    settings = Report(
        **{key: value for key, value in tables["settings"].items() if key in Report.model_fields}
    )
    texts = render(Results.load(settings, [folder / name for name in tables["inputs"]]))
    for name in tables["outputs"]:
        if texts.get(PurePosixPath(name).name, "").encode() != (folder / name).read_bytes():
            yield Finding(name, "differs from what its records give today", fails)
