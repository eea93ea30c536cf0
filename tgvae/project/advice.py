"""Thresholds, sizes and budgets that suit a corpus. `tgvae init` and `tgvae.fit` both use them."""

import json
import math
import os
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from tgvae import hub
from tgvae.config.corpus import Reading
from tgvae.errors import UserError
from tgvae.project.survey import FEWEST_DOCUMENTS, Survey

BATCH = 64
TOKENS_PER_PIECE = 20
EPOCHS = 4
FEWEST_STEPS = 300
MOST_STEPS = 20_000  # a few hours of a core
MOST_WORDS = 20_000
MOST_HELD_OUT = 2000
ENOUGH_PAIRS = 10_000  # on Reuters' 13,000 the summarisers beat `lead`, and on 3,000 of news they lose
ENOUGH_PAIRS_PRETRAINED = 200
HEADLINE = 15  # words. A longer summary is written from more than one sentence.


def config_text(
    name: str,
    found: Survey,
    reading: Reading,
    topics: int | None,
    summarise: bool,
    pretrained: bool | str,
    **paths: str | None,
) -> str:
    """`paths` has `corpus`, `stop_words` and `reference`. `pretrained` may name a language model."""
    if pretrained:
        hub.require_extra()
    if summarise and found.pairs < FEWEST_DOCUMENTS:
        raise UserError(f"Only {found.pairs} of the documents have a summary, which is too few.")
    large = found.words > 5e6
    tokens = 1.15 * found.words
    long_summaries = found.summary_words > HEADLINE * found.pairs
    held_out = round(min(0.1, MOST_HELD_OUT / found.documents), 6)
    reading = reading.model_copy(update={"held_out": held_out})
    if pretrained:
        reading = reading.model_copy(update={"keep_raw": True})
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    values: dict[str, Any] = {
        "reading": reading.model_dump(exclude={"pairs", "drop_near_repeats"}, exclude_defaults=True),
        "vocabulary": _vocabulary(tokens, found.documents),
        "pair_vocabulary": _vocabulary(40 * found.pairs, found.pairs),
        "rough_words": min(MOST_WORDS, round(8 * math.sqrt(tokens))),
        "summarise": summarise,
        "pretrained": bool(pretrained),
        "language_model": hub.pinned(pretrained) if isinstance(pretrained, str) else None,
        "enough_pairs": found.pairs >= ENOUGH_PAIRS,
        "source_sentences": 3 if long_summaries else 1,
        "source_length": 96 if long_summaries else 48,
        "topics": topics or _within(math.sqrt(tokens) / 60, 5, 50),
        "hidden": 256 if large else 128,
        "learning_rate": 0.004 if large else 0.008,
        "steps": _within(EPOCHS * tokens / (BATCH * TOKENS_PER_PIECE), FEWEST_STEPS, MOST_STEPS),
        "pair_steps": _within(3 * EPOCHS * found.pairs / BATCH, FEWEST_STEPS, MOST_STEPS),
        "documents_for": lambda count: math.ceil(count * found.documents / tokens),
        "threads": _within((os.cpu_count() or 1) // 4, 1, 4),
    }
    template = (Path(__file__).parent / "config.yaml.jinja").read_text("utf-8")
    return environment.from_string(template).render(name=name, found=found, batch=BATCH, **values, **paths)


def _vocabulary(tokens: float, documents: int) -> dict[str, float]:
    return {
        "min_count": _within(tokens**0.4 / 50, 2, 10),
        "max_words": MOST_WORDS,
        "topic_min_documents": _within(math.sqrt(documents) / 10, 2, 100),
    }


def _within(value: float, least: int, most: int) -> int:
    return max(least, min(most, round(value)))
