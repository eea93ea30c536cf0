"""The files that a path stands for: itself, or those in a folder or an archive. Nothing is unpacked."""

import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from compression import zstd
from smart_open.compression import compression_wrapper, get_supported_extensions

from tgvae.errors import UserError
from tgvae.files import files_in

TARS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    KeyError,
    OSError,
    ValueError,
    RuntimeError,
    zstd.ZstdError,
)
STANDARD_INPUT = Path("-")


class Member(NamedTuple):
    name: str
    raw: Callable[[], Any]
    size: int = 0  # in bytes

    @classmethod
    def at(cls, path: Path, name: str = "") -> "Member":
        return cls(name or path.name, partial(path.open, "rb"), path.stat().st_size)

    @property
    def path(self) -> PurePosixPath:
        """In lower case, and without the suffix of its compression."""
        path = PurePosixPath(self.name.lower().lstrip("/"))
        return path.with_suffix("") if path.suffix in get_supported_extensions() else path

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with naming_damage(self.name), self.raw() as raw:
            yield compression_wrapper(raw, "rb", filename=self.name.lower())


@contextmanager
def naming_damage(name: object) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise UserError(
            f"{name} is damaged, or cannot be read as this kind of corpus ({error}). "
            "Replace it with a whole copy, or delete it if it can be downloaded again."
        ) from error


@contextmanager
def members(path: Path) -> Iterator[list[Member]]:
    if path != STANDARD_INPUT and not path.exists():
        raise UserError(f"There is no {path}. Name a file, a folder or an archive of text.")
    with naming_damage(path), ExitStack() as stack:
        if path.is_dir():
            found = [Member.at(path / name, name) for name in files_in(path)]
        elif not path.is_file():  # a pipe can be read only once
            content = sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes()
            found = [Member(path.name, partial(io.BytesIO, content))]
        elif path.suffix.lower() == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(path))
            entries = (each for each in archive.infolist() if not each.is_dir())
            found = [Member(each.filename, partial(archive.open, each), each.file_size) for each in entries]
            found.sort(key=lambda member: member.name)
        elif path.name.lower().endswith(TARS):
            tar = stack.enter_context(tarfile.open(path))  # in its own order, since going back is slow
            found = [Member(e.name, partial(tar.extractfile, e), e.size) for e in tar if e.isfile()]
        else:
            found = [Member.at(path)]
        yield [member for member in found if member.name == path.name or not _is_hidden(member)]


def _is_hidden(member: Member) -> bool:
    return any(part.startswith((".", "__macosx", "~$")) and part != ".." for part in member.path.parts)
