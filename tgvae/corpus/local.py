"""Sources that the user keeps: at a path, or in the folder named by TGVAE_DATA."""

import os
from pathlib import Path

from tgvae.config.corpus import CorpusEntry
from tgvae.errors import UserError


def data_folder() -> Path | None:
    if not (name := os.environ.get("TGVAE_DATA")):
        return None
    if not (folder := Path(name).expanduser().resolve()).is_dir():
        raise UserError(f"TGVAE_DATA names {folder}, which is no folder. Correct it, or unset it.")
    return folder


def local_files(corpus: CorpusEntry, folder: Path | None) -> list[Path]:
    """All the files of a corpus, or none if any is missing."""
    if corpus.source.path:
        path = Path(corpus.source.path).expanduser().absolute()
        return [path] if path.exists() else []
    if not folder:
        return []
    found = [[folder / name for name in names if (folder / name).exists()] for names in _names(corpus)]
    return [paths[0] for paths in found] if all(found) else []


def how_to_bring(dataset: str, corpus: CorpusEntry, folder: Path | None) -> str:
    if corpus.source.path:
        return (
            f"The corpus `{dataset}` is missing: there is no {corpus.source.path}. Correct its `source.path`."
        )
    lacking = [
        names for names in _names(corpus) if not folder or not any((folder / n).exists() for n in names)
    ]
    files = ", ".join(names[0] for names in lacking)
    where = f"{folder} (TGVAE_DATA)" if folder else "a folder, and name that folder in TGVAE_DATA"
    return (
        f"The corpus `{dataset}` is missing, and cannot be downloaded for you. "
        f"Get it from {corpus.source.licensed_from}. Put {files} in {where}."
    )


def _names(corpus: CorpusEntry) -> list[list[str]]:
    if not (files := corpus.reading.traits.files):
        return [[corpus.source.file]]
    return [[f"{corpus.source.file}/{name}" for name in names] for names in files]
