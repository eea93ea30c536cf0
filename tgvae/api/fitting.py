"""Training from a notebook, with the config that `tgvae init` would write and the code of the workflow."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import Field, NonNegativeInt, StrictBool

from tgvae.api.arguments import Seed, Texts, checked, read_texts
from tgvae.api.trained import Trained
from tgvae.config.corpus import Reading
from tgvae.config.validation import validate
from tgvae.corpus.encode import gather
from tgvae.corpus.own.account import Account
from tgvae.corpus.own.documents import Source
from tgvae.corpus.prepared import Corpus
from tgvae.corpus.sentences import Document
from tgvae.corpus.vocabulary import restrict
from tgvae.decoding.summarise import summarise_held_out
from tgvae.decoding.written import written_summaries
from tgvae.errors import UserError
from tgvae.metrics.summaries import shortfall
from tgvae.models import store
from tgvae.models.base import Model
from tgvae.models.catalogue import PRETRAINED, entry_of
from tgvae.models.summarisers.base import Summariser
from tgvae.models.summarisers.tgvae_pretrained import PretrainedSummariser
from tgvae.pipeline.plan import Plan
from tgvae.pipeline.resolving import check, merge, resolve
from tgvae.pipeline.study import Study
from tgvae.project.advice import config_text
from tgvae.project.survey import survey, with_titles
from tgvae.project.topic_count import best_count
from tgvae.training import trainer

Reader = Callable[[Reading], tuple[Iterable[Document], Account]]
TopicCount = Annotated[int, Field(ge=2)] | Literal["auto"] | None
LONGEST_PATH = 300

log = logging.getLogger(__name__)


@checked
def fit(
    texts: Texts,
    summaries: Texts | None = None,
    *,
    model: str | None = None,
    topics: TopicCount = None,
    flows: NonNegativeInt | None = None,
    pretrained: StrictBool | str = False,
    seed: Seed = 1,
    tokenised: bool = False,
    reading: dict[str, Any] | None = None,
    vocabulary: dict[str, Any] | None = None,
    **settings: dict[str, Any],
) -> Trained:
    """Train as the workflow would after `tgvae init`: `tgvae-plus`, or with `summaries` a `tgvae` summariser.

    `pretrained` is True, or the name or folder of a language model, for `tgvae-pretrained`.
    `reading`, `vocabulary` and `settings` take the config's keys, as in `training={"steps": 500}`.
    """
    if pretrained and model not in (None, *PRETRAINED):
        raise UserError(f"`{model}` is trained from scratch. Leave out `model` or `pretrained`.")
    given = {"tokenised": tokenised, "pairs": summaries is not None} | (reading or {})
    row: dict[str, Any] = {"seeds": [seed], "settings": settings}
    if model:
        row |= {"model": model, "flows": entry_of(model).usual_flows}
        row |= {} if entry_of(model).has_topics else {"topics": 0}
    row |= {} if flows is None else {"flows": flows}
    language_model = pretrained or model in PRETRAINED
    corpus, study, plan, originals = _prepared(
        texts, summaries, topics, row, given, vocabulary, language_model
    )
    trained = trainer.fit(plan.run, corpus)[0]
    if corpus.is_paired and (verdict := _against_lead(trained, corpus, study, plan)):
        if not model:
            name = plan.cell.model
            raise UserError(f'{verdict} Bring more pairs, or to have it anyway, add model="{name}".')
        log.warning(verdict)
    return Trained(trained, originals)


@checked
def fit_topics(
    texts: Texts,
    topics: TopicCount = None,
    *,
    seed: Seed = 1,
    reading: dict[str, Any] | None = None,
    vocabulary: dict[str, Any] | None = None,
) -> Trained:
    """The topics that `fit` would find, without a decoder. This takes seconds."""
    corpus, _, plan, originals = _prepared(texts, None, topics, {"seeds": [seed]}, reading or {}, vocabulary)
    architecture = plan.run.architecture.model_copy(update={"model": "topics", "latent": None})
    model = store.build(architecture, corpus.lexicon)
    model.initialise(corpus.splits["train"], seed)
    trainer.finish(model, plan.run, corpus)
    return Trained(model, originals)


def _prepared(
    texts: Texts,
    summaries: Texts | None,
    topics: TopicCount,
    row: dict[str, Any],
    reading: dict[str, Any],
    vocabulary: dict[str, Any] | None,
    pretrained: bool | str = False,
) -> tuple[Corpus, Study, Plan, list[str]]:
    """With `row` laid over the first that `init` would write. The last are the texts, one for each given."""
    asked = validate(Reading, reading, "reading.")
    asked = with_titles(texts, asked) if isinstance(texts, Path) else asked
    read = _reader(texts, summaries)
    documents, account = read(asked)
    found = survey(documents, asked)
    account.tell()

    number = topics if isinstance(topics, int) else None
    paths = {"corpus": "-", "stop_words": None, "reference": None}
    config = yaml.safe_load(config_text("text", found, asked, number, asked.pairs, pretrained, **paths))
    grid = config["studies"]["mine"]["summaries"] if asked.pairs else config["studies"]["mine"]
    grid["rows"] = [grid["rows"][0] | row | ({"topics": number} if number else {})]
    (dataset,) = grid["datasets"]
    changes = {"reading": reading, "vocabulary": vocabulary or {}}
    study = resolve(check(merge(config, {"corpora": {dataset: changes}})), "mine")
    plan, *others = (each for each in study.plans.values() if each.cell.dataset == dataset)
    if others or plan.trials:
        raise UserError("`fit` trains one model, so give each setting one value. The workflow runs sweeps.")

    entry = study.corpora[dataset]
    corpus = restrict(gather(entry.reading, iter(read(entry.reading)[0])), entry.vocabulary)
    if topics == "auto":
        if not plan.run.architecture.plus or not plan.cell.topics:
            raise UserError(f'`{plan.cell.model}` does not fit its topics first, so they cannot be "auto".')
        chosen = best_count(corpus, plan.run.architecture, plan.run.seed)
        architecture = plan.run.architecture.model_copy(update={"topics": chosen})
        plan = replace(plan, run=plan.run.model_copy(update={"architecture": architecture}))
    return (
        corpus,
        study,
        plan,
        read_texts(texts, asked, quietly=True) if isinstance(texts, Path) else list(texts),
    )


def _reader(texts: Texts, summaries: Texts | None) -> Reader:
    """The texts are read twice, to size the config and then as it says."""
    if isinstance(summaries, Path) or (isinstance(texts, Path) and summaries is not None):
        raise UserError('With a Path, name the summaries in it: reading={"pairs": True, "summary": "title"}.')
    if isinstance(texts, Path):
        return partial(_of_path, texts)
    sources = list(texts)
    titles = [()] * len(sources) if summaries is None else [(summary,) for summary in summaries]
    if len(titles) != len(sources):
        raise UserError(f"There are {len(sources):,} texts and {len(titles):,} summaries. Give one for each.")
    if len(sources) == 1 and len(sources[0]) < LONGEST_PATH:
        raise UserError("`fit` takes many texts. To read a file or a folder, give a pathlib.Path.")
    return partial(_of_list, [Document("any", *pair) for pair in zip(sources, titles, strict=True)])


def _of_path(path: Path, reading: Reading) -> tuple[Iterable[Document], Account]:
    source = Source(path, reading)
    return source, source.account


def _of_list(documents: list[Document], reading: Reading) -> tuple[Iterable[Document], Account]:
    account = Account("`texts`")
    return account.prepared(documents, reading), account


def _against_lead(model: Model, corpus: Corpus, study: Study, plan: Plan) -> str | None:
    decoding = plan.settings.decoding
    valid = replace(corpus, splits={"valid": corpus.splits["valid"]})
    if isinstance(model, PretrainedSummariser):
        written = written_summaries(model, valid, decoding)
    else:
        written = summarise_held_out(Summariser.required(model), valid, decoding)
    return shortfall(study.rouge(plan.cell.name), corpus, written["summaries"]["valid"])
