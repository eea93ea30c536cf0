"""What Snakemake's Slurm plugin leaves undone: jobs that will never end, Slurm's reasons, and a check."""

import re
import shlex
import subprocess
from types import SimpleNamespace
from typing import Any

import snakemake_executor_plugin_slurm as plugin
from snakemake_executor_plugin_slurm.submit_string import get_submit_command
from snakemake_executor_plugin_slurm.utils import time_to_seconds
from snakemake_executor_plugin_slurm.validation import validate_slurm_extra
from snakemake_interface_common.exceptions import WorkflowError

# Slurm accepts such a job, and keeps it pending for ever.
HOPELESS = re.compile(
    r"Partition(Time|Node)Limit|PartitionConfig|BadConstraints|Invalid(Account|QOS)|\w+PerJob\w*"
)
ADVICE = "Mend site.yaml until `tgvae doctor` passes."
REFUSED = re.compile(r"The error message was '(.*?)'\.\n", re.DOTALL)
ENDED = re.compile(r"SLURM status is: '(TIMEOUT|OUT_OF_MEMORY|NODE_FAIL)'")


def watch() -> list[str]:
    """Mend the plugin in this process. The list fills with Slurm's reasons for the jobs that failed.

    The plugin waits for ever for a job that was preempted or can never start, so here such a try fails.
    Snakemake drops the plugin's message about a group of jobs, so here it is kept.
    """
    reasons: list[str] = []
    query = plugin.query_job_status
    report = plugin.Executor.report_job_error
    preempted = set()

    async def statuses(command: str, logger: Any) -> tuple[dict[str, str] | None, float | None]:
        found, seconds = await query(command, logger)
        for job, reason in _hopeless([job for job, status in (found or {}).items() if status == "PENDING"]):
            reasons.append(f"Slurm would never start a job: {reason}. {ADVICE}")
            subprocess.run(["scancel", job])
        for job in [job for job, status in (found or {}).items() if status == "PREEMPTED"]:
            found[job] = "CANCELLED"
            if job not in preempted:
                preempted.add(job)
                logger.warning(f"Slurm preempted job {job}.")
                reasons.append("Slurm preempted a job. Run again to carry on, or allow more `retries`.")
        return found, seconds

    def failed(executor: Any, job: Any, msg: str | None = None, **details: Any) -> None:
        if refused := REFUSED.search(msg or ""):
            reasons.append(f"Slurm refused a job: {_one_line(refused[1])}. {ADVICE}")
        elif ended := ENDED.search(msg or ""):
            reasons.append(f"Slurm ended a job: {ended[1]}. Run again to carry on.")
        report(executor, job, msg, **details)

    plugin.query_job_status = statuses
    plugin.Executor.report_job_error = failed
    return reasons


def _hopeless(jobs: list[str]) -> list[tuple[str, str]]:
    if not jobs:
        return []
    listing = _output("squeue", "--noheader", "--format=%i %r", f"--jobs={','.join(jobs)}")
    waiting = (line.partition(" ") for line in listing.splitlines())
    return [(job, reason) for job, _, reason in waiting if HOPELESS.fullmatch(reason)]


class Resources(dict[str, Any]):
    __getattr__ = dict.get


def refusal(resources: dict[str, Any], threads: int) -> str | None:
    """What Slurm has against the very command by which the plugin would submit such a job."""
    job: Any = SimpleNamespace(resources=Resources(resources), threads=threads)
    try:
        validate_slurm_extra(job)
    except WorkflowError as error:
        return str(error).partition(" in the")[0] + " among `options`."
    places = {"account": ("-A", "slurm_account"), "partition": ("-p", "slurm_partition")}
    named = {
        key: f"{flag} {resources[name]}" if resources[name] else "" for key, (flag, name) in places.items()
    }
    others = {"run_uuid": "tgvae", "slurm_logfile": "/dev/null", "comment_str": "doctor", "workdir": None}
    command = shlex.split(get_submit_command(job, named | others))
    try:
        done = subprocess.run(
            [*command, "--test-only", "--wrap=true"], capture_output=True, text=True, timeout=20
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"Cannot run sbatch: {error}"
    if done.returncode:
        return _one_line(done.stderr)
    partition = done.stderr.split()[-1]  # "Job 1 to start at ... in partition NAME"
    limit = _output("sinfo", "--noheader", "--format=%l", f"--partition={partition}").partition("\n")[0]
    if ":" in limit and time_to_seconds(limit) < 60 * resources["runtime"]:  # sbatch lets this pass
        return f"the partition {partition} allows only {limit}. Lower `longest_minutes`."
    return None


def _output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout


def _one_line(text: str) -> str:
    return " ".join(text.replace("sbatch: error:", "").split())
