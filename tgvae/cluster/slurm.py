"""What Snakemake's Slurm plugin leaves undone: jobs that will never end, Slurm's reasons, and a check."""

import re
import shlex
import subprocess
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import snakemake_executor_plugin_slurm as plugin
from snakemake_executor_plugin_slurm.submit_string import get_submit_command
from snakemake_executor_plugin_slurm.validation import validate_slurm_extra
from snakemake_interface_common.exceptions import WorkflowError

# Slurm accepts such a job, and keeps it pending for ever.
HOPELESS = re.compile(
    r"Partition(Time|Node)Limit|PartitionConfig|BadConstraints|Invalid(Account|QOS)|\w+PerJob\w*"
)
ADVICE = "Mend site.yaml until `tgvae doctor` passes."
REASONS = {
    r"The error message was '((?s:.*?))'\.\n": "Slurm refused a job: {} " + ADVICE,
    r"Slurm will never start job \d+: (\w+)": "Slurm would never start a job: {}. " + ADVICE,
    r"SLURM status is: '(TIMEOUT|OUT_OF_MEMORY|NODE_FAIL)'": "Slurm ended a job: {}. Run again to carry on.",
    r"Slurm (preempted) job": "Slurm {} a job. The same command carries on, and so would more `retries`.",
}


def end_endless_waits() -> None:
    """The plugin waits for ever for a job that was preempted or can never start. Here that try fails."""
    query = plugin.query_job_status
    told = set()

    async def statuses(command: str, logger: Any) -> tuple[dict[str, str] | None, float | None]:
        found, seconds = await query(command, logger)
        pending = [job for job, status in (found or {}).items() if status == "PENDING"]
        for job, reason in _hopeless(pending):
            logger.warning(f"Slurm will never start job {job}: {reason}")
            subprocess.run(["scancel", job])
        for job in [job for job, status in (found or {}).items() if status == "PREEMPTED"]:
            if job not in told:
                logger.warning(f"Slurm preempted job {job}.")
                told.add(job)
            found[job] = "CANCELLED"
        return found, seconds

    plugin.query_job_status = statuses


def _hopeless(jobs: list[str]) -> list[tuple[str, str]]:
    if not jobs:
        return []
    command = ["squeue", "--noheader", "--format=%i %r", f"--jobs={','.join(jobs)}"]
    waiting = (
        line.partition(" ")
        for line in subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    )
    return [(job, reason) for job, _, reason in waiting if HOPELESS.fullmatch(reason)]


def reasons(log: str) -> Iterator[str]:
    """Slurm's own, each once, from Snakemake's log."""
    for pattern, message in REASONS.items():
        for reason in dict.fromkeys(re.findall(pattern, log)):
            yield message.format(_one_line(reason))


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
    return _one_line(done.stderr) if done.returncode else None


def _one_line(text: str) -> str:
    return " ".join(text.replace("sbatch: error:", "").split())
