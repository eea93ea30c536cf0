# The study that the config names, and the one way in which rules call the library.

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tgvae import layout
from tgvae.config import cost
from tgvae.config.steps import MODULES, code_of, settings_of
from tgvae.config.study import check, resolve
from tgvae.corpus.local import data_folder, how_to_bring, local_files
from tgvae.errors import UserError

try:
    CONFIG = check(config)
    DATA = data_folder()
except UserError as error:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(1)

STUDY = resolve(CONFIG, CONFIG.study)
STUDY_FOLDER = Path(CONFIG.results, STUDY.name)
DATASETS = STUDY.narrowed(CONFIG.datasets)
LOCAL = {dataset: local_files(STUDY.corpora[dataset], DATA) for dataset in DATASETS}
DRY_RUN = workflow.output_settings.dryrun

# Asked of the driver, since importing torch would slow down every start.
HAS_GPU = bool(
    os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1")
    and shutil.which("nvidia-smi")
    and subprocess.run(["nvidia-smi", "-L"], capture_output=True).stdout.startswith(b"GPU")
)
WANTED = {name: plan for name, plan in STUDY.plans.items() if plan.cell.dataset in DATASETS}
TOO_SLOW = [] if HAS_GPU or CONFIG.allow_slow else [n for n, p in WANTED.items() if cost.needs_gpu(STUDY, p)]
LEFT_OUT = [] if DRY_RUN else TOO_SLOW  # a dry run lists the whole study
PLANS = {name: plan for name, plan in WANTED.items() if name not in LEFT_OUT}
CELLS = {
    name: cell for name, cell in STUDY.cells.items() if cell.dataset in DATASETS and name not in LEFT_OUT
}
SUMMARY_CELLS = {name for name, cell in CELLS.items() if STUDY.corpora[cell.dataset].reading.pairs}
TEXT_CELLS = CELLS.keys() - SUMMARY_CELLS

RUN = "{sys.executable:q} -m tgvae.cli.job {params.call:q} {params.files:q} {log:q}"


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


def one_of(names):
    """Rules make only the cells that were asked for, so the records of others stay as they are."""
    return "|".join(map(re.escape, sorted(names))) or "(?!)"


def corpus_of(wildcards):
    return layout.CORPUS.format(dataset=CELLS[wildcards.cell].dataset)


wildcard_constraints:
    dataset=one_of(DATASETS),
    cell=one_of(TEXT_CELLS & PLANS.keys()),
