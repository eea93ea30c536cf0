"""Turning a fault in the config into one message that names the key and the fix."""

import difflib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from tgvae.config.base import Settings
from tgvae.errors import UserError


def read_yaml(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            return yaml.safe_load(file) or {}
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Run this in the project's folder.") from error
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {error}") from error


def validate[S: Settings](kind: type[S], content: Any, where: str = "") -> S:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        # A misspelt key is also a missing one; the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    key = where + ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        known = set(_keys(kind.model_json_schema())) - {fault["loc"][-1]}
        close = difflib.get_close_matches(str(fault["loc"][-1]), known, n=1)
        fix = f"Did you mean `{close[0]}`?" if close else f"Remove it, or see {kind.manual} for the keys."
        raise UserError(f"There is an unknown key, `{key}`. {fix}")
    if fault["type"] == "missing":
        raise UserError(f"The key `{key}` is missing. Add it; {kind.manual} says what it means.")
    reason = fault["msg"].removeprefix("Value error, ")
    raise UserError(f"The setting `{key}` cannot be {fault['input']!r}: {reason[0].lower()}{reason[1:]}.")


def require_known(name: str, known: Collection[str], what: str) -> None:
    if name not in known:
        raise UserError(f"There is no {what} named `{name}`. Choose from: {', '.join(known)}.")


def _keys(schema: dict[str, Any]) -> Iterator[str]:
    for part in (schema, *schema.get("$defs", {}).values()):
        yield from part.get("properties", ())
