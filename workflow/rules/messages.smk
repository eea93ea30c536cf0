# What the workflow tells its user before and after the jobs.

import time

from filelock import FileLock, Timeout

from tgvae.lineage.workplace import forget_finished
from tgvae.visual import require_extra

STARTED = time.time()
KILLED = "The job was killed, perhaps for lack of memory, time or disk space. The same command carries on."
BROUGHT = [
    name for name in SOURCES if STUDY.sources[name].source.licensed_from or STUDY.sources[name].source.path
]
MISSING = [name for name in BROUGHT if not (LOCAL[name] or ONCE_READ[name])]
# In place of Snakemake's own lock, which outlives a killed run.
ONE_RUN = FileLock(STUDY_FOLDER.absolute() / layout.WORK / "lock")


def say(text):
    if workflow.is_main_process:
        print(text, file=sys.stderr)


def say_what_is_left_out():
    for name, path in NOT_GIVEN.items():
        say(f"{name} is left out, since there is no {path}. `snakemake -c1 export` writes the text for it.")
    if SKIPPED:
        say(f"{len(SKIPPED)} cells are left out, since {REFERENCE} has their records.")
    if TOO_SLOW:
        say(
            f"No GPU was found, so a run here trains none of {len(TOO_SLOW)} cells that take "
            f"{cost.describe(STUDY, [WANTED[name] for name in TOO_SLOW])}. "
            "To train them anyway, add `allow_slow=true` to --config."
            + (" The study `desktop` has the paper's sizes for CPUs." if "desktop" in CONFIG.studies else "")
        )


def say_causes():
    """Each distinct cause once, below Snakemake's own account of the jobs that failed."""
    causes = {}
    for path in sorted(Path("logs").glob("*/*.log")):
        if path.stat().st_mtime >= STARTED:
            text = path.read_text("utf-8", "replace")
            for cause in re.findall(r"^ERROR (.*)", text, re.MULTILINE) or [KILLED] * (
                "DEBUG done" not in text
            ):
                causes.setdefault(cause, []).append(path.stem)
    for cause, jobs in causes.items():
        say(f"\nerror ({', '.join(dict.fromkeys(jobs))}): {cause}\n")
    say("Finished jobs are kept. The tables and the report wait until every cell has a record.")


ESTIMATE = cost.describe(STUDY, list(WANTED.values()))
say(f"Study {STUDY.name}: {len(WANTED)} cells. Training and scoring all takes {ESTIMATE}.")
say_what_is_left_out()
for dataset in MISSING:
    say(("" if DRY_RUN else "error: ") + how_to_bring(dataset, STUDY.sources[dataset], DATA))
if MISSING and not DRY_RUN:
    if others := [name for name in DATASETS if name not in MISSING]:
        say(f"To run the others alone, add `datasets={','.join(others)}` to --config.")
    sys.exit(1)


onstart:
    try:
        VISUAL and require_extra()
    except UserError as error:
        sys.exit(f"error: {error}")
    try:
        ONE_RUN.acquire(blocking=False)
    except Timeout:
        sys.exit(f"error: another run is working in {STUDY_FOLDER}. Wait for it to end, or stop it.")
    if (
        workflow.dag_settings.forceall
        or workflow.dag_settings.forcerun
        or workflow.dag_settings.forcetargets
    ):
        forget_finished(Path())


onsuccess:
    if Path(layout.REPORT).exists():
        say(f"Open {STUDY_FOLDER / layout.REPORT}. The tables are in {STUDY_FOLDER / 'tables'}.")
    say_what_is_left_out()


onerror:
    say_causes()
