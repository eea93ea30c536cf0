# The study that the config names, and the one way in which rules call the library.

import json
import re
import sys
from pathlib import Path

from tgvae import layout
from tgvae.cluster.cards import cards
from tgvae.cluster.needs import Needs
from tgvae.cluster.site import read_site
from tgvae.config import cost
from tgvae.config.steps import (
    MODULES,
    base_of,
    code_of,
    features_of,
    parts_of,
    reference_of,
    settings_of,
    trials_of,
)
from tgvae.config.study import check, resolve
from tgvae.corpus.local import copy_once_read, data_folder, how_to_bring, local_files
from tgvae.errors import UserError
from tgvae.files import sha256

try:
    CONFIG = check(config)
    DATA = data_folder()
except UserError as error:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(1)

STUDY = resolve(CONFIG, CONFIG.study)
STUDY_FOLDER = Path(CONFIG.results, STUDY.name)
REFERENCE = Path(CONFIG.results, "reference", STUDY.name)
PUBLISHED = [name for name in STUDY.cells if (REFERENCE / layout.RECORD.format(cell=name)).exists()]
DATASETS = STUDY.narrowed(CONFIG.datasets)
VISUAL = [Path(path).parent.name for dataset in DATASETS for path in features_of(STUDY, dataset)]
REFERENCES = [STUDY.corpora[dataset].npmi_reference for dataset in DATASETS]
SOURCES = list(dict.fromkeys(filter(None, [*DATASETS, *VISUAL, *REFERENCES])))
LOCAL = {source: local_files(STUDY.sources[source], DATA) for source in SOURCES}
ONCE_READ = {source: copy_once_read(STUDY_FOLDER, source) for source in SOURCES}
GIVEN = {name: plan.given() for name, plan in STUDY.externals.items() if plan.cell.dataset in DATASETS}
NOT_GIVEN = {name: path for name, paths in GIVEN.items() for path in paths if not path.exists()}
DRY_RUN = workflow.output_settings.dryrun

SITE, CARDS = read_site(), len(cards())
HAS_GPU = bool(SITE.gpu_partition if SITE else CARDS)
NEEDS = Needs(STUDY, SITE, HAS_GPU)
if CARDS and not SITE and "gpu" not in workflow.global_resources:
    workflow.register_resource("gpu", CARDS * CONFIG.jobs_per_gpu)

# A control takes the weights of its lm, and those are not published.
NEEDED = {base for control, base in STUDY.bases.items() if control not in PUBLISHED}
SKIPPED = [name for name in PUBLISHED if name not in NEEDED] if CONFIG.skip_published else []
WANTED = {
    name: plan for name, plan in STUDY.plans.items() if plan.cell.dataset in DATASETS and name not in SKIPPED
}
TOO_SLOW = [] if HAS_GPU or CONFIG.allow_slow else [n for n, p in WANTED.items() if cost.needs_gpu(STUDY, p)]
LEFT_OUT = [*NOT_GIVEN, *SKIPPED, *([] if DRY_RUN else TOO_SLOW)]  # a dry run lists the whole study
PLANS = {name: plan for name, plan in WANTED.items() if name not in LEFT_OUT}
CELLS = {
    name: cell for name, cell in STUDY.cells.items() if cell.dataset in DATASETS and name not in LEFT_OUT
}
OWN_CELLS = CELLS.keys() - GIVEN.keys()
TEXT_CELLS, SUMMARY_CELLS, CAPTION_CELLS = (
    {name for name in OWN_CELLS if STUDY.corpora[CELLS[name].dataset].reading.kind == kind}
    for kind in ("text", "summaries", "captions")
)

RUN = "{sys.executable:q} -m tgvae.cli.job {params.call:q} {params.files:q} {log:q} {resources.gpu}"


def call(step):
    """A rule's step, the settings that it reads and a digest of its code. A change to any reruns the job."""

    def describe(wildcards):
        settings = settings_of(STUDY, step, wildcards.get("cell") or wildcards.get("dataset"))
        code = code_of(step, settings)
        return json.dumps(
            {"step": f"{MODULES[step]}.{step}", "settings": settings.model_dump(), "code": code}
        )

    return describe


def files(wildcards, input, output):
    """A rule's named inputs and outputs, which are its step's arguments."""
    return json.dumps({**input, **output})


def npmi_reference(wildcards):
    return reference_of(STUDY, wildcards.cell)


def needs(step):
    def one(key):
        return lambda wildcards, attempt: NEEDS.of(step, wildcards.get("cell"), attempt)[key]

    return {key: one(key) for key, value in NEEDS.of(step, None, 1).items() if value is not None}


def one_of(names):
    """Rules make only the cells that were asked for, so the records of others stay as they are."""
    return "|".join(map(re.escape, sorted(names))) or "(?!)"


def corpus_of(wildcards):
    cell = CELLS.get(wildcards.cell) or STUDY.trials[wildcards.cell].cell
    return layout.CORPUS.format(dataset=cell.dataset)


wildcard_constraints:
    dataset=one_of(SOURCES),
    cell=one_of(TEXT_CELLS & PLANS.keys()),
