"""Readers of folders with pictures or clips. A file counts by its name, wherever in the folder it lies."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from posixpath import normpath

from tgvae.corpus.own import columns, tables
from tgvae.corpus.own.decoding import lines
from tgvae.corpus.own.documents import SPLIT_NAMES
from tgvae.corpus.own.members import Member
from tgvae.corpus.sentences import Document
from tgvae.errors import UserError
from tgvae.files import files_in

WORD = re.compile(r"\w+(?:-\w+)*|'s\b")  # as in the COCO scorer, punctuation does not count
MOST_PICTURES, DISTRACTORS = 10, 3  # of an article
MSVD_ENDS = {"train": 1200, "valid": 1300, "test": 1970}  # by the number in youtube_mapping.txt


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.files = [name for name in files_in(path) if not name.startswith("__MACOSX")]
        self.by_name = {PurePosixPath(name).name.lower(): name for name in self.files}

    def find(self, name: str) -> str:
        if name.lower() not in self.by_name:
            raise UserError(f"{self.path} lacks {name}. Put it anywhere in that folder.")
        return self.by_name[name.lower()]

    def lines(self, name: str) -> list[str]:
        with (self.path / name).open("rb") as file:
            return [line.strip() for line in lines(file, name) if line.strip()]


def _captioned(pool: str, picture: str, captions: list[str]) -> Document:
    return Document(pool, "\n".join(" ".join(WORD.findall(text)) for text in captions), pictures=(picture,))


def _flickr8k(path: Path) -> Iterator[Document]:
    folder, captions = Folder(path), defaultdict(list)
    for line in folder.lines(folder.find("Flickr8k.token.txt")):
        name, _, caption = line.partition("#")
        captions[name].append(caption[1:])
    for pool, part in {"train": "train", "valid": "dev", "test": "test"}.items():
        for name in folder.lines(folder.find(f"Flickr_8k.{part}Images.txt")):
            yield _captioned(pool, folder.find(name), captions[name])


def _flickr8k_articles(path: Path) -> Iterator[Document]:
    """A constructed task: four captions are the text and the fifth is its summary. Their picture is shown
    among others of the same split. In training, each caption takes its turn as the summary."""
    pools, draw = defaultdict(list), random.Random(0)
    for document in _flickr8k(path):
        pools[document.pool].append(document)
    for pool, documents in pools.items():
        for document in documents:
            captions = document.text.split("\n")
            for turn in range(len(captions) if pool == "train" else 1):
                others = [other for other in draw.sample(documents, DISTRACTORS + 1) if other is not document]
                shown = [each.pictures[0] for each in (document, *others[:DISTRACTORS])]
                draw.shuffle(shown)
                text = " . ".join(captions[turn + 1 :] + captions[:turn])
                yield Document(pool, text, (captions[turn],), pictures=tuple(shown), marked=document.pictures)


def _karpathy(path: Path) -> Iterator[Document]:
    folder = Folder(path)
    named = [name for name in folder.by_name if re.fullmatch(r"dataset(_\w+)?\.json", name)]
    if len(named) != 1:
        raise UserError(f"{path} must hold one split file, such as dataset_coco.json, and has {len(named)}.")
    for image in json.loads((path / folder.find(named[0])).read_bytes())["images"]:
        pool = (SPLIT_NAMES | {"restval": "train"})[image["split"]]
        yield _captioned(
            pool, folder.find(image["filename"]), [" ".join(s["tokens"]) for s in image["sentences"]]
        )


def _msvd(path: Path) -> Iterator[Document]:
    """Clips that the folder lacks are dropped, and counted as empty."""
    folder, captions, pools = Folder(path), defaultdict(list), {}
    for line in folder.lines(folder.find("AllVideoDescriptions.txt")):
        if not line.startswith("#"):
            name, *words = line.split()
            captions[name].append(" ".join(words))
    if mapping := folder.by_name.get("youtube_mapping.txt"):
        for name, number in map(str.split, folder.lines(mapping)):
            pools[name] = next(
                pool for pool, end in MSVD_ENDS.items() if int(number.removeprefix("vid")) <= end
            )
    clips = {PurePosixPath(name).stem: name for name in folder.files}
    for name, texts in captions.items():
        yield _captioned(pools.get(name, "any"), clips.get(name, ""), texts if name in clips else [])


def _msmo(path: Path) -> Iterator[Document]:
    """PART/article/ID.txt with @title, @body and @summary; PART/img/ID_N.jpg; image_annotation.txt."""
    folder, pictures = Folder(path), defaultdict(list)
    marked = {
        Path(word).stem for line in folder.lines(folder.find("image_annotation.txt")) for word in line.split()
    }
    for name in sorted(folder.files, key=lambda name: (len(name), name)):
        if found := re.search(r"(?:^|/)img/(\w+)_\d+\.\w+$", name):
            pictures[found[1]].append(name)
    for name in folder.files:
        if found := re.search(r"([^/]*)/article/(\w+)\.txt$", name):
            _, *marks = re.split(r"@(title|body|summary)\b", "\n".join(folder.lines(name)))
            parts = list(zip(marks[::2], marks[1::2], strict=True))
            body, summary = (
                "\n".join(text for mark, text in parts if mark == kind) for kind in ("body", "summary")
            )
            shown = tuple(pictures[found[2]][:MOST_PICTURES])
            pool = SPLIT_NAMES.get(found[1].removesuffix("_data"), "train")
            yield Document(
                pool,
                body,
                (summary,),
                pictures=shown,
                marked=tuple(n for n in shown if Path(n).stem in marked),
            )


def _illustrated(path: Path) -> Iterator[Document]:
    """JSON Lines of `text`, `summary` and `pictures` (paths from the file); perhaps `marked`, `split`."""
    for name in (name for name in files_in(path) if name.lower().endswith(".jsonl")):
        for row in tables.rows(Member(name, partial(Path.open, path / name, "rb")), ()):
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


READERS: dict[str, Callable[..., Iterator[Document]]] = {
    "flickr8k": _flickr8k,
    "flickr8k-articles": _flickr8k_articles,
    "karpathy": _karpathy,
    "msvd": _msvd,
    "msmo": _msmo,
    "illustrated": _illustrated,
}
