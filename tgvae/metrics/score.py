"""A number, and how it was computed."""

from typing import NamedTuple


class Score(NamedTuple):
    metric: str
    value: float
    signature: str
    split: str = ""  # valid, test, or empty where neither is used


def signature(**recipe: object) -> str:
    """In the manner of sacreBLEU: `window:20|top:5,10,15,20`."""
    return "|".join(f"{key}:{value}" for key, value in recipe.items())
