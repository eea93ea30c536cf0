# One rule for each step. A step declares its files, settings and resources in tgvae/pipeline/steps/NAME.py.

import json
import re
import time
from functools import cache
from pathlib import Path

from tgvae.pipeline import paths
from tgvae.pipeline.step import all_steps

JOBS = dict.fromkeys([*SELECTION.jobs, *EXPORTS])
MADE = {path for job in JOBS for path in job.written}
# Snakemake compares modification times, and we compare contents. So every input counts as old, unless its
# job is not current. That job then finds this file newer than its outputs.
NEWEST = Path(paths.WORK, "newer-than-all-that-is-out-of-date")
if workflow.is_main_process:
    NEWEST.parent.mkdir(exist_ok=True)
    NEWEST.write_text(str(time.time_ns()))


def job_of(step, wildcards):
    return GRAPH.job(step.name, *wildcards)


@cache
def forced():
    """The rules and files that the user wants done again, or None for all. A cluster's jobs inherit them."""
    if workflow.is_main_process:
        asked = workflow.dag_settings
        names = [*asked.forcerun, *(asked.targets if asked.forcetargets else [])]
        os.environ["TGVAE_FORCED"] = json.dumps(
            None if asked.forceall else list(map(os.path.normpath, names))
        )
    return json.loads(os.environ["TGVAE_FORCED"])


def is_forced(job):
    return forced() is None or any(
        name in forced() for name in (job.step.rule_name, job.lineage, *job.written)
    )


def inputs_of(step):
    def inputs(wildcards):
        job = job_of(step, wildcards)
        files = [*(path for path in job.read if path in MADE), str(NEWEST)]
        if not workflow.is_main_process:
            return files
        if GRAPH.is_current(job) and not any(map(is_forced, GRAPH.behind([job]))):
            return list(map(ancient, files))
        if Path(job.lineage).exists() and Path(job.lineage).stat().st_mtime >= NEWEST.stat().st_mtime:
            os.utime(job.lineage, (1, 1))  # it came from a machine whose clock is ahead
        return files

    return inputs


def outputs_of(step):
    """Snakemake leaves them in place, so that a job which fails or finds nothing to do loses nothing."""
    declared = step.outputs if step.wildcard else GRAPH.job(step.name).outputs
    named = {**declared, "lineage": paths.lineage(step.name, placeholder(step))}
    return {
        key: update(files) if isinstance(files, str) else list(map(update, files))
        for key, files in named.items()
    }


def placeholder(step):
    return f"{{{step.wildcard}}}" if step.wildcard else "study"


def names_of(step):
    """A rule makes only what was asked for, so that the records of other cells stay as they are."""
    names = sorted(job.name for job in JOBS if job.step is step)
    return {step.wildcard: "|".join(map(re.escape, names)) or "(?!)"} if step.wildcard else {}


def needs_of(step):
    def one(key):
        return lambda wildcards, attempt: NEEDS.of(step.name, wildcards.get("cell"), attempt)[key]

    return {key: one(key) for key, value in NEEDS.of(step.name, None, 1).items() if value is not None}


def arguments_of(step):
    def arguments(wildcards):
        job = job_of(step, wildcards)
        gpu = NEEDS.gpu(step.name, wildcards.get("cell"), CONFIG.allow_slow)
        return [job.to_json(), "always" if is_forced(job) else "unless-current", gpu]

    return arguments


for step in all_steps():

    rule:
        name:
            step.rule_name
        input:
            inputs_of(step),
        output:
            **outputs_of(step),
        log:
            f"logs/{step.name}/{placeholder(step)}.log",
        benchmark:
            f"benchmarks/{step.name}/{placeholder(step)}.tsv"
        wildcard_constraints:
            **names_of(step),
        priority: 1 if step.resources.trains else 0
        retries: NEEDS.training_retries if step.resources.trains else None
        localrule: step.resources.local
        threads: step.resources.threads or STUDY.threads
        resources:
            **needs_of(step),
        params:
            arguments=arguments_of(step),
        shell:
            "{sys.executable:q} -m tgvae.cli.job {params.arguments:q} {log:q}"

    workflow.get_rule(step.rule_name).docstring = sys.modules[step.function.__module__].__doc__
