"""Scorers for anyone's files."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tgvae.cli.streams import TEXT, items, json_option, show
from tgvae.errors import UserError

if TYPE_CHECKING:
    from tgvae.metrics.score import Score


@click.group()
def score() -> None:
    """Score text files.

    An item is a line of text or a row of a table, and - is standard input. BLEU and NPMI split tokens on
    white space, mind letter case and skip blank lines.
    """


@score.command()
@click.argument("hyp", type=TEXT)
@click.argument("ref", type=TEXT)
@json_option
def bleu(hyp: Path, ref: Path, as_json: bool) -> None:
    """test-BLEU: each line of HYP against all lines of REF.

    \b
    tgvae score bleu samples.txt held-out.txt
    """
    from tgvae.metrics.bleu import reference_bleu

    _show_scores(reference_bleu(list(_tokens(hyp)), list(_tokens(ref))), as_json)


@score.command("self-bleu")
@click.argument("hyp", type=TEXT)
@json_option
def self_bleu(hyp: Path, as_json: bool) -> None:
    """self-BLEU: each line of HYP against all the others.

    \b
    tgvae score self-bleu samples.txt
    """
    from tgvae.metrics.bleu import self_bleu

    _show_scores(self_bleu(list(_tokens(hyp))), as_json)


@score.command()
@click.argument("topics", type=TEXT)
@click.argument("corpus", type=TEXT)
@json_option
def npmi(topics: Path, corpus: Path, as_json: bool) -> None:
    """Coherence of TOPICS (best word first) in CORPUS (a document a line).

    \b
    tgvae score npmi topics.txt documents.txt
    """
    from tgvae.metrics.npmi import npmi

    _show_scores([npmi(list(_tokens(topics)), _tokens(corpus))], as_json)


@score.command()
@click.argument("hyp", type=TEXT)
@click.argument("ref", type=TEXT, nargs=-1, required=True)
@click.option("--recall", is_flag=True, help="Recall in place of F1.")
@click.option("--bytes", "byte_limit", type=click.IntRange(1), help="Cut outputs and references here.")
@click.option("--ascii", "ascii_only", is_flag=True, help="Count only a-z and digits, as ROUGE-1.5.5 does.")
@json_option
def rouge(
    hyp: Path,
    ref: tuple[Path, ...],
    recall: bool,
    byte_limit: int | None,
    ascii_only: bool,
    as_json: bool,
) -> None:
    """ROUGE: each line of HYP against the same line of every REF.

    A blank line of HYP is an empty output, unless it is blank in every file.

    \b
    tgvae score rouge outputs.txt ref0.txt ref1.txt --recall --bytes 75 --ascii
    """
    from tgvae.metrics.rouge import rouge

    columns = [list(items(file)) for file in (hyp, *ref)]
    rows = [row for row in zip_longest(*columns) if any(text and text.strip() for text in row)]
    if any(None in row for row in rows):
        counts = ", ".join(
            f"{file} has {len(text):,}" for file, text in zip((hyp, *ref), columns, strict=True)
        )
        raise UserError(f"The files must pair line by line, but their numbers of lines differ: {counts}.")
    _show_scores(
        rouge([row[0] for row in rows], [row[1:] for row in rows], recall, byte_limit, ascii_only), as_json
    )


def _tokens(file: Path) -> Iterator[list[str]]:
    return filter(None, map(str.split, items(file)))


def _show_scores(scores: list["Score"], as_json: bool) -> None:
    content = {score.metric: score.value for score in scores} | {"signature": scores[0].signature}
    intervals = {score.metric: score.interval for score in scores if score.interval}
    text = [
        f"{s.metric}  {s.value:.4f}" + ("  (95%: {:.2f} to {:.2f})".format(*s.interval) if s.interval else "")
        for s in scores
    ]
    show(as_json, content | ({"intervals": intervals} if intervals else {}), [*text, scores[0].signature])
