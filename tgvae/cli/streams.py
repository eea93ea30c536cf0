"""How commands read text, and print either lines for a person or JSON for a program."""

import json
from collections.abc import Iterable, Iterator
from typing import TextIO

import click

from tgvae.errors import UserError

TEXT = click.File(encoding="utf-8-sig")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def lines(file: TextIO) -> Iterator[str]:
    try:
        for line in file:
            if "\0" in line:
                raise UnicodeError
            yield line.rstrip("\r\n")
    except UnicodeError as error:
        raise UserError(f"{file.name} is not UTF-8 text. Save it as UTF-8 and try again.") from error


def show(as_json: bool, content: object, text: Iterable[str]) -> None:
    click.echo(json.dumps(content, ensure_ascii=False) if as_json else "\n".join(text))
