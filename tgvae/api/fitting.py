"""Training from a notebook, with the config that `tgvae init` would write and the code of the workflow."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import Field, NonNegativeInt

from tgvae.api.arguments import Seed, Texts, checked
from tgvae.api.trained import Trained
from tgvae.config.corpus import Reading
from tgvae.config.validation import validate
from tgvae.corpus.encode import gather
from tgvae.corpus.own.account import Account
from tgvae.corpus.own.documents import Source
from tgvae.corpus.prepared import Corpus
from tgvae.corpus.sentences import Document
from tgvae.corpus.vocabulary import restrict
from tgvae.decoding.summarise import summary_ids
from tgvae.errors import UserError
from tgvae.metrics.summaries import shortfall
from tgvae.models.base import Model
from tgvae.models.catalogue import entry_of
from tgvae.models.summarisers.base import Summariser
from tgvae.pipeline.plan import Plan
from tgvae.pipeline.resolving import check, merge, resolve
from tgvae.pipeline.study import Study
from tgvae.project.advice import config_text
from tgvae.project.survey import survey, with_titles
from tgvae.training import trainer

Reader = Callable[[Reading], tuple[Iterable[Document], Account]]

log = logging.getLogger(__name__)


@checked
def fit(
    texts: Texts,
    summaries: Texts | None = None,
    *,
    model: str | None = None,
    topics: Annotated[int, Field(ge=2)] | None = None,
    flows: NonNegativeInt | None = None,
    seed: Seed = 1,
    tokenised: bool = False,
    reading: dict[str, Any] | None = None,
    vocabulary: dict[str, Any] | None = None,
    **settings: dict[str, Any],
) -> Trained:
    """Train as the workflow would after `tgvae init`: `tgvae-plus`, or with `summaries` a `tgvae` summariser.

    `reading`, `vocabulary` and `settings` take the config's keys, as in `training={"steps": 500}`.
    """
    given = {"tokenised": tokenised, "pairs": summaries is not None} | (reading or {})
    asked = validate(Reading, given, "reading.")
    asked = with_titles(texts, asked) if isinstance(texts, Path) else asked
    read = _reader(texts, summaries)
    documents, account = read(asked)
    found = survey(documents, asked)
    account.tell()

    paths = {"corpus": "-", "stop_words": None, "reference": None}
    config = yaml.safe_load(config_text("text", found, asked, topics, asked.pairs, **paths))
    grid = config["studies"]["mine"]["summaries"] if asked.pairs else config["studies"]["mine"]
    row = grid["rows"][0]
    if model:
        declared = entry_of(model)
        row = {"model": model, "topics": row["topics"] if declared.has_topics else 0}
        row["flows"] = declared.usual_flows
    shape = {key: value for key, value in {"topics": topics, "flows": flows}.items() if value is not None}
    grid["rows"] = [row | shape | {"seeds": [seed], "settings": settings}]
    (dataset,) = grid["datasets"]
    changes = {"reading": reading or {}, "vocabulary": vocabulary or {}}
    study = resolve(check(merge(config, {"corpora": {dataset: changes}})), "mine")
    plan, *others = (each for each in study.plans.values() if each.cell.dataset == dataset)
    if others or plan.trials:
        raise UserError("`fit` trains one model, so give each setting one value. The workflow runs sweeps.")

    entry = study.corpora[dataset]
    corpus = restrict(gather(entry.reading, iter(read(entry.reading)[0])), entry.vocabulary)
    trained = trainer.fit(plan.run, corpus)[0]
    if asked.pairs and (verdict := _against_lead(trained, corpus, study, plan)):
        if not model:
            raise UserError(f'{verdict} Bring more pairs, or to have it anyway, add model="tgvae".')
        log.warning(verdict)
    return Trained(trained)


def _reader(texts: Texts, summaries: Texts | None) -> Reader:
    def of_path(reading: Reading) -> tuple[Source, Account]:
        source = Source(path, reading)
        return source, source.account

    def of_lists(reading: Reading) -> tuple[Iterable[Document], Account]:
        account = Account("`texts`")
        return account.prepared(documents, reading), account

    if isinstance(summaries, Path) or (isinstance(texts, Path) and summaries is not None):
        raise UserError('With a Path, name the summaries in it: reading={"pairs": True, "summary": "title"}.')
    if isinstance(path := texts, Path):
        return of_path
    sources = list(path)
    titles = [()] * len(sources) if summaries is None else [(summary,) for summary in summaries]
    if len(titles) != len(sources):
        raise UserError(f"There are {len(sources):,} texts and {len(titles):,} summaries. Give one for each.")
    if len(sources) == 1 and len(sources[0]) < 300:
        raise UserError("`fit` takes many texts. To read a file or a folder, give a pathlib.Path.")
    documents = [Document("any", text, title) for text, title in zip(sources, titles, strict=True)]
    return of_lists


def _against_lead(model: Model, corpus: Corpus, study: Study, plan: Plan) -> str | None:
    decoding = plan.settings.decoding
    valid = corpus.splits["valid"].head(decoding.valid_documents)
    outputs = [
        " ".join(corpus.spell(ids)) for ids in summary_ids(Summariser.required(model), valid, decoding)
    ]
    return shortfall(study.rouge(plan.cell.name), corpus, outputs)
