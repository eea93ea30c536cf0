"""The kinds of task, each with its models and with the steps from a prepared corpus to a cell's record."""

from collections.abc import Mapping
from dataclasses import dataclass

from tgvae.config.corpus import Reading
from tgvae.config.scoring import LEAD, REAL_TEXT
from tgvae.models import catalogue
from tgvae.models.catalogue import ModelEntry


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    models: Mapping[str, ModelEntry]
    steps: tuple[str, ...]  # of a cell that trains
    metric: str  # by which validation data chooses a model's best row
    searches: bool  # it writes by beam search, which reads the settings `decoding`
    baseline: str | None = None  # the cell that each dataset gets, and that needs no training
    baseline_steps: tuple[str, ...] = ()
    pretrained_steps: tuple[str, ...] = ()  # in place of `steps`
    external_outputs: tuple[str, ...] = ()  # what an outside model may give


TEXT = Task(
    "text",
    catalogue.TEXT_MODELS | catalogue.PRETRAINED,
    steps=("train", "perplexity", "generate", "score", "record"),
    metric="ppl",
    searches=False,
    baseline=REAL_TEXT,
    baseline_steps=("score_real_text", "record"),
    pretrained_steps=("train", "write", "fluency", "score", "record"),
    external_outputs=("log_probs", "samples"),
)
SUMMARIES = Task(
    "summaries",
    catalogue.SUMMARISERS | catalogue.PRETRAINED_SUMMARISERS,
    steps=("train", "summarise", "score_summaries", "record"),
    metric="rouge1",
    searches=True,
    baseline=LEAD,
    baseline_steps=("lead", "score_summaries", "record"),
    pretrained_steps=("train", "write_summaries", "score_summaries", "record"),
    external_outputs=("summaries",),
)
CAPTIONS = Task(
    "captions",
    catalogue.CAPTIONERS,
    steps=("train", "caption", "score_captions", "record"),
    metric="cider",
    searches=True,
)
TASKS = (TEXT, SUMMARIES, CAPTIONS)

# The steps that all tasks share.
DATASET_STEPS = ("download", "tokenise", "extract_features", "filter_vocabulary", "export")
TRIAL_STEPS = ("trial",)
EXTERNAL_STEPS = ("external", "record")
REPORT_STEPS = ("tables", "figures", "page")


def task_of(reading: Reading) -> Task:
    if reading.traits.has_captions:
        return CAPTIONS
    return SUMMARIES if reading.pairs else TEXT
