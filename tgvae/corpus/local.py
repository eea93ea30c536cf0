"""Sources that the user keeps in the folder named by TGVAE_DATA."""

import os
from pathlib import Path

from tgvae.config.corpus import CorpusEntry
from tgvae.errors import UserError

# The files of a layout that is a folder, each with the names that it goes by.
FOLDERS = {"tdlm": [("train.txt",), ("valid.txt", "val.txt"), ("test.txt",)]}


def data_folder() -> Path | None:
    if not (name := os.environ.get("TGVAE_DATA")):
        return None
    if not (folder := Path(name).expanduser().resolve()).is_dir():
        raise UserError(f"TGVAE_DATA names {folder}, which is no folder. Correct it, or unset it.")
    return folder


def local_files(corpus: CorpusEntry, folder: Path | None) -> list[Path]:
    """All the files of a corpus, or none if any is missing."""
    if not folder:
        return []
    found = [[folder / name for name in names if (folder / name).is_file()] for names in _names(corpus)]
    return [paths[0] for paths in found] if all(found) else []


def how_to_bring(dataset: str, corpus: CorpusEntry, folder: Path | None) -> str:
    files = ", ".join(names[0] for names in _names(corpus))
    where = f"{folder} (TGVAE_DATA)" if folder else "a folder, and name that folder in TGVAE_DATA"
    return (
        f"The corpus `{dataset}` is missing, and cannot be downloaded for you. "
        f"Get it from {corpus.source.licensed_from}. Put {files} in {where}."
    )


def _names(corpus: CorpusEntry) -> list[list[str]]:
    if corpus.reading.layout not in FOLDERS:
        return [[corpus.source.file]]
    return [[f"{corpus.source.file}/{name}" for name in names] for names in FOLDERS[corpus.reading.layout]]
