"""How commands read text, and print either lines for a person or JSON for a program."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from tgvae.config.corpus import Reading

TEXT = click.Path(exists=True, allow_dash=True, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    units = click.Choice(["line", "paragraph", "file"])
    options = [
        click.option("--text", metavar="COLUMN", help="The column of the text, by name or number."),
        click.option("--document", type=units, help="What a document of plain text is."),
        click.option("--encoding", help="Of files that are not Unicode, such as cp1252."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def reading_of(options: dict[str, Any]) -> "Reading":
    from tgvae.config.corpus import Reading
    from tgvae.config.validation import validate

    return validate(Reading, options)


def items(path: Path) -> Iterator[str]:
    """For a scorer: each line or row exactly as it stands."""
    from tgvae.corpus.own.documents import Source

    source = Source(path, reading_of({"document": "line", "no_splits": True}))
    yield from (document.text for document in source.as_saved())
    source.account.tell(only_losses=True)


def show(as_json: bool, content: object, text: Iterable[str]) -> None:
    click.echo(json.dumps(content, ensure_ascii=False) if as_json else "\n".join(text))
