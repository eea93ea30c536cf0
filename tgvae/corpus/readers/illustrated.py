"""The layout `illustrated`: a user's own articles with pictures."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from posixpath import normpath

from tgvae.config.corpus import Reading
from tgvae.corpus.own import choosing, naming, tables
from tgvae.corpus.own.account import Account
from tgvae.corpus.own.columns import as_text
from tgvae.corpus.own.members import members
from tgvae.corpus.readers.folders import MOST_PICTURES
from tgvae.corpus.sentences import Document
from tgvae.errors import UserError


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    account = Account(str(source[0]))
    yield from account.prepared(_rows(source[0], reading, account), reading)
    account.tell()


def _rows(folder: Path, reading: Reading, account: Account) -> Iterator[Document]:
    """JSON of `text`, `summary` and `pictures` (paths from the file); perhaps `marked` and `split`."""
    with members(folder) as found:
        if not (listings := [member for member in found if choosing.kind_of(member) == "json"]):
            raise UserError(f"{folder} holds no JSON Lines file of articles.")
        chosen = choosing.of_one_kind(listings, folder)
        pools = dict.fromkeys(chosen, "any") if reading.no_splits else choosing.with_splits(chosen, folder)
        account.skipped = [
            member.name for member in found if choosing.kind_of(member) and member not in pools
        ]
        for member, pool in pools.items():
            for row in tables.rows(member, (), reading.encoding):
                if missing := {"text", "summary", "pictures"} - row.keys():
                    raise UserError(
                        f"A row of {member.name} lacks `{min(missing)}`. It has: {', '.join(row)}."
                    )
                mark = "" if reading.no_splits else as_text(row.get("split"))
                yield Document(
                    naming.split_of(mark, "split", member.name) if mark else pool,
                    as_text(row["text"]),
                    (as_text(row["summary"]),),
                    pictures=_paths(member.name, row["pictures"])[:MOST_PICTURES],
                    marked=_paths(member.name, row.get("marked")),
                )


def _paths(table: str, value: object) -> tuple[str, ...]:
    names = filter(None, map(as_text, value if isinstance(value, list) else [value]))
    return tuple(normpath(PurePosixPath(table).parent / name.replace("\\", "/")) for name in names)
