"""Each step's code and settings in a study. The workflow runs by this, and the audit judges by it."""

from importlib import import_module
from operator import attrgetter

from tgvae import layout
from tgvae.config.base import Settings
from tgvae.config.study import Study
from tgvae.lineage.code import code_digest
from tgvae.lineage.step import Step

MODULES = {
    "download": "tgvae.corpus.download",
    "tokenise": "tgvae.corpus.tokenise",
    "extract_features": "tgvae.visual.features",
    "filter_vocabulary": "tgvae.corpus.vocabulary",
    "trial": "tgvae.training.steps",
    "train": "tgvae.training.steps",
    "generate": "tgvae.decoding.generate",
    "summarise": "tgvae.decoding.summarise",
    "caption": "tgvae.decoding.caption",
    "score_captions": "tgvae.metrics.captions",
    "perplexity": "tgvae.metrics.perplexity",
    "score": "tgvae.metrics.samples",
    "score_real_text": "tgvae.metrics.samples",
    "lead": "tgvae.metrics.summaries",
    "score_summaries": "tgvae.metrics.summaries",
    "export": "tgvae.external.export",
    "external": "tgvae.external.scoring",
    "record": "tgvae.metrics.record",
    "tables": "tgvae.report.tables",
    "figures": "tgvae.report.figures",
    "page": "tgvae.report.page",
}
# The attribute that holds a step's settings: of its corpus, of its cell's plan, or of the whole study.
OF_CORPUS = {
    "download": "source",
    "tokenise": "tokenising",
    "extract_features": "reading.pictures",
    "filter_vocabulary": "vocabulary",
}
OF_PLAN = {
    "train": "run",
    "generate": "sampling",
    "summarise": "decoding",
    "caption": "decoding",
    "perplexity": "likelihood",
    "score": "scoring",
    "score_summaries": "rouge",
}
OF_STUDY = {
    "score_real_text": "real_text",
    "lead": "lead",
    "tables": "report",
    "figures": "report",
    "page": "page",
}


def settings_of(study: Study, step: str, name: str) -> Settings:
    """`name` is the dataset or the cell that the step works on."""
    if step in OF_CORPUS:
        return attrgetter(OF_CORPUS[step])(study.sources[name])
    if step in OF_STUDY:
        return getattr(study, OF_STUDY[step])
    if step in ("export", "external", "score_captions"):
        return study.externals[name].outside if step == "external" else Settings()
    if step == "trial":
        return study.trials[name].run
    if step == "record":
        return study.cells[name]
    return getattr(study.plans[name], OF_PLAN[step]) if name in study.plans else study.lead.rouge


def code_of(step: str, settings: Settings) -> str:
    return code_digest(MODULES[step], *settings.chosen_code())


def load(step: str) -> Step:
    return getattr(import_module(MODULES[step]), step)


def steps_of(study: Study, cell: str) -> list[str]:
    """From the prepared corpus to the cell's record."""
    if cell in study.externals:
        return ["external", "record"]
    kind = study.corpora[study.cells[cell].dataset].reading.kind
    if kind == "captions":
        return ["train", "caption", "score_captions", "record"]
    if kind == "summaries":
        return [*(["train", "summarise"] if cell in study.plans else ["lead"]), "score_summaries", "record"]
    return [
        *(["train", "perplexity", "generate", "score"] if cell in study.plans else ["score_real_text"]),
        "record",
    ]


def parts_of(study: Study, cell: str) -> list[str]:
    """The files that the cell's record joins."""
    parts = {"train": layout.CURVE, "perplexity": layout.LIKELIHOOD, "record": layout.SCORES}
    return [parts[step].format(cell=cell) for step in steps_of(study, cell) if step in parts]


def trials_of(study: Study, cell: str) -> list[str]:
    """The outcomes of the trials that choose the cell's learning rate."""
    return [layout.TRIAL.format(cell=name) for name in study.plans[cell].trials]


def base_of(study: Study, cell: str) -> list[str]:
    """The model and the training curve that a control takes from `lm`."""
    base = study.bases.get(cell)
    return [path.format(cell=base) for path in (*layout.MODEL, layout.CURVE)] if base else []


def reference_of(study: Study, cell: str) -> list[str]:
    """The tokens in which the cell's NPMI is counted, unless that is its own held-out text."""
    reference = study.corpora[study.cells[cell].dataset].npmi_reference
    return [layout.TOKENS.format(dataset=reference)] if reference else []


def features_of(study: Study, dataset: str) -> list[str]:
    """Datasets with the same source and network share the features of the first."""

    def origin(name: str) -> object:
        entry = study.sources[name]
        return entry.reading.has_pictures and (entry.source, entry.reading.pictures)

    first = next(name for name in study.sources if origin(name) == origin(dataset))
    return [layout.FEATURES.format(dataset=first)] if origin(dataset) else []
