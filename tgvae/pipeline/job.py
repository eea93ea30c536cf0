"""A job: one step on one dataset or cell, with its settings and files. It writes its own lineage."""

import json
import os
import re
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, Self, get_type_hints

from tgvae.config.base import Settings
from tgvae.lineage.code import code_digest
from tgvae.pipeline import paths
from tgvae.pipeline.step import Files, Step, step_named

OUTSIDE = "external/"  # in lineage, before the name of a file that lies outside the study


@dataclass(frozen=True, eq=False)
class Job:
    step: Step
    name: str
    settings: Settings
    inputs: dict[str, Files]
    outputs: dict[str, Files]
    chosen_code: tuple[str, ...] = ()

    @property
    def lineage(self) -> str:
        return paths.lineage(self.step.name, self.name)

    @property
    def read(self) -> list[str]:
        return _flat(self.inputs)

    @property
    def written(self) -> list[str]:
        return _flat(self.outputs)

    @property
    def part(self) -> str | None:
        """The file of it that goes into its cell's record."""
        return str(self.outputs[self.step.part]) if self.step.part else None

    @property
    def lacks_source(self) -> bool:
        """Whether the user's copy of a corpus is not on this machine. It counts as unchanged."""
        return self.inputs.get("source") == []

    @cached_property
    def code(self) -> str:
        return code_digest(self.step.function.__module__, *self.chosen_code)

    @cached_property
    def public_settings(self) -> Any:
        """The settings, less a user's stop words and what a URL can give away: a login, a query, a folder."""
        settings = self.settings.model_dump(mode="json")
        if settings.get("stop_words"):
            settings["stop_words"] = sha256(json.dumps(settings["stop_words"]).encode()).hexdigest()
        text = re.sub(r'(://)[^/"]*@', r"\1", json.dumps(settings))
        text = re.sub(r'(://[^"?]*)\?[^"]*', r"\1", text)
        return json.loads(re.sub(r'file://[^"]*/', OUTSIDE, text))

    def to_json(self) -> str:
        return json.dumps(
            [
                self.step.name,
                self.name,
                self.settings.model_dump(),
                self.inputs,
                self.outputs,
                self.chosen_code,
            ]
        )

    @classmethod
    def from_json(cls, text: str) -> Self:
        step_name, name, settings, inputs, outputs, chosen_code = json.loads(text)
        step = step_named(step_name)
        kind = get_type_hints(step.function)["settings"]
        return cls(step, name, kind(**settings), inputs, outputs, tuple(chosen_code))


def public_names(files: list[str], folder: Path) -> dict[str, Path]:
    """Each file by its name in lineage. Outside the study that is its last part, which names no user."""
    named: dict[str, Path] = {}
    for file in files:
        path = Path(os.path.normpath(folder / file))
        name = path.relative_to(folder).as_posix() if path.is_relative_to(folder) else OUTSIDE + path.name
        if name in named:  # two folders, one name
            name = f"{name}#{len(named)}"
        named[name] = path
    return named


def _flat(files: dict[str, Files]) -> list[str]:
    return [path for each in files.values() for path in ([each] if isinstance(each, str) else each)]
