"""From bytes to lines of text. Whatever reads a user's text file reads it through here."""

import io
import json
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from tgvae.errors import UserError

LONGEST = 100_000_000  # characters in a line, a field or a document


def lines(file: IO[bytes], name: str, encoding: str | None = None, for_csv: bool = False) -> Iterator[str]:
    """With their ends. Without `encoding`, any kind of Unicode.

    As in sacreBLEU a stray carriage return ends no line, unless the file has no other line ends.
    """
    buffered: Any = file if hasattr(file, "peek") else io.BufferedReader(file)
    codec = encoding or json.detect_encoding(buffered.peek(4)[:4])
    text = io.TextIOWrapper(buffered, codec, newline="" if for_csv else "\n")
    try:
        for number, line in enumerate(iter(partial(text.readline, LONGEST + 1), "")):
            if "\0" in within_limit(line, name):
                raise UserError(f"{name} is binary, not text. Save it as UTF-8 text, or take it away.")
            if for_csv or "\r" not in line:
                yield line
            elif number == 0 and not line.endswith("\n"):
                yield from io.StringIO(line, newline=None)
            else:
                yield line.replace("\r\n", "\n").replace("\r", " ")
    except UnicodeError as error:
        raise NotUnicode(f"{name} is not {encoding or 'UTF-8'} text. Save it as UTF-8.") from error
    finally:
        if not buffered.closed:
            text.detach()  # or it would close the caller's file


def within_limit(text: str, name: str) -> str:
    if len(text) > LONGEST:
        raise UserError(f"{name} has a document of over {LONGEST:,} characters. Split it into smaller ones.")
    return text


class NotUnicode(UserError):
    pass
