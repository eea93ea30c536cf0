# The study that the config names, and the one way in which rules call the library.

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from tgvae import layout
from tgvae.config import cost
from tgvae.config.scoring import REAL_TEXT
from tgvae.config.study import check, resolve
from tgvae.errors import UserError
from tgvae.lineage.code import code_digest

try:
    CONFIG = check(config)
    DATA = Path(os.environ["TGVAE_DATA"]).expanduser().resolve() if os.environ.get("TGVAE_DATA") else None
    if DATA and not DATA.is_dir():
        raise UserError(f"TGVAE_DATA names {DATA}, which is no folder. Correct it, or unset it.")
except UserError as error:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(1)

STARTED = time.time()
STUDY = resolve(CONFIG, CONFIG.study)
STUDY_FOLDER = Path(CONFIG.results, STUDY.name)
DATASETS = CONFIG.datasets or list(STUDY.corpora)

# Asked of the driver, since importing torch would slow down every start.
HAS_GPU = bool(
    os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1")
    and shutil.which("nvidia-smi")
    and subprocess.run(["nvidia-smi", "-L"], capture_output=True).stdout.startswith(b"GPU")
)
WANTED = {name: plan for name, plan in STUDY.plans.items() if plan.cell.dataset in DATASETS}
TOO_SLOW = [] if HAS_GPU or CONFIG.allow_slow else [n for n, p in WANTED.items() if cost.needs_gpu(STUDY, p)]
PLANS = {name: plan for name, plan in WANTED.items() if name not in TOO_SLOW}
CELLS = {
    name: cell for name, cell in STUDY.cells.items() if cell.dataset in DATASETS and name not in TOO_SLOW
}
REAL_TEXT_CELLS = [name for name in CELLS if name not in PLANS]

RUN = "{sys.executable:q} -m tgvae.cli.job {params.call:q} {params.files:q} {log:q}"


def call(step, settings_for):
    """A rule's step, the settings that it reads and a digest of its code. A change to any reruns the job."""

    def describe(wildcards):
        settings = settings_for(wildcards)
        code = code_digest(step.rpartition(".")[0], *settings.modules())
        return json.dumps({"step": step, "settings": settings.model_dump(), "code": code})

    return describe


def files(wildcards, input, output):
    """A rule's named inputs and outputs, which are its step's arguments."""
    return json.dumps({**input, **output})


def one_of(names):
    """Rules make only the cells that were asked for, so the records of others stay as they are."""
    return "|".join(map(re.escape, names)) or "(?!)"


def corpus_of(wildcards):
    return layout.CORPUS.format(dataset=CELLS[wildcards.cell].dataset)


def print_plan():
    if PLANS:
        estimate = cost.describe(STUDY, list(PLANS.values()))
        print(f"Study {STUDY.name}: {len(PLANS)} cells. Training all takes {estimate}.", file=sys.stderr)
    print_left_out()


def print_left_out():
    if TOO_SLOW:
        print(
            f"Study {STUDY.name}: {len(TOO_SLOW)} cells are not trained, since no GPU was found. They take "
            f"{cost.describe(STUDY, [WANTED[name] for name in TOO_SLOW])}. "
            "To train them here anyway, add `allow_slow=true` to --config.",
            file=sys.stderr,
        )


def print_summary():
    print(f"The tables are in {STUDY_FOLDER / 'tables'}.", file=sys.stderr)
    print_left_out()


def print_causes():
    """Each distinct cause once, below Snakemake's own account of the jobs that failed."""
    causes = {}
    for path in sorted(Path("logs").glob("*/*.log")):
        if path.stat().st_mtime >= STARTED:
            for cause in re.findall(r"^ERROR (.*)", path.read_text("utf-8"), re.MULTILINE):
                causes.setdefault(cause, []).append(path.stem)
    for cause, jobs in causes.items():
        print(f"\nerror ({', '.join(jobs)}): {cause}\n", file=sys.stderr)


print_plan()


wildcard_constraints:
    dataset=one_of(DATASETS),
    cell=one_of(PLANS),
