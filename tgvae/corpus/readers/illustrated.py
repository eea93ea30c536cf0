"""The layout `illustrated`: a user's own articles with pictures."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from posixpath import normpath

from tgvae.config.corpus import Reading
from tgvae.corpus.own import columns, tables
from tgvae.corpus.own.documents import SPLIT_NAMES
from tgvae.corpus.own.members import Member
from tgvae.corpus.readers.folders import MOST_PICTURES
from tgvae.corpus.sentences import Document
from tgvae.errors import UserError
from tgvae.files import files_in


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    """JSON Lines of `text`, `summary` and `pictures` (paths from the file); perhaps `marked`, `split`."""
    for name in (name for name in files_in(source[0]) if name.lower().endswith(".jsonl")):
        for row in tables.rows(Member(name, partial(Path.open, source[0] / name, "rb")), ()):
            if missing := {"text", "summary", "pictures"} - row.keys():
                raise UserError(f"A row of {name} lacks `{min(missing)}`. It has: {', '.join(row)}.")
            shown, marked = (_paths(name, row.get(key)) for key in ("pictures", "marked"))
            pool = SPLIT_NAMES.get(str(row.get("split") or PurePosixPath(name).stem).lower(), "any")
            text, summary = (columns.as_text(row[key]) for key in ("text", "summary"))
            yield Document(pool, text, (summary,), pictures=shown[:MOST_PICTURES], marked=marked)


def _paths(table: str, value: str | list[str] | None) -> tuple[str, ...]:
    names = [value] if isinstance(value, str) else value or []
    return tuple(
        normpath(PurePosixPath(table).parent / str(name).replace("\\", "/")) for name in names if name
    )
