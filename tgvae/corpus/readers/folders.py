"""A folder with pictures or clips. A file counts by its name, wherever in the folder it lies."""

import filecmp
import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from tgvae.corpus.sentences import Document
from tgvae.errors import UserError
from tgvae.files import files_in
from tgvae.lines import lines

WORD = re.compile(r"\w+(?:-\w+)*|'s\b")  # as in the COCO scorer, punctuation does not count
MOST_PICTURES = 10  # of an article


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.files = [name for name in files_in(path) if not name.startswith("__MACOSX")]
        self.by_name = defaultdict(list)
        for name in self.files:
            self.by_name[PurePosixPath(name).name.lower()].append(name)

    def find(self, name: str) -> str:
        if not (found := self.by_name.get(name.lower())):
            raise UserError(f"{self.path} lacks {name}. Put it anywhere in that folder.")
        first, *copies = found
        for copy in copies:
            if not filecmp.cmp(self.path / first, self.path / copy, shallow=False):
                raise UserError(f"{self.path} has {first} and {copy}, which differ. Take one away.")
        return first

    def lines(self, name: str) -> list[str]:
        with (self.path / name).open("rb") as file:
            return [line.strip() for line in lines(file, name) if line.strip()]


def captioned(pool: str, picture: str, captions: list[str]) -> Document:
    return Document(pool, "\n".join(" ".join(WORD.findall(text)) for text in captions), pictures=(picture,))
