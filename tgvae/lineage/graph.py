"""A study's lineage, read back as a graph in which a file is its name and its digest."""

from pathlib import Path
from typing import Any

from tgvae.errors import UserError
from tgvae.files import read_json, sha256

File = tuple[str, str]
Entry = dict[str, Any]


class Graph:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.makers: dict[File, Entry] = {}
        # Published records come without the lineage folder, but carry their own.
        for path in [*sorted(folder.glob("records/*.json")), *sorted(folder.glob("lineage/*/*.json"))]:
            name = path.relative_to(folder).as_posix()
            try:
                content = read_json(path)
                if "step" in content:
                    # A record's job also reads the lineage that it quotes. That is no source of a number.
                    read = {n: d for n, d in content["inputs"].items() if not n.startswith("lineage/")}
                    entries = [content | {"inputs": read}]
                else:
                    parts = dict(parts_of(content["lineage"]))
                    gathering = {"step": "record", "inputs": parts, "outputs": {name: sha256(path)}}
                    entries = [*content["lineage"], gathering]
                self.makers |= {file: entry for entry in entries for file in entry["outputs"].items()}
            except (OSError, ValueError, KeyError, TypeError, AttributeError):
                continue  # the audit names such a file

    @classmethod
    def around(cls, path: Path) -> tuple["Graph", File]:
        """The graph of the study that holds `path`, and that file in it."""
        path = path.resolve()
        folder = next((parent for parent in path.parents if (parent / "lineage").is_dir()), None)
        if not folder:
            raise UserError(f"{path} is in no study. Name a file under results/STUDY.")
        graph = cls(folder)
        file = (path.relative_to(folder).as_posix(), sha256(path))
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


def parts_of(lineage: list[Entry]) -> list[File]:
    """The files that a record joins: those in its lineage that no step of it read."""
    read = {name for entry in lineage for name in entry["inputs"]}
    return [file for entry in lineage for file in entry["outputs"].items() if file[0] not in read]
