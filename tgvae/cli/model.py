"""Commands by which a model writes or scores. Their FILE is read as a corpus is, and - is standard input."""

import secrets
from collections import defaultdict
from pathlib import Path
from typing import Any

import click

import tgvae
from tgvae.cli.streams import TEXT, items, json_option, reading_of, reading_options, show

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
model_argument = click.argument("model", type=click.Path(exists=True, file_okay=False, path_type=Path))
file_argument = click.argument("file", type=TEXT, default="-")


@click.command()
@model_argument
@click.option(
    "--topic", "chosen", multiple=True, metavar="TOPIC[=WEIGHT]", help="A number or a word. Repeat to mix."
)
@click.option("-n", "count", type=click.IntRange(1), default=5, show_default=True, help="How many sentences.")
@click.option("--temperature", type=click.FloatRange(0.01, 100), default=0.8, show_default=True)
@click.option(
    "--top-p",
    type=click.FloatRange(0, 1, min_open=True),
    default=1.0,
    help="Leave out the unlikeliest words.",
)
@click.option(
    "--guidance", type=click.FloatRange(0, 20), help="Favour the topic's words.  [default: the model's]"
)
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), help="Repeat an earlier draw.")
@click.option("--prompt", default="", help="The words that each text starts with.")
@click.option("--sentences", "length", type=click.IntRange(1), default=1, help="In each, from a transformer.")
@json_option
def generate(
    model: Path,
    chosen: tuple[str, ...],
    count: int,
    temperature: float,
    top_p: float,
    guidance: float | None,
    seed: int | None,
    prompt: str,
    length: int,
    as_json: bool,
) -> None:
    """Generate sentences from the prior, a topic or a mixture.

    \b
    tgvae generate results/quick/models/news_tgvae-plus_T10_s1 --topic 3 --topic 7 -n 10
    tgvae generate results/quick/models/news_tgvae-plus_T10_s1 --topic court=3 --topic korea
    """
    weights: dict[int | str, float] = defaultdict(float)
    for topic, _, weight in (each.partition("=") for each in chosen):
        weights[int(topic) if topic.removeprefix("-").isdecimal() else topic] += click.FLOAT(weight or 1) or 0
    seed = secrets.randbits(31) if seed is None else seed
    sentences = tgvae.load(model).generate(
        count, weights or None, temperature, top_p, seed, guidance, prompt, length
    )
    show(as_json, {"sentences": sentences, "topics": weights, "seed": seed}, sentences)


@click.command()
@model_argument
@file_argument
@reading_options
def encode(model: Path, file: Path, **reading: Any) -> None:
    """Print the latent code of each document of FILE, as a line of numbers.

    \b
    echo "The judge halted the order." | tgvae encode results/quick/models/news_tgvae-plus_T10_s1
    """
    trained = tgvae.load(model)
    for code in trained.encode(texts_in(trained, file, reading)):
        click.echo(" ".join(f"{number:.6g}" for number in code))


@click.command()
@model_argument
@file_argument
@json_option
def decode(model: Path, file: Path, as_json: bool) -> None:
    """Print the likeliest words for each line of numbers in FILE.

    \b
    tgvae encode MODEL sentences.txt | tgvae decode MODEL
    """
    sentences = tgvae.load(model).decode(list(filter(None, map(str.split, items(file)))))
    show(as_json, {"sentences": sentences}, sentences)


@click.command()
@model_argument
@click.argument("first")
@click.argument("last")
@click.option("--steps", type=click.IntRange(2), default=5, show_default=True)
@json_option
def interpolate(model: Path, first: str, last: str, steps: int, as_json: bool) -> None:
    """Print the sentences between two others in the latent space.

    \b
    tgvae interpolate results/quick/models/news_tgvae-plus_T10_s1 "The court ruled." "Korea fired a missile."
    """
    sentences = tgvae.load(model).interpolate(first, last, steps)
    show(as_json, {"sentences": sentences}, sentences)


@click.command()
@model_argument
@file_argument
@reading_options
@json_option
def perplexity(model: Path, file: Path, as_json: bool, **reading: Any) -> None:
    """Print the model's perplexity on FILE. A word that the model lacks pays for its spelling.

    \b
    tgvae perplexity results/quick/models/news_lm_s1 articles.txt
    """
    trained = tgvae.load(model)
    value = trained.perplexity(texts_in(trained, file, reading))
    content = {"ppl": value, "unknown_share": value.unknown_share, "as_in_tables": value.as_in_tables}
    show(as_json, content, (f"{name}  {number:.2f}" for name, number in content.items()))


@click.command()
@model_argument
@file_argument
@click.option("--picture", "pictures", type=FILE, multiple=True, help="One to choose from. Repeat it.")
@click.option("--beam", type=click.IntRange(1, 100), default=5, show_default=True, help="1 is greedy.")
@reading_options
@json_option
def summarize(
    model: Path, file: Path, pictures: tuple[Path, ...], beam: int, as_json: bool, **reading: Any
) -> None:
    """Write a headline for each document of FILE, from its opening. With pictures, also pick one.

    \b
    tgvae summarize results/quick/models/news-headlines_tgvae_T10_K10_s1 articles.txt
    tgvae summarize my-mm-seq2seq story.txt --picture a.jpg --picture b.png
    """
    trained = tgvae.load(model)
    texts = texts_in(trained, file, reading)
    found = trained.illustrate(texts, [pictures] * len(texts), beam)
    summaries, chosen = zip(*found, strict=True)
    content = {"summaries": summaries} | ({"pictures": chosen} if pictures else {})
    show(as_json, content, ("\t".join(filter(None, each)) for each in found))


@click.command()
@model_argument
@click.argument("file", type=FILE)
@click.option("--set", "values", multiple=True, metavar="TAG[=PROBABILITY]", help="Turn a tag on.")
@click.option("--drop", multiple=True, metavar="TAG", help="Turn a tag off.")
@click.option("--swap", multiple=True, nargs=2, metavar="TAG TAG", help="Exchange two tags' probabilities.")
@json_option
def caption(
    model: Path,
    file: Path,
    values: tuple[str, ...],
    drop: tuple[str, ...],
    swap: tuple[tuple[str, str], ...],
    as_json: bool,
) -> None:
    """Show the tags and the caption of a picture or a clip, and what other tags would make of it.

    \b
    tgvae caption results/visual/models/flickr8k_scn_s1 dog.jpg --swap grass snow --drop ball
    """
    tags = {tag: click.FLOAT(value or 1) or 0 for tag, _, value in (each.partition("=") for each in values)}
    found = tgvae.load(model).caption(file, tags | dict.fromkeys(drop, 0), swap)
    text = []
    for label, each in (("", found), ("edited ", found.get("edited"))):
        if each:
            listed = ", ".join(f"{tag} {probability:.2f}" for tag, probability in each["tags"].items())
            if listed:
                text.append(f"{label}tags: {listed}")
            text.append(f"{label}caption: {each['caption']}")
    show(as_json, found, text)


def texts_in(trained: "tgvae.Trained", file: Path, options: dict[str, Any]) -> list[str]:

    from tgvae.api.arguments import read_texts

    return read_texts(file, reading_of(trained.model.lexicon.reading | options))
