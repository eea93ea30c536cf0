"""95% intervals for a difference between two models, paired by seed."""

import numpy as np
from scipy.special import stdtrit

RESAMPLES = 10_000


def seed_interval(differences: np.ndarray) -> tuple[float, float]:
    """Student's t, from one difference for each of two or more seeds."""
    half = stdtrit(len(differences) - 1, 0.975) * differences.std(ddof=1) / len(differences) ** 0.5
    return differences.mean() - half, differences.mean() + half


def paired_interval(differences: np.ndarray) -> tuple[float, float]:
    """A bootstrap over both axes of [seeds, items], widened to `seed_interval` where that is wider.

    Three seeds are too few to resample: alone, the bootstrap would find a difference between two equal
    models about one time in four.
    """
    random = np.random.default_rng(0)
    seeds, items = (random.multinomial(n, np.full(n, 1 / n), RESAMPLES) / n for n in differences.shape)
    low, high = np.quantile(((seeds @ differences) * items).sum(1), [0.025, 0.975])
    seed_low, seed_high = seed_interval(differences.mean(1)) if len(differences) > 1 else (low, high)
    return min(low, seed_low), max(high, seed_high)
