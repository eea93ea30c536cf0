"""The tree from a file down to the raw archives, whole or narrowed to one row and metric."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from tgvae.errors import UserError
from tgvae.files import read_json, sha256
from tgvae.lineage.graph import File, Graph
from tgvae.metrics.parts import separated
from tgvae.metrics.record import Record
from tgvae.pipeline.current import commit_of
from tgvae.report.results import Row

Node = dict[str, Any]


def tree(path: Path, row: str | None = None, metric: str | None = None) -> Node:
    """`row` is a table's label for it, a model, or a cell. A step that recurs is given in full only once."""
    graph, root = Graph.around(path)
    shown: set[int] = set()
    labels: dict[str, None] = {}
    matched = []

    def grow(file: File) -> Node | None:
        node: Node = {"file": file[0], "sha256": file[1]}
        if not (entry := graph.makers.get(file)):
            return node
        inputs = list(entry["inputs"].items())
        if entry["step"] == "record" and (row or metric):
            if sha256(graph.folder / file[0]) != file[1]:
                raise UserError(f"{file[0]} has changed since {root[0]} was made. Run `tgvae audit`.")
            record = Record.load(graph.folder / file[0])
            labels[label := str(Row.of(record.cell))] = None
            scores = [s for s in record.scores if s.metric == metric]
            if row not in (None, label, record.cell.model, record.cell.name) or (metric and not scores):
                return None
            matched.append(file)
            if metric:
                node["scores"] = [
                    {k: getattr(s, k) for k in ("metric", "split", "value", "signature")} for s in scores
                ]
                part = _part_with(metric, read_json(graph.folder / file[0]))
                inputs = [source for source in inputs if source[0] == part]
        if id(entry) in shown:
            return node | {"step": entry["step"], "shown_above": True}
        shown.add(id(entry))
        about = {key: value for key, value in entry.items() if key not in ("format", "inputs", "outputs")}
        return node | about | {"inputs": list(filter(None, map(grow, inputs)))}

    grown = grow(root)
    if not grown or ((row or metric) and not matched):
        raise UserError(f"{root[0]} has no such row and metric. Its rows are: {'; '.join(labels) or 'none'}.")
    return grown


def _part_with(metric: str, record: dict[str, Any]) -> str:
    """The last part holds every score that no other does."""
    parts = separated(record)
    for name, part in parts.items():
        if part and any(score["metric"] == metric for score in part.get("scores", [])):
            return name
    return list(parts)[-1]


def drawn(node: Node, first: str = "", rest: str = "") -> Iterator[str]:
    made = node.get("step", "a source from outside the study")
    if node.get("shown_above"):
        made += " (see above)"
    if node.get("commit"):
        made += f" at {commit_of(node)}"
    yield f"{first}{node['file']}  {node['sha256'][:10]}  {made}"
    for score in node.get("scores", ()):
        yield rest + "│  {metric} {split} = {value:.6g}  {signature}".format(**score)
    inputs = node.get("inputs", [])
    for child in inputs:
        last = child is inputs[-1]
        yield from drawn(child, rest + ("└─ " if last else "├─ "), rest + ("   " if last else "│  "))


def as_prov(path: Path) -> str:
    """A file's lineage as W3C PROV-JSON: files are entities named by digest, and steps are activities."""
    from prov.model import ProvDocument

    graph, root = Graph.around(path)
    document = ProvDocument()
    document.add_namespace("sha256", "urn:sha256:")
    document.add_namespace("tgvae", "urn:tgvae:")
    for number, entry in enumerate(graph.entries([root])):
        start = datetime.fromisoformat(entry["started"]) if "started" in entry else None
        end = start and start + timedelta(seconds=entry["seconds"])
        keys = ("settings", "seed", "code", "commit", "dirty", "packages", "hardware")
        about: Any = {f"tgvae:{key}": json.dumps(entry[key]) for key in keys if key in entry}
        activity = document.activity(f"tgvae:{entry['step']}-{number}", start, end, about)
        for name, digest in entry["inputs"].items():
            activity.used(document.entity(f"sha256:{digest}", {"prov:label": name}))
        for name, digest in entry["outputs"].items():
            document.entity(f"sha256:{digest}", {"prov:label": name}).wasGeneratedBy(activity)
    return str(document.unified().serialize(indent=1))
