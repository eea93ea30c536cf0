"""Commands that start from a user's own text."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tgvae.cli.streams import json_option, show

if TYPE_CHECKING:
    from tgvae.corpus.own.documents import Source

EXISTING = click.Path(exists=True, path_type=Path)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--text", metavar="COLUMN", help="The column of the text, by name or number."),
        click.option("--summary", metavar="COLUMN", help="The column of titles or summaries, or first-line."),
        click.option("--encoding", help="Of files that are not Unicode, such as cp1252."),
        click.option("--tokenised", is_flag=True, help="Spaces part the tokens, and tabs the sentences."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--corpus", required=True, type=EXISTING, help="A file, folder or archive of text.")
@reading_options
@click.option("--topics", type=click.IntRange(2), help="How many.  [default: by the corpus's size]")
@click.option(
    "--stop-words", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A file of them."
)
@click.option("--reference", type=EXISTING, help="A corpus in which to count topic coherence.")
@json_option
def init(
    folder: Path,
    corpus: Path,
    topics: int | None,
    stop_words: Path | None,
    reference: Path | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Start a project in FOLDER, with a config that suits your corpus.

    \b
    tgvae init my-study --corpus articles.csv
    cd my-study && snakemake --cores all
    """
    from tgvae.config.corpus import Reading
    from tgvae.config.validation import validate
    from tgvae.project.init import init

    source, found = init(folder, corpus, validate(Reading, reading), topics, stop_words, reference)
    text = [f"{found.documents:,} documents and {found.words:,} words", *_account(source)]
    text.append(
        f"Wrote {folder / 'config.yaml'}. Next: cd {shlex.quote(str(folder))} && snakemake --cores all"
    )
    show(as_json, {"config": str(folder / "config.yaml"), "documents": found.documents}, text)


@click.command()
@click.argument("path", type=EXISTING)
@reading_options
@json_option
def corpus(path: Path, as_json: bool, **reading: Any) -> None:
    """Show how a file, folder or archive of text is understood.

    \b
    tgvae corpus articles.csv --text body
    """
    from tgvae.config.corpus import Reading
    from tgvae.config.validation import validate
    from tgvae.project.survey import counted

    source, found = counted(path, validate(Reading, reading))
    text = [
        "{documents:,} documents, {sentences:,} sentences, {tokens:,} tokens, {words:,} distinct".format(
            **found
        ),
        *_account(source),
        "{empty:,} empty documents are dropped. {repeated:,} repeat another, and are not held out.".format(
            **found
        ),
        *(f"split {name}: {count:,} documents" for name, count in found["splits"].items()),
        f"It starts: {found['start']}",
    ]
    about = {"text": source.text, "summary": source.summary, "skipped": source.skipped}
    show(as_json, found | about, text)


def _account(source: "Source") -> list[str]:
    columns = {"text": source.text, "summaries": source.summary}
    text = [f"{source.files:,} {'file' if source.files == 1 else 'files'}, {source.form}"]
    text[0] += "".join(f"; {what} from `{name}`" for what, name in columns.items() if name)
    if source.skipped:
        text.append(
            f"Skipped {len(source.skipped):,} of another kind, such as {', '.join(source.skipped[:3])}"
        )
    if source.cut:
        text.append(f"Cut {source.cut:,} very long documents into parts")
    return text
