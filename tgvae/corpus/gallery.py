"""The pictures or clips that go with a split's documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from tgvae.errors import UserError

NONE = -1


@dataclass(frozen=True)
class Gallery:
    names: list[str]  # [N], within the source's folder. All splits share these and `features`.
    features: np.ndarray  # [N, F]
    shown: np.ndarray  # [documents, P]: places in `names`, padded with NONE
    marked: np.ndarray  # [documents, P]: whether it is known to belong with the summary

    @classmethod
    def of(cls, shown: Sequence[Sequence[str]], marked: Sequence[Sequence[str]]) -> Self:
        """Still without features."""
        places = {name: place for place, name in enumerate(sorted({name for row in shown for name in row}))}
        width = max(1, *map(len, shown))
        rows = [[*row, *[""] * (width - len(row))] for row in shown]
        is_marked = [[name in known for name in row] for row, known in zip(rows, marked, strict=True)]
        numbers = [[places.get(name, NONE) for name in row] for row in rows]
        return cls(
            list(places), np.zeros((len(places), 0), np.float16), np.array(numbers), np.array(is_marked)
        )

    def select(self, documents: np.ndarray) -> Self:
        return replace(self, shown=self.shown[documents], marked=self.marked[documents])


def read_features(path: Path, names: list[str]) -> np.ndarray:
    with np.load(path, allow_pickle=False) as file:
        places = {name: place for place, name in enumerate(file["names"].tolist())}
        if missing := [name for name in names if name not in places]:
            raise UserError(
                f"The corpus's folder lacks {len(missing):,} of its pictures, such as {missing[0]}."
            )
        return file["features"][[places[name] for name in names]]
