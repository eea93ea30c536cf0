"""The one way in which public functions check their arguments: by their annotations."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Set
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field, PlainValidator, ValidationError, validate_call

from tgvae.config.corpus import Reading
from tgvae.corpus.own.columns import as_text
from tgvae.corpus.own.documents import Source
from tgvae.errors import UserError


def checked[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Convert each argument to its annotated type, or raise a UserError that names it."""
    validated = validate_call(function)
    names = list(inspect.signature(function).parameters)

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> R:
        try:
            return validated(*arguments, **keywords)
        except ValidationError as error:
            fault = error.errors()[0]
            place = fault["loc"][0] if fault["loc"] else ""
            name = names[place] if isinstance(place, int) and place < len(names) else place
            reason = fault["msg"].removeprefix("Value error, ")
            given = "" if fault["type"].startswith("missing") else f" {fault['input']!r:.60}"
            raise UserError(f"`{function.__name__}` cannot take `{name}`{given}. {reason}.") from None

    return call


def read_texts(path: Path, reading: Reading, quietly: bool = False) -> list[str]:
    """A text for each row, line or file, the empty ones too."""
    source = Source(path, reading.model_copy(update={"no_splits": True}))
    texts = [document.text for document in source.as_saved()]
    if not any(map(str.strip, texts)):
        raise UserError(f"{path} holds no text.")
    if not quietly:
        source.account.tell(only_losses=True)
    return texts


def _listed(texts: Any) -> list[str] | Path:
    """A missing value is an empty text, and a list of tokens is one text."""
    if isinstance(texts, os.PathLike):
        return Path(texts).expanduser()
    if hasattr(texts, "columns"):
        raise ValueError('Give one column of the table, as in frame["text"]')
    if not isinstance(texts, Iterable) or isinstance(texts, Mapping | Set | bytes):
        raise ValueError("Give a string, a list of strings or a Path")
    return list(map(_text, [texts] if isinstance(texts, str) else texts))


def _text(value: Any) -> str:
    if hasattr(value, "tolist"):  # of NumPy, as pandas reads a list from Parquet
        value = value.tolist()
    text = as_text(value)
    is_tokens = isinstance(value, list | tuple) and all(isinstance(part, str | list) for part in value)
    if text and not isinstance(value, str) and not is_tokens:
        raise ValueError(f"Each text must be a string, and one is of type {type(value).__name__}")
    return text


def _codes(codes: Any) -> np.ndarray:
    try:
        found = np.atleast_2d(np.asarray(codes, float))
    except TypeError as error:
        raise ValueError(error) from error
    if found.ndim != 2 or not found.size or not np.isfinite(found).all():
        raise ValueError("Give rows of numbers, as `encode` does")
    return found


Codes = Annotated[Any, PlainValidator(_codes)]
Prompt = Annotated[str, Field(max_length=1000)]
Texts = Annotated[str | Iterable[str] | Path, PlainValidator(_listed)]
Place = Annotated[str | Path, AfterValidator(lambda path: Path(path).expanduser())]
Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0, lt=2**64)]
Beam = Annotated[int, Field(ge=1, le=100)]
