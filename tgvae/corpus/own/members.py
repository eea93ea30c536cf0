"""The files that a path stands for: itself, or those in a folder or an archive. Nothing is unpacked."""

import lzma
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
    UnicodeError,
    RuntimeError,
    zstd.ZstdError,
)
ABOUT_THE_FOLDER = ("readme", "license", "licence")


class Member(NamedTuple):
    name: str
    raw: Callable[[], Any]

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
    with naming_damage(path), ExitStack() as stack:
        if path.is_dir():
            found = [Member(name, partial(Path.open, path / name, "rb")) for name in files_in(path)]
        elif path.suffix.lower() == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(path))
            found = [Member(n, partial(archive.open, n)) for n in sorted(archive.namelist()) if n[-1] != "/"]
        elif path.name.lower().endswith(TARS):
            tar = stack.enter_context(tarfile.open(path))  # in its own order, since going back is slow
            found = [Member(each.name, partial(tar.extractfile, each)) for each in tar if each.isfile()]
        else:
            yield [Member(path.name, partial(path.open, "rb"))]
            return
        yield list(filter(_is_content, found))


def _is_content(member: Member) -> bool:
    hidden = any(part.startswith((".", "__macosx")) and part != ".." for part in member.path.parts)
    return not hidden and member.path.stem not in ABOUT_THE_FOLDER
