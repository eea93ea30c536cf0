"""Every command prints either lines for a person or JSON for a program."""

import json
from collections.abc import Iterable

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def show(as_json: bool, content: object, lines: Iterable[str]) -> None:
    click.echo(json.dumps(content, ensure_ascii=False) if as_json else "\n".join(lines))
