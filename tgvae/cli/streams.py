"""How commands read text, and print either lines for a person or JSON for a program."""

import json
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import click

from tgvae.lines import lines as decoded_lines

TEXT = click.File("rb")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def lines(file: BinaryIO) -> Iterator[str]:
    return (line.rstrip("\n") for line in decoded_lines(file, name_of(file)))


def name_of(file: BinaryIO) -> str:
    return getattr(file, "name", "<stdin>")


def show(as_json: bool, content: object, text: Iterable[str]) -> None:
    click.echo(json.dumps(content, ensure_ascii=False) if as_json else "\n".join(text))
