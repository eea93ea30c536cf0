"""A number, and how it was computed."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

BLOCKS = 200


class Score(NamedTuple):
    metric: str
    value: float
    signature: str
    split: str = ""  # valid, test, or empty where neither is used
    parts: tuple[
        float, ...
    ] = ()  # for resampling: their mean is the value, or for a perplexity its logarithm
    interval: tuple[float, ...] = ()  # 95%, by bootstrap over the items scored


def rounded(parts: Iterable[float]) -> tuple[float, ...]:
    return tuple(round(float(part), 5) for part in parts)


def blocks(sums: np.ndarray, total: float) -> tuple[float, ...]:
    """Parts whose mean is sum(sums) / total. Items are pooled, to keep a record small whatever the split."""
    pooled = np.bincount(np.arange(len(sums)) % BLOCKS, sums)
    return rounded(pooled * len(pooled) / total)


def signature(**recipe: object) -> str:
    """In the manner of sacreBLEU: `window:20|top:5,10,15,20`."""
    return "|".join(f"{key}:{value}" for key, value in recipe.items())
