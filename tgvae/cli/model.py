"""Commands that use a trained model."""

import secrets
from pathlib import Path
from typing import TextIO

import click

from tgvae.cli.streams import TEXT, json_option, lines, show
from tgvae.errors import UserError

model_argument = click.argument("model", type=click.Path(exists=True, file_okay=False, path_type=Path))


@click.command()
@model_argument
@click.option("--words", type=click.IntRange(1), default=10, show_default=True, help="Words for each topic.")
@json_option
def topics(model: Path, words: int, as_json: bool) -> None:
    """Print each topic's most probable words.

    \b
    tgvae topics results/quick/models/news_tgvae-plus_T10_s1
    """
    from tgvae.models.store import load

    found = load(model).topics(words)
    if not found:
        raise UserError(f"The model in {model} has no topics. Name a `tgvae` or `tgvae-plus` model.")
    show(as_json, {"topics": found}, (f"{number:3}  {' '.join(top)}" for number, top in enumerate(found)))


@click.command()
@model_argument
@click.option("--topic", "chosen", type=int, multiple=True, help="A topic's number. Repeat it to mix topics.")
@click.option("-n", "count", type=click.IntRange(1), default=5, show_default=True, help="How many sentences.")
@click.option("--temperature", type=click.FloatRange(0.01, 100), default=0.8, show_default=True)
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), help="Repeat an earlier draw.")
@json_option
def generate(
    model: Path, chosen: tuple[int, ...], count: int, temperature: float, seed: int | None, as_json: bool
) -> None:
    """Generate sentences from the prior, a topic or a mixture.

    \b
    tgvae generate results/quick/models/news_tgvae-plus_T10_s1 --topic 3 --topic 7 -n 10
    """
    from tgvae.decoding.sampler import sample, topic_weights
    from tgvae.device import seeded
    from tgvae.models.store import load

    trained = load(model)
    seed = secrets.randbits(31) if seed is None else seed
    weights = topic_weights(trained, list(chosen)) if chosen else None
    with seeded(seed):
        sentences = sample(trained, count, weights, temperature, unknown_words=False)
    show(as_json, {"sentences": sentences, "topics": chosen, "seed": seed}, sentences)


@click.command()
@model_argument
@click.argument("file", type=TEXT)
@click.option("--beam", type=click.IntRange(1, 100), default=5, show_default=True, help="1 is greedy.")
@json_option
def summarize(model: Path, file: TextIO, beam: int, as_json: bool) -> None:
    """Write a headline for each line of FILE, from its first sentence.

    \b
    tgvae summarize results/quick/models/news-headlines_tgvae_T10_K10_s1 articles.txt
    """
    from tgvae.config.decoding import Search
    from tgvae.corpus.tokeniser import Tokeniser
    from tgvae.decoding.summarise import summarise_tokens
    from tgvae.models.store import load

    trained, tokeniser = load(model), Tokeniser()
    sources = [next(tokeniser(line), "").split() for line in lines(file)]
    if not any(sources):
        raise UserError(f"{file.name} holds no text. Give it one article a line.")
    summaries = [" ".join(words) for words in summarise_tokens(trained, sources, Search(beam=beam))]
    show(as_json, {"summaries": summaries}, summaries)
