"""A corpus as flat arrays of word ids, and its file format."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np

from tgvae.corpus.gallery import Gallery
from tgvae.errors import UserError

FORMAT = 1
SPECIAL_WORDS = ("</s>", "<unk>")
END = 0
UNKNOWN = 1
SPLITS = ("train", "valid", "test")
HELD_OUT = ("valid", "test")


@dataclass(frozen=True)
class Split:
    """END follows each sentence and also opens the stream, so it serves as the start symbol too."""

    tokens: np.ndarray  # [1 + N]
    bounds: np.ndarray  # [documents + 1]; document d is tokens[bounds[d] : bounds[d + 1]]
    gallery: Gallery | None = None
    raw: list[list[str]] | None = None  # each document's sentences as they were written, if they were kept

    @classmethod
    def of(cls, documents: list[np.ndarray]) -> Self:
        return cls(
            np.concatenate([np.array([END], np.int32), *documents]), np.cumsum([1, *map(len, documents)])
        )

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def head(self, documents: int | None) -> "Split":
        """The first documents, or all for None. Their order is random, so this is a fair sample."""
        bounds = self.bounds if documents is None else self.bounds[: documents + 1]
        return Split(self.tokens[: bounds[-1]], bounds, self.gallery, self.raw and self.raw[:documents])

    def select(self, documents: np.ndarray) -> "Split":
        starts = self.bounds[documents]
        stops = self.bounds[documents + 1]
        bounds = np.append(1, 1 + (stops - starts).cumsum())
        tokens = np.full(bounds[-1], END, self.tokens.dtype)
        for place, start, stop in zip(bounds, starts, stops, strict=False):
            tokens[place : place + stop - start] = self.tokens[start:stop]
        raw = self.raw and [self.raw[document] for document in documents]
        return Split(tokens, bounds, self.gallery and self.gallery.select(documents), raw)

    def counts(self, size: int) -> np.ndarray:
        """[size]: how often each of the first ids occurs. In parts, since bincount widens its input."""
        parts = np.array_split(self.tokens, 1 + len(self.tokens) // 10**7)
        return np.sum([np.bincount(part, minlength=size)[:size] for part in parts], 0)

    def pairs(self) -> Iterator[list[np.ndarray]]:
        """Each document's sentences. Those of a pair are its source, then its summaries."""
        for start, stop in pairwise(self.bounds):
            yield Split(self.tokens[start - 1 : stop], self.bounds[:0]).sentences()

    def documents(self) -> Iterator[np.ndarray]:
        """Each document's words, without the ends of sentences."""
        return (part[part != END] for part in (self.tokens[a:b] for a, b in pairwise(self.bounds)))

    def sentences(self) -> list[np.ndarray]:
        return [self.tokens[a + 1 : b] for a, b in pairwise(np.flatnonzero(self.tokens == END))]


@dataclass(frozen=True)
class Lexicon:
    words: list[str]  # [V], SPECIAL_WORDS first
    topic_words: list[int]  # [D], the ids of the words that topics are made of
    masks_digits: bool = False  # the corpus writes every digit as #
    reading: dict[str, Any] = field(default_factory=dict)  # how new text must be read, if not as usual
    picture_size: int = 0  # the number of features, where documents have pictures
    any_script: bool = False  # tokenised as a user's own text is, and not by NLTK alone

    def stored(self) -> dict[str, Any]:
        optional = ("reading", "picture_size", "any_script")
        return {key: value for key, value in vars(self).items() if value or key not in optional}

    def with_unknown(self, sentences: Iterable[list[str]]) -> list[list[str]]:
        """With <unk> for each word that the vocabulary lacks."""
        known = set(self.words) - {SPECIAL_WORDS[END]}
        return [[word if word in known else SPECIAL_WORDS[UNKNOWN] for word in each] for each in sentences]

    def topic_index(self, size: int = 0) -> np.ndarray:
        """[V], or [size] if that is more: each word's place among the topic words, or D if it is none."""
        narrow = np.int16 if len(self.topic_words) < 2**15 else np.int32
        index = np.full(max(size, len(self.words)), len(self.topic_words), narrow)
        index[self.topic_words] = np.arange(len(self.topic_words))
        return index

    def spell(self, ids: Any) -> str:
        return " ".join(self.words[index] for index in ids)


