"""Commands that start from a user's own text."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from tgvae.cli.streams import TEXT, json_option, reading_of, reading_options, show

EXISTING = click.Path(exists=True, path_type=Path)


def corpus_options(command: Callable[..., None]) -> Callable[..., None]:
    options: list[Callable[..., Any]] = [
        reading_options,
        click.option("--summary", metavar="COLUMN", help="The column of titles or summaries, or first-line."),
        click.option("--tokenised", is_flag=True, help="Spaces part the tokens, and tabs the sentences."),
        click.option("--no-splits", is_flag=True, help="No name of a file or column means a split."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--corpus", required=True, type=EXISTING, help="A file, folder or archive of text.")
@corpus_options
@click.option("--topics", type=click.IntRange(2), help="How many.  [default: by the corpus's size]")
@click.option(
    "--stop-words", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A file of them."
)
@click.option("--reference", type=EXISTING, help="A corpus in which to count topic coherence.")
@click.option("--summarise", is_flag=True, help="Train summarisers even on few pairs.")
@click.option(
    "--pretrained",
    is_flag=False,
    flag_value="",
    metavar="[NAME]",
    help="Also tune a pretrained language model.",
)
@json_option
def init(
    folder: Path,
    corpus: Path,
    topics: int | None,
    stop_words: Path | None,
    reference: Path | None,
    summarise: bool,
    pretrained: str | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Start a project in FOLDER, with a config that suits your corpus.

    \b
    tgvae init my-study --corpus articles.csv
    cd my-study && snakemake --cores all
    """
    from tgvae.project.init import init

    language_model = pretrained or pretrained is not None  # its name, or whether to take the default one
    found, told = init(
        folder, corpus, reading_of(reading), topics, stop_words, reference, summarise, language_model
    )
    text = told.copy()
    text.append(
        f"Wrote {folder / 'config.yaml'}. Next: cd {shlex.quote(str(folder))} && snakemake --cores all"
    )
    show(
        as_json, {"config": str(folder / "config.yaml"), "documents": found.documents, "account": told}, text
    )


@click.command()
@click.argument("path", type=TEXT)
@corpus_options
@json_option
def corpus(path: Path, as_json: bool, **reading: Any) -> None:
    """Show how a file, folder or archive of text is understood.

    \b
    tgvae corpus articles.csv --text body
    """
    from tgvae.project.survey import counted

    source, found = counted(path, reading_of(reading))
    told = list(source.account.lines())
    text = [
        *told,
        "They hold {sentences:,} sentences and {tokens:,} tokens, {words:,} of them distinct.".format(
            **found
        ),
        "{repeated:,} documents repeat another, and are not held out.".format(**found),
        f"It starts: {found['start']}",
    ]
    about = {"text": source.text, "summary": source.summary, "skipped": source.account.skipped}
    show(as_json, found | about | {"account": told}, text)
