"""Scorers for anyone's files."""

from collections.abc import Iterator
from typing import TextIO

import click

from tgvae.cli.output import json_option, show
from tgvae.errors import UserError
from tgvae.metrics.score import Score

TEXT = click.File(encoding="utf-8-sig")


@click.group()
def score() -> None:
    """Score text files.

    Files are UTF-8 with one item a line and white space between tokens. Blank lines are skipped,
    letter case counts, and - is standard input.
    """


@score.command()
@click.argument("hyp", type=TEXT)
@click.argument("ref", type=TEXT)
@json_option
def bleu(hyp: TextIO, ref: TextIO, as_json: bool) -> None:
    """test-BLEU: each line of HYP against all lines of REF."""
    from tgvae.metrics.bleu import reference_bleu

    _show_scores(reference_bleu(list(_items(hyp)), list(_items(ref))), as_json)


@score.command("self-bleu")
@click.argument("hyp", type=TEXT)
@json_option
def self_bleu(hyp: TextIO, as_json: bool) -> None:
    """self-BLEU: each line of HYP against all the others."""
    from tgvae.metrics.bleu import self_bleu

    _show_scores(self_bleu(list(_items(hyp))), as_json)


@score.command()
@click.argument("topics", type=TEXT)
@click.argument("corpus", type=TEXT)
@json_option
def npmi(topics: TextIO, corpus: TextIO, as_json: bool) -> None:
    """Coherence of TOPICS (best word first) in CORPUS (a document a line)."""
    from tgvae.metrics.npmi import npmi

    _show_scores([npmi(list(_items(topics)), _items(corpus))], as_json)


def _items(file: TextIO) -> Iterator[list[str]]:
    try:
        yield from filter(None, map(str.split, file))
    except UnicodeDecodeError as error:
        raise UserError(f"{file.name} is not UTF-8 text. Save it as UTF-8 and try again.") from error


def _show_scores(scores: list[Score], as_json: bool) -> None:
    content = {score.metric: score.value for score in scores} | {"signature": scores[0].signature}
    show(as_json, content, [*(f"{score.metric}  {score.value:.4f}" for score in scores), scores[0].signature])