def fingerprint(lexicon: Lexicon, splits: Iterable[Split]) -> str:
    """Equal for the same vocabularies, token ids and documents, whatever file or machine they came from."""
    digest = hashlib.sha256(json.dumps([lexicon.words, lexicon.topic_words]).encode())
    for split in splits:
        digest.update(np.array([len(split), *split.bounds.tolist()], "<i8").data)
        digest.update(np.ascontiguousarray(split.tokens, "<i4").data)
    return digest.hexdigest()[:16]


@dataclass(frozen=True)
class Corpus:
    lexicon: Lexicon
    splits: dict[str, Split]
    notes: dict[str, Any]  # what preparation found: dropped documents, an unofficial source
    # A paired corpus keeps the words outside its vocabulary, under ids from V on, to copy and to score them.
    rare_words: list[str] = field(default_factory=list)
    labels: dict[str, list[str]] = field(default_factory=dict)  # by split, where the source has real ones

    @cached_property
    def _spellings(self) -> np.ndarray:
        return np.array(self.lexicon.words + self.rare_words, object)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.lexicon, self.splits.values())

    @property
    def is_paired(self) -> bool:
        return bool(self.notes.get("pairs"))

    def spell(self, ids: Any) -> list[str]:
        return self._spellings[ids].tolist()

    def held_out(self, valid_documents: int) -> dict[str, Split]:
        """Part of the validation split, and every test set whole."""
        splits = {name: split for name, split in self.splits.items() if name != "train"}
        return splits | {"valid": splits["valid"].head(valid_documents)}

    def statistics(self) -> dict[str, Any]:
        counts = {"lm_vocab": len(self.lexicon.words), "tm_vocab": len(self.lexicon.topic_words)}
        for name, split in self.splits.items():
            ends = int((split.tokens == END).sum())
            sizes = {"docs": len(split), "sents": ends - 1, "tokens": len(split.tokens) - ends}
            counts |= {f"{name}_{unit}": size for unit, size in sizes.items()}
        return counts | self.notes | {"fingerprint": self.fingerprint}

    def save(self, path: Path, compressed: bool = True) -> None:
        header: dict[str, Any] = {"format": FORMAT, "lexicon": self.lexicon.stored(), "notes": self.notes}
        header |= {"splits": list(self.splits), "rare_words": self.rare_words}
        header |= {"labels": self.labels} if self.labels else {}
        if raw := {name: split.raw for name, split in self.splits.items() if split.raw}:
            header["raw"] = raw
        arrays: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
        smallest = np.min_scalar_type(len(self._spellings))
        for name, split in self.splits.items():
            tokens = split.tokens.astype(smallest) if compressed else split.tokens
            arrays |= {f"{name}_tokens": tokens, f"{name}_bounds": split.bounds}
            if gallery := split.gallery:
                arrays |= {f"{name}_shown": gallery.shown, f"{name}_marked": gallery.marked}
                arrays |= {"pictures": np.array(gallery.names, str), "features": gallery.features}
        # As np.savez_compressed does, but at zlib's lowest level, which takes a third of the time.
        with ZipFile(path, "w", ZIP_DEFLATED if compressed else ZIP_STORED, compresslevel=1) as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    np.save(file, array, allow_pickle=False)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as file:
            header = json.loads(file["header"].tobytes())
            if header["format"] > FORMAT:
                raise UserError(f"{path} was prepared by a newer tgvae. Upgrade, or prepare it again.")
            shared = (file["pictures"].tolist(), file["features"]) if "pictures" in file else None
            splits = {
                name: Split(
                    file[f"{name}_tokens"].astype(np.int32, copy=False),
                    file[f"{name}_bounds"],
                    Gallery(*shared, file[f"{name}_shown"], file[f"{name}_marked"]) if shared else None,
                    header.get("raw", {}).get(name),
                )
                for name in header["splits"]
            }
        return cls(
            Lexicon(**header["lexicon"]),
            splits,
            header["notes"],
            header["rare_words"],
            header.get("labels", {}),
        )
