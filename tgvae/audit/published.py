"""The audit of published results. They lack data and weights, and may be of earlier code."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tgvae.audit.findings import Finding
from tgvae.audit.records import (
    alterations,
    has_other_code,
    on_other_tokens,
    other_settings,
    tables_that_differ,
)
from tgvae.config.report import Report
from tgvae.errors import UserError
from tgvae.files import read_json
from tgvae.lineage.graph import Entry
from tgvae.metrics.record import Record
from tgvae.pipeline.current import commit_of
from tgvae.pipeline.graph import JobGraph
from tgvae.pipeline.study import Study


def audit_published(study: Study, folder: Path, strict: bool) -> list[Finding]:
    graph = JobGraph(study, folder)
    tables = graph.folder.entry(graph.job("tables").lineage)
    if not tables:
        raise UserError(f"{folder} has no tables with a lineage. Run the study to its end first.")
    files = tables["inputs"] | tables["outputs"]
    for step in ("figures", "page"):  # which the first release did not publish
        files |= (graph.folder.entry(graph.job(step).lineage) or {}).get("outputs", {})
    found = [
        Finding(name, "altered" if digest else "missing")
        for name, digest in graph.folder.digests(list(files)).items()
        if digest != files.get(name)
    ]
    for path in sorted(folder.glob("records/*.json")):
        if (name := path.relative_to(folder).as_posix()) not in files:
            found.append(Finding(name, "in no table"))
    if found:  # the other checks open the files
        return found

    records = {name: Record.load(folder / name) for name in tables["inputs"]}
    for name, record in records.items():
        if not record.withheld:
            found += [Finding(name, problem) for problem in alterations(read_json(folder / name))]
    if groups := on_other_tokens(records.values()):
        found.append(
            Finding("records/", f"{groups[0][0].cell.name} and {groups[1][0].cell.name} differ in tokens")
        )
    return [*found, *_ages(records, graph, strict), *_tables(tables, graph, strict)]


def _ages(records: dict[str, Record], graph: JobGraph, strict: bool) -> Iterator[Finding]:
    commits: Counter[str] = Counter()
    for name, record in records.items():
        for entry in reversed(record.lineage):
            changes = other_settings(entry, graph)
            if has_other_code(entry, graph):
                changes.append("the code")
            if changes or entry["dirty"]:
                commits[commit_of(entry)] += 1
                since = f"; {' and '.join(changes)} of `{entry['step']}` changed since" if changes else ""
                if strict:
                    yield Finding(name, f"made at {commit_of(entry)}{since}")
                break
    summary = (
        f"{len(records) - commits.total()} of {len(records)} are current; data and weights are not fetched"
    )
    if commits:
        summary += ". The rest were made at " + ", ".join(
            f"{c} ({count})" for c, count in commits.most_common()
        )
    yield Finding("records/", summary, fails=False)


def _tables(tables: Entry, graph: JobGraph, strict: bool) -> Iterator[Finding]:
    """Build them again from the records, unless the code that built them has changed."""
    if tables["code"] != graph.job("tables").code:
        yield Finding("tables/", f"made at {commit_of(tables)}; the code changed since", fails=strict)
        return
    report = Report(**tables["settings"])
    for name in tables_that_differ(report, graph.folder.path, list(tables["inputs"]), tables["outputs"]):
        yield Finding(name, "differs from what its records give")
