# What the workflow tells its user before and after the jobs.

import time

STARTED = time.time()
MISSING = [name for name in DATASETS if STUDY.corpora[name].source.licensed_from and not LOCAL[name]]


def say(text):
    print(text, file=sys.stderr)


def say_what_is_left_out():
    if TOO_SLOW:
        say(
            f"No GPU was found, so a run here trains none of {len(TOO_SLOW)} cells that take "
            f"{cost.describe(STUDY, [WANTED[name] for name in TOO_SLOW])}. "
            "To train them anyway, add `allow_slow=true` to --config."
        )


def say_causes():
    """Each distinct cause once, below Snakemake's own account of the jobs that failed."""
    causes = {}
    for path in sorted(Path("logs").glob("*/*.log")):
        if path.stat().st_mtime >= STARTED:
            for cause in re.findall(r"^ERROR (.*)", path.read_text("utf-8"), re.MULTILINE):
                causes.setdefault(cause, []).append(path.stem)
    for cause, jobs in causes.items():
        say(f"\nerror ({', '.join(jobs)}): {cause}\n")


ESTIMATE = cost.describe(STUDY, list(WANTED.values()))
say(f"Study {STUDY.name}: {len(WANTED)} cells. Training all takes {ESTIMATE}.")
say_what_is_left_out()
for dataset in MISSING:
    say(("" if DRY_RUN else "error: ") + how_to_bring(dataset, STUDY.corpora[dataset], DATA))
if MISSING and not DRY_RUN:
    if others := [name for name in DATASETS if name not in MISSING]:
        say(f"To run the others alone, add `datasets={','.join(others)}` to --config.")
    sys.exit(1)


onsuccess:
    say(f"The tables are in {STUDY_FOLDER / 'tables'}.")
    say_what_is_left_out()


onerror:
    say_causes()
