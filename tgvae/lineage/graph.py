"""A study's lineage, read back as a graph in which a file is its name and its digest."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tgvae.errors import UserError
from tgvae.files import read_json, sha256

File = tuple[str, str]
Entry = dict[str, Any]


class Graph:
    def __init__(self, folder: Path, with_records: bool = True) -> None:
        self.folder = folder
        self.makers: dict[File, Entry] = {}
        self.unreadable: list[str] = []
        # Published records come without the lineage folder, but carry their own.
        records = sorted(folder.glob("records/*.json")) if with_records else []
        for path in [*records, *sorted(folder.glob("lineage/*/*.json"))]:
            name = path.relative_to(folder).as_posix()
            try:
                content = read_json(path)
                entries = (
                    [content] if "step" in content else [*content["lineage"], _gathering(name, path, content)]
                )
                self.makers |= {file: entry for entry in entries for file in entry["outputs"].items()}
            except FileNotFoundError:
                continue  # Snakemake removes a job's outputs when that job starts
            except (ValueError, KeyError, TypeError):
                self.unreadable.append(name)

    @classmethod
    def around(cls, path: Path) -> tuple["Graph", File]:
        """The graph of the study that holds `path`, and that file in it."""
        path = path.resolve()
        folder = next((parent for parent in path.parents if (parent / "lineage").is_dir()), None)
        if not folder:
            raise UserError(f"{path} is in no study. Name a file under results/STUDY.")
        graph, file = cls(folder), (path.relative_to(folder).as_posix(), sha256(path))
        if file not in graph.makers:
            raise UserError(
                f"No step wrote {file[0]} as it is now. `tgvae audit` tells whether it was altered."
            )
        return graph, file

    def entries(self, files: list[File]) -> list[Entry]:
        """The steps behind `files`, each once, sources first."""
        found: dict[int, Entry] = {}

        def walk(file: File) -> None:
            if (entry := self.makers.get(file)) and id(entry) not in found:
                for source in entry["inputs"].items():
                    walk(source)
                found[id(entry)] = entry

        for file in files:
            walk(file)
        return list(found.values())


def dependants(name: str, entries: list[Entry]) -> Iterator[str]:
    """The files that were made from `name`, directly or not. `entries` have their sources first."""
    affected = {name}
    for entry in entries:
        if affected.intersection(entry["inputs"]):
            affected.update(entry["outputs"])
            yield from entry["outputs"]


def _gathering(name: str, path: Path, record: dict[str, Any]) -> Entry:
    """A record cannot hold the entry of its own making. Its parts are the files that nothing in it read."""
    read = {file for entry in record["lineage"] for file in entry["inputs"]}
    made = (file for entry in record["lineage"] for file in entry["outputs"].items())
    return {
        "step": "record",
        "inputs": {n: d for n, d in made if n not in read},
        "outputs": {name: sha256(path)},
    }
