"""Commands about topics."""

from pathlib import Path
from typing import Any

import click

import tgvae
from tgvae.cli.model import file_argument, model_argument, texts_in
from tgvae.cli.own import EXISTING, corpus_options
from tgvae.cli.streams import json_option, reading_of, reading_options, show

plot_option = click.option(
    "--plot", type=click.Path(dir_okay=False), help="Also draw it, in a .png or .pdf file."
)


@click.command("fit-topics")
@click.argument("corpus", type=EXISTING)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@corpus_options
@click.option("--topics", "count", metavar="N|auto", help="How many.  [default: by the corpus's size]")
def fit_topics(corpus: Path, folder: Path, count: Any, **reading: Any) -> None:
    """Fit topics alone to CORPUS, in seconds, and save them as a model in FOLDER.

    \b
    tgvae fit-topics articles.csv my-topics --topics auto
    """
    model = tgvae.fit_topics(corpus, count, reading={key: value for key, value in reading.items() if value})
    model.save(folder)
    click.echo("\n".join(_listing(model.topics())))


@click.command()
@model_argument
@click.option("--words", type=click.IntRange(1), default=10, show_default=True, help="Words for each topic.")
@plot_option
@json_option
def topics(model: Path, words: int, plot: str | None, as_json: bool) -> None:
    """Print each topic's most probable words; with --json, also their weights and its size.

    \b
    tgvae topics results/quick/models/news_tgvae-plus_T10_s1
    """
    trained = tgvae.load(model)
    found = trained.topics(words)
    content: dict[str, Any] = {"topics": found, "sizes": trained.model.sizes}
    if as_json:
        content["weights"] = [list(each.values()) for each in trained.topic_table(words).words]
    if plot:
        _save(trained.plot_topics(), plot)
    show(as_json, content, _listing(found))


@click.command()
@model_argument
@file_argument
@reading_options
@json_option
def infer(model: Path, file: Path, as_json: bool, **reading: Any) -> None:
    """Print the three main topics of each document of FILE; with --json, the shares of all.

    \b
    echo "The judge halted the order." | tgvae infer results/quick/models/news_tgvae-plus_T10_s1
    """
    trained = tgvae.load(model)
    shares = trained.infer_topics(texts_in(trained, file, reading))
    names = [", ".join(top) for top in trained.topics(2)]
    text = ("  ".join(f"{t} ({names[t]}) {row[t]:.0%}" for t in (-row).argsort()[:3]) for row in shares)
    show(as_json, {"topics": shares.round(4).tolist()}, text)


@click.command()
@model_argument
@file_argument
@click.option("--topic", required=True, help="A number or a word.")
@click.option("-n", "count", type=click.IntRange(1), default=3, show_default=True, help="How many documents.")
@reading_options
@json_option
def typical(model: Path, file: Path, topic: str, count: int, as_json: bool, **reading: Any) -> None:
    """Print the documents of FILE that are most clearly about a topic.

    \b
    tgvae typical my-topics articles.csv --topic election
    """
    trained = tgvae.load(model)
    found = trained.typical_documents(
        int(topic) if topic.isdecimal() else topic, count, texts_in(trained, file, reading)
    )
    show(as_json, {"documents": found}, (" ".join(text.split()) for text in found))


@click.command("topics-by")
@model_argument
@file_argument
@click.option("--column", required=True, help="The column of classes or dates.")
@click.option("--period", help="For dates: D, W, M, Q or Y.")
@plot_option
@reading_options
@json_option
def topics_by(
    model: Path, file: Path, column: str, period: str | None, plot: str | None, as_json: bool, **reading: Any
) -> None:
    """Print the topics' mean shares for each class or period of the table FILE.

    \b
    tgvae topics-by my-topics articles.csv --column date --period M --plot months.png
    """
    from tgvae.api.plots import shares
    from tgvae.corpus.own.documents import Source

    trained = tgvae.load(model)
    options = trained.model.lexicon.reading | reading | {"summary": column, "no_splits": True}
    rows = list(Source(file, reading_of(options)).as_saved())  # the column comes where a summary would
    if not any(row.summaries for row in rows):
        raise tgvae.UserError(f"{file} is no table with a column `{column}`.")
    table = trained.topics_by([row.summaries[0] for row in rows], [row.text for row in rows], period)
    if plot:
        _save(shares(table), plot)
    table = table.dropna().round(3).rename(index=str)
    show(as_json, table.to_dict("index"), [table.T.to_string()])


def _listing(topics: list[list[str]]) -> list[str]:
    return [f"{number:3}  {' '.join(top)}" for number, top in enumerate(topics)]


def _save(figure: Any, path: str) -> None:
    try:
        figure.savefig(path, dpi=150)
    except ValueError as error:
        raise tgvae.UserError(f"Cannot draw {path}: {error}") from error
