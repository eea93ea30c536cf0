# What the workflow tells its user before and after the jobs.

import re
import time
from pathlib import Path

from filelock import FileLock, Timeout

from tgvae import hub
from tgvae.corpus.local import data_folder, how_to_bring
from tgvae.pipeline import cost, paths
from tgvae.visual import require_extra

STARTED = time.time()
KILLED = "The job was killed, perhaps for lack of memory, time or disk space. The same command carries on."
# In place of Snakemake's own lock, which outlives a killed run.
ONE_RUN = FileLock(GRAPH.folder.path / paths.WORK / "lock")


def say(text):
    if workflow.is_main_process:
        print(text, file=sys.stderr)


def left_out():
    if not SITE and (cause := unusable()):
        yield f"{cause}\nUntil then, this study runs on the CPU."
    for name, path in SELECTION.not_given.items():
        yield f"{name} is left out, since there is no {path}. `snakemake -c1 export` writes the text for it."
    if SELECTION.skipped:
        yield f"{len(SELECTION.skipped)} cells are left out, since {SELECTION.reference} has their records."
    if outdated := SELECTION.outdated:
        yield f"{len(outdated)} records, such as {outdated[0]}, are out of date. The tables leave them out."
    if slow := [STUDY.plans[name] for name in SELECTION.too_slow]:
        hint = " The study `desktop` has the paper's sizes for CPUs." if "desktop" in CONFIG.studies else ""
        yield (
            f"No usable GPU was found, so a run here trains none of {len(slow)} cells that take "
            f"{cost.describe(STUDY, slow, SELECTION.measured)}. "
            f"To train them anyway, add `allow_slow=true` to --config.{hint}"
        )


def say_causes():
    """Each distinct cause once, below Snakemake's own account of the jobs that failed."""
    of_slurm = list(dict.fromkeys(SLURMS_REASONS))
    jobs_by_cause = {}
    for path in sorted(Path("logs").glob("*/*.log")):
        text = path.read_text("utf-8", "replace")
        if path.stat().st_mtime >= STARTED and "DEBUG done" not in text:
            for cause in re.findall(r"^ERROR (.*)", text, re.MULTILINE) or of_slurm or [KILLED]:
                jobs_by_cause.setdefault(cause, []).append(path.stem)
    for cause, jobs in jobs_by_cause.items():
        say(f"\nerror ({', '.join(dict.fromkeys(jobs))}): {cause}\n")
    if not jobs_by_cause:  # no job began
        for cause in of_slurm:
            say(f"\nerror: {cause}\n")
    say("Finished jobs are kept. The tables and the report wait until every cell has a record.")


ESTIMATE = cost.describe(STUDY, list(SELECTION.plans.values()), SELECTION.measured)
say(f"Study {STUDY.name}: {len(SELECTION.plans)} cells. Training and scoring all takes {ESTIMATE}.")
LEFT_OUT = list(left_out())
for line in LEFT_OUT:
    say(line)
for dataset in SELECTION.missing:
    say(("" if DRY_RUN else "error: ") + how_to_bring(dataset, STUDY.sources[dataset], data_folder()))
if SELECTION.missing and not DRY_RUN:
    if others := [name for name in SELECTION.datasets if name not in SELECTION.missing]:
        say(f"To run the others alone, add `datasets={','.join(others)}` to --config.")
    sys.exit(1)


onstart:
    try:
        if any(STUDY.corpora[name].reading.traits.has_pictures for name in SELECTION.datasets):
            require_extra()
        if any(plan.run.architecture.pretrained for plan in SELECTION.plans.values()):
            hub.require_extra()
        ONE_RUN.acquire(blocking=False)
    except UserError as error:
        sys.exit(f"error: {error}")
    except Timeout:
        sys.exit(f"error: another run is working in {SELECTION.folder}. Wait for it to end, or stop it.")


onsuccess:
    if Path(paths.REPORT).exists():
        say(f"Open {SELECTION.folder / paths.REPORT}. The tables are in {SELECTION.folder / 'tables'}.")
    for line in LEFT_OUT:
        say(line)


onerror:
    say_causes()
