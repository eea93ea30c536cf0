"""Progress bars, for work that turns out to be long and only where someone is watching."""

import os
from collections.abc import Iterable
from typing import Any

from tqdm.auto import tqdm


def bar(what: str, total: int | None = None, items: Any = None) -> Any:
    """The workflow's jobs share one screen, so it turns their bars off with TQDM_DISABLE."""
    hidden = True if os.environ.get("TQDM_DISABLE") else None  # None: unless this is a terminal
    return tqdm(items, total=total, unit=f" {what}", delay=2, leave=False, disable=hidden)


def tracked[T](batches: Iterable[T]) -> Iterable[T]:
    return bar("batches", items=batches)
