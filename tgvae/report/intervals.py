"""Intervals for a difference between two models."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

RESAMPLES = 10_000
ERROR_RATE = 0.05


class Spread(NamedTuple):
    """Of a score over seeds."""

    deviation: float
    freedom: int  # its degrees
    rows: int  # in which it was measured


def seed_interval(differences: np.ndarray, error_rate: float = ERROR_RATE) -> tuple[float, float]:
    """Student's t, from one difference for each of two or more seeds."""
    seeds = len(differences)
    half = stdtrit(seeds - 1, 1 - error_rate / 2) * differences.std(ddof=1) / seeds**0.5
    return differences.mean() - half, differences.mean() + half


def paired_interval(differences: np.ndarray, error_rate: float = ERROR_RATE) -> tuple[float, float]:
    """A bootstrap over both axes of [seeds, items], widened to `seed_interval` where that is wider.

    Three seeds are too few to resample: alone, the bootstrap would find a difference between two equal
    models about one time in four.
    """
    random = np.random.default_rng(0)
    seeds, items = (random.multinomial(n, np.full(n, 1 / n), RESAMPLES) / n for n in differences.shape)
    low, high = np.quantile(((seeds @ differences) * items).sum(1), [error_rate / 2, 1 - error_rate / 2])
    if len(differences) == 1:
        return low, high
    seed_low, seed_high = seed_interval(differences.mean(1), error_rate)
    return min(low, seed_low), max(high, seed_high)


def borrowed_interval(
    first: np.ndarray, second: np.ndarray, spread: Spread | None, error_rate: float = ERROR_RATE
) -> tuple[float, float]:
    """For two rows [seeds, items] with too few seeds: a bootstrap over items, widened by others' `spread`."""
    differences = first.mean(0) - second.mean(0)
    low, high = paired_interval(differences[None], error_rate)
    if not spread:
        return low, high
    error = spread.deviation * math.sqrt(1 / len(first) + 1 / len(second))
    half = stdtrit(spread.freedom, 1 - error_rate / 2) * error
    return min(low, differences.mean() - half), max(high, differences.mean() + half)


def pooled_spread(rows: Sequence[Sequence[float]]) -> Spread:
    """From each row's values, one for each seed."""
    replicated = [values for values in rows if len(values) > 1]
    freedom = sum(len(values) - 1 for values in replicated)
    squares = sum(len(values) * np.var(values) for values in replicated)
    return Spread(math.sqrt(squares / max(freedom, 1)), freedom, len(replicated))
