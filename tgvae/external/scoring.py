"""Checking an outside model's output against the corpus, and scoring it by the code that scores ours."""

import math
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from tgvae.config.external import KINDS, ExternalScoring
from tgvae.corpus.own import tables
from tgvae.corpus.own.columns import as_text
from tgvae.corpus.own.members import Member
from tgvae.corpus.prepared import Corpus, fingerprint
from tgvae.errors import UserError
from tgvae.external.export import items
from tgvae.lines import lines
from tgvae.metrics.samples import bleu_scores, references_of
from tgvae.metrics.score import Score, blocks, signature
from tgvae.metrics.summaries import scored_summaries

Rows = dict[str, dict[str, Any]]  # by id


def scored_output(settings: ExternalScoring, corpus: Corpus, given: list[Path]) -> dict[str, Any]:
    output = _call(settings, corpus) if settings.python else dict(map(_read, settings.kinds, given))
    wanted = {"summaries"} if corpus.is_paired else {"log_probs", "samples"}
    if not isinstance(output, dict) or not wanted & output.keys() or output.keys() - set(KINDS):
        raise UserError(f"An outside model must give {' or '.join(sorted(wanted))} here, and no unknown key.")
    if corpus.is_paired:
        return _summaries(settings, corpus, _by_id(output["summaries"], "summaries", "summary"))
    found = _bleu(settings, corpus, list(output["samples"])) if "samples" in output else []
    if "log_probs" in output:
        found += _perplexities(
            settings, corpus, _by_id(output["log_probs"], "log_probs", "tokens", "log_prob")
        )
    return {"scores": [score._asdict() for score in found], "corpus": corpus.statistics()}


def _call(settings: ExternalScoring, corpus: Corpus) -> Any:
    sys.path.insert(0, os.environ.get("TGVAE_PROJECT", "."))
    splits = {name: list(items(corpus, name)) for name in corpus.splits}
    for item in (item for name in splits.keys() - {"train", "valid"} for item in splits[name]):
        item.pop("references", None)
    return resolve_name(settings.python or "")(splits, settings.seed)


def _read(kind: str, path: Path) -> tuple[str, list[Any]]:
    member = Member.at(path)
    if kind != "samples":
        return kind, list(tables.rows(member, ["id"]))
    with member.open() as file:
        return kind, [line for line in lines(file, path.name) if line.strip()]


def _by_id(rows: Iterable[dict[str, Any]], kind: str, *keys: str) -> Rows:
    found: Rows = {}
    for row in rows:
        if not isinstance(row, dict) or {"id", *keys} - row.keys():
            raise UserError(
                f"Each row of `{kind}` needs id, {' and '.join(keys)}, but one is {str(row)[:80]}."
            )
        if (name := str(row["id"]).strip()) in found:
            raise UserError(f"`{kind}` has the id {name} twice. Give each one row.")
        found[name] = row
    return found


def _covered(rows: Rows, corpus: Corpus, limits: dict[str, int | None]) -> dict[str, list[dict[str, Any]]]:
    """The items to score, of the test split and of each other one that `rows` has begun."""
    if strangers := rows.keys() - {item["id"] for name in limits for item in items(corpus, name)}:
        raise UserError(
            f"No held-out item has the id {min(strangers)}, so the outside model's output is for other "
            "tokens. Export the corpus again with `snakemake -c1 export`, and run the model on that."
        )
    begun = {"test", *(name.partition("-")[0] for name in rows)}
    found = {name: list(items(corpus, name, limit)) for name, limit in limits.items() if name in begun}
    if missing := [item["id"] for split in found.values() for item in split if item["id"] not in rows]:
        raise UserError(
            f"The outside model lacks {len(missing):,} of the ids that are scored, such as {missing[0]}."
        )
    return found


def _perplexities(settings: ExternalScoring, corpus: Corpus, rows: Rows) -> list[Score]:
    scores = []
    for name, sentences in _covered(rows, corpus, settings.documents).items():
        nats = np.bincount(
            [item["document"] for item in sentences], [-_log_prob(item, rows) for item in sentences]
        )
        tokens = sum(item["tokens"] for item in sentences)
        if nats.sum() > 700 * tokens:
            raise UserError("The outside model's log probabilities are too low to give a finite perplexity.")
        text = fingerprint(corpus.lexicon, [corpus.splits[name].head(settings.documents[name])])
        recipe = signature(
            estimator="external", docs=len(nats), tokens=tokens, vocab=len(corpus.lexicon.words), text=text
        )
        scores.append(Score("ppl", math.exp(nats.sum() / tokens), recipe, name, blocks(nats, tokens)))
    return scores


def _log_prob(item: dict[str, Any], rows: Rows) -> float:
    row = rows[item["id"]]
    if not as_text(row["log_prob"]):
        raise UserError(f"{item['id']} has no log_prob: it is empty or NaN. The model must give it one.")
    try:
        tokens = float(row["tokens"])
        log_prob = float(row["log_prob"])
    except (TypeError, ValueError) as error:
        raise UserError(f"{item['id']} needs plain numbers, with a point for decimals: {error}.") from error
    if tokens != item["tokens"]:
        raise UserError(
            f"{item['id']} has {item['tokens']} tokens with its end, but the model counts {tokens:g}. "
            "Perplexities compare only over the same tokens."
        )
    if not math.isfinite(log_prob):
        raise UserError(f"{item['id']} has the log_prob {log_prob}. The model must give it a finite one.")
    if log_prob > 0:
        raise UserError(f"{item['id']} has the log_prob {log_prob}. Give a natural logarithm, not a loss.")
    return log_prob


def _bleu(settings: ExternalScoring, corpus: Corpus, samples: list[str]) -> list[Score]:
    if len(samples) < settings.sentences:
        raise UserError(
            f"The outside model has {len(samples):,} samples and needs {settings.sentences:,}, as ours have: "
            "BLEU grows with their number."
        )
    drawn = corpus.lexicon.with_unknown(sample.lower().split() for sample in samples[: settings.sentences])
    return bleu_scores(drawn, references_of(corpus, settings.scoring))


def _summaries(settings: ExternalScoring, corpus: Corpus, rows: Rows) -> dict[str, Any]:
    limits = {name: len(split) for name, split in corpus.held_out(settings.valid_documents).items()}
    covered = _covered(rows, corpus, dict(limits))
    written = {
        name: [as_text(rows[item["id"]]["summary"]) for item in split] for name, split in covered.items()
    }
    return scored_summaries(settings.rouge, corpus, {"summaries": written})
