"""Training from a notebook, with the config that `tgvae init` would write and the code of the workflow."""

from collections.abc import Iterable
from typing import Any

import yaml

from tgvae.api.trained import Trained, listed_texts
from tgvae.config.corpus import Reading
from tgvae.corpus.encode import gather
from tgvae.corpus.own.documents import prepared
from tgvae.corpus.sentences import Document
from tgvae.corpus.vocabulary import restrict
from tgvae.errors import UserError
from tgvae.models.catalogue import entry_of
from tgvae.pipeline.resolving import check, merge, resolve
from tgvae.project.advice import config_text
from tgvae.project.survey import survey
from tgvae.training import trainer


def fit(
    texts: Iterable[str],
    summaries: Iterable[str] | None = None,
    *,
    model: str | None = None,
    topics: int | None = None,
    seed: int = 1,
    tokenised: bool = False,
    vocabulary: dict[str, Any] | None = None,
    **settings: dict[str, Any],
) -> Trained:
    """Train as the workflow would after `tgvae init`: `tgvae-plus`, or with `summaries` a `tgvae` summariser.

    `vocabulary` and `settings` take the config's keys, as in `training={"steps": 500}`.
    """
    paired = summaries is not None
    reading = Reading(tokenised=tokenised)
    sources = listed_texts(texts)
    titles = [()] * len(sources) if summaries is None else [(summary,) for summary in listed_texts(summaries)]
    if len(titles) != len(sources):
        raise UserError(f"There are {len(sources):,} texts and {len(titles):,} summaries. Give one for each.")
    documents = [Document("any", text, title) for text, title in zip(sources, titles, strict=True)]
    found = survey(part for document in documents for part in prepared(document, reading))
    config = yaml.safe_load(
        config_text("text", found, reading, topics, corpus="-", stop_words=None, reference=None)
    )
    grid = config["studies"]["mine"].get("summaries") if paired else config["studies"]["mine"]
    if not grid:
        raise UserError(f"Only {found.pairs} of the texts have a summary, which is too few.")
    row = grid["rows"][0] | {"seeds": [seed], "settings": settings} | ({"topics": topics} if topics else {})
    if model:
        declared = entry_of(model)
        row |= {
            "model": model,
            "topics": row["topics"] if declared.has_topics else 0,
            "flows": declared.usual_flows,
        }
    grid["rows"] = [row]
    (dataset,) = grid["datasets"]
    study = resolve(check(merge(config, {"corpora": {dataset: {"vocabulary": vocabulary or {}}}})), "mine")
    entry = study.corpora[dataset]
    plan, *others = (each for each in study.plans.values() if each.cell.dataset == dataset)
    if others or plan.trials:
        raise UserError("`fit` trains one model, so give each setting one value. The workflow runs sweeps.")
    tokens = gather(
        entry.reading, (part for document in documents for part in prepared(document, entry.reading))
    )
    return Trained(trainer.fit(plan.run, restrict(tokens, entry.vocabulary))[0])
