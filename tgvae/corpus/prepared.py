"""A corpus as flat arrays of word ids, and its file format."""

import json
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from tgvae.errors import UserError

FORMAT = 1
SPECIAL_WORDS = ("</s>", "<unk>")
END, UNKNOWN = 0, 1
SPLITS = ("train", "valid", "test")
HELD_OUT = ("valid", "test")


@dataclass(frozen=True)
class Split:
    """END follows each sentence and also opens the stream, so it serves as the start symbol too."""

    tokens: np.ndarray  # [1 + N]
    bounds: np.ndarray  # [documents + 1]; document d is tokens[bounds[d] : bounds[d + 1]]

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
        return Split(self.tokens[: bounds[-1]], bounds)

    def documents(self) -> list[np.ndarray]:
        """Each document's words, without the ends of sentences."""
        return [(part := self.tokens[a:b])[part != END] for a, b in pairwise(self.bounds)]

    def sentences(self) -> list[np.ndarray]:
        return [self.tokens[a + 1 : b] for a, b in pairwise(np.flatnonzero(self.tokens == END))]


@dataclass(frozen=True)
class Lexicon:
    words: list[str]  # [V], SPECIAL_WORDS first
    topic_words: list[int]  # [D], the ids of the words that topics are made of

    def topic_index(self) -> np.ndarray:
        """[V]: each word's place among the topic words, or D if it is none."""
        index = np.full(len(self.words), len(self.topic_words), np.int32)
        index[self.topic_words] = np.arange(len(self.topic_words))
        return index

    def spell(self, ids: Any) -> str:
        return " ".join(self.words[index] for index in ids)


@dataclass(frozen=True)
class Corpus:
    lexicon: Lexicon
    splits: dict[str, Split]
    notes: dict[str, Any]  # what preparation found: dropped documents, an unofficial source

    def statistics(self) -> dict[str, Any]:
        counts = {"lm_vocab": len(self.lexicon.words), "tm_vocab": len(self.lexicon.topic_words)}
        for name, split in self.splits.items():
            ends = int((split.tokens == END).sum())
            sizes = {"docs": len(split), "sents": ends - 1, "tokens": len(split.tokens) - ends}
            counts |= {f"{name}_{unit}": size for unit, size in sizes.items()}
        return counts | self.notes

    def save(self, path: Path) -> None:
        header = {"format": FORMAT, "lexicon": vars(self.lexicon), "notes": self.notes}
        arrays: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
        smallest = np.min_scalar_type(len(self.lexicon.words))
        for name, split in self.splits.items():
            arrays |= {f"{name}_tokens": split.tokens.astype(smallest), f"{name}_bounds": split.bounds}
        np.savez_compressed(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as file:
            header = json.loads(file["header"].tobytes())
            if header["format"] > FORMAT:
                raise UserError(f"{path} was prepared by a newer tgvae. Upgrade, or prepare it again.")
            splits = {n: Split(file[f"{n}_tokens"].astype(np.int32), file[f"{n}_bounds"]) for n in SPLITS}
        return cls(Lexicon(**header["lexicon"]), splits, header["notes"])
