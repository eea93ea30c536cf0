"""Settings for fetching, reading and filtering a corpus."""

import re
from operator import not_
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from tgvae.config.base import Name, Settings, Share
from tgvae.config.layouts import LAYOUTS, Layout
from tgvae.lines import lines

FIRST_LINE = "first-line"  # in place of a column's name, where a file is a document
USERS_LAYOUTS = [name for name, layout in LAYOUTS.items() if layout.is_users]


class Source(Settings):
    path: str | None = None
    """Your own file, folder or archive, from the project's folder."""
    file: str = ""
    """The file or folder that is looked for in the folder named by TGVAE_DATA."""
    url: str | None = None
    wheel: str | None = None
    """A pinned requirement, downloaded with pip and never installed."""
    sha256: str | None = Field(None, pattern="^[0-9a-f]{64}$")
    """The digest of the official file."""
    licensed_from: str | None = None
    """Where users get a corpus that may not be downloaded for them."""

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if bool(self.path) == bool(self.file):
            raise ValueError("give either `path` or `file`")
        return self

    @property
    def is_private(self) -> bool:
        """Whether its text is the user's own or licensed, so that we may not pass it on."""
        return bool(self.path or self.licensed_from)


class Pictures(Settings):
    network: str = "microsoft/resnet-50"
    """A model on the Hugging Face hub, or a folder that holds one."""
    frames: PositiveInt = 8
    """Of a clip."""


class Reading(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # columns without names are numbered

    layout: str = "own"
    text: str | None = None
    summary: str | None = None
    encoding: str | None = None
    tokenised: bool = False
    document: Literal["line", "paragraph", "file"] | None = Field(default=None, exclude_if=not_)
    """What a document of plain text is, where the usual choice is wrong."""
    no_splits: bool = Field(default=False, exclude_if=not_)
    """Take no name of a file, folder or column for that of a split."""
    keep_raw: bool = Field(default=False, exclude_if=not_)
    """Also keep each sentence as it was written, for a pretrained model."""
    pairs: bool = False
    """Keep only each document's opening and its headline, for summarisation."""
    source_sentences: PositiveInt = 1
    pictures: Pictures = Pictures()
    held_out: float = Field(default=0.1, gt=0, lt=0.5)
    """The share of documents for validation, and again for test, where the source does not split them."""
    drop_near_repeats: bool = False
    """Drop a held-out document of which half stands in another split. For a user's own text it is on."""
    seed: NonNegativeInt = 0

    @model_validator(mode="before")
    @classmethod
    def _held_out_is_held_out(cls, given: Any) -> Any:
        is_users = isinstance(given, dict) and given.get("layout", "own") in USERS_LAYOUTS
        return {"drop_near_repeats": True} | given if is_users else given

    @field_validator("layout")
    @classmethod
    def _known_layout(cls, name: str) -> str:
        if name not in LAYOUTS:
            raise ValueError(f"choose from {', '.join(LAYOUTS)}")
        return name

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError as error:
            raise ValueError("Python knows no such encoding") from error
        return name

    @property
    def traits(self) -> Layout:
        return LAYOUTS[self.layout]

    @property
    def reader(self) -> str:
        return f"tgvae.corpus.readers.{self.traits.reader}"


class Tokenising(Reading):
    official_sha256: str | None


class Vocabulary(Settings):
    min_count: PositiveInt = 10
    """A word seen less often in training text becomes <unk>."""
    topic_min_documents: PositiveInt = 100
    """A topic word stands in at least this many training documents."""
    topic_drop_top: Share = 0.001
    """The most frequent share of all word types is kept out of the topics."""
    max_words: PositiveInt | None = None
    topic_max_words: PositiveInt | None = None
    stop_words: list[str] = Field(default_factory=list)
    """Beside the English ones."""
    language: str | None = Field(default=None, exclude_if=not_)
    """An ISO 639-1 code. That language's stop words are added too."""

    @field_validator("language")
    @classmethod
    def _known_language(cls, code: str | None) -> str | None:
        import stopwordsiso

        if code and not stopwordsiso.has_lang(code):
            raise ValueError(f"choose from {', '.join(sorted(stopwordsiso.langs()))}")
        return code

    @field_validator("stop_words", mode="before")
    @classmethod
    def _read_file(cls, value: Any) -> Any:
        """The words and not the file's name are the setting, so that editing the file reruns the step."""
        if not isinstance(value, str | Path):
            return value
        try:
            with Path(value).expanduser().open("rb") as file:
                return sorted(set(re.findall(r"[^\s,;]+", "".join(lines(file, str(value))))))
        except OSError as error:
            raise ValueError(error.strerror) from error


class CorpusEntry(Settings):
    source: Source
    reading: Reading = Reading()
    vocabulary: Vocabulary = Vocabulary()
    npmi_reference: Name | None = None
    """The entry of `corpora` in which topic coherence is counted, beside held-out text."""
    rough_words: PositiveInt = 30_000
    """About how large the vocabulary will be. Only estimates of cost read this."""
    rough_test_documents: PositiveInt = 10_000
    """Likewise for the test split."""

    @property
    def tokenising(self) -> Tokenising:
        return Tokenising(**self.reading.model_dump(), official_sha256=self.source.sha256)
