"""site.yaml: where it exists, jobs go to Slurm."""

import os
import shlex
import sys
from pathlib import Path

from pydantic import ConfigDict, NonNegativeInt, PositiveInt

from tgvae.config.base import Settings
from tgvae.config.validation import read_yaml, validate
from tgvae.errors import UserError
from tgvae.gpus import gpus, unusable

FILE = Path("site.yaml")


class Site(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # an account may be all digits
    manual = "docs/cluster.md"

    account: str | None = None
    partition: str | None = None
    qos: str | None = None
    constraint: str | None = None
    options: tuple[str, ...] = ()
    """Any others for sbatch."""
    gpu_partition: str | None = None
    """Where the jobs that run a model go, with one GPU each. Without it they run on CPUs."""
    gpu_type: str | None = None
    gpu_account: str | None = None
    gpu_qos: str | None = None
    gpu_constraint: str | None = None
    gpu_options: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    longest_minutes: PositiveInt
    """The longest wall time that a job may ask for."""
    jobs: PositiveInt = 50
    retries: NonNegativeInt = 2
    poll_seconds: PositiveInt = 40
    accounting: bool = True
    """Whether `sacct` works. If not, jobs are followed with `squeue`."""

    @property
    def precommand(self) -> str | None:
        """A job's /bin/sh lacks the function `module`. Lmod and Environment Modules both define it here."""
        if not self.modules:
            return None
        definition = Path(os.environ["MODULESHOME"], "init/sh")
        return f". {shlex.quote(str(definition))} && {shlex.join(['module', 'load', *self.modules])}"

    def resources(self, gpu: bool) -> dict[str, int | str | None]:
        """By the names of Snakemake's Slurm plugin."""
        # We retry a preempted job ourselves. Were Slurm to requeue it too, it would run twice.
        options = ["--no-requeue", *self.options]
        if gpu:  # the plugin's own `gpu_model` refuses a hyphen
            options += [f"--gpus-per-node={self.gpu_type + ':' if self.gpu_type else ''}1", *self.gpu_options]

        def chosen(key: str) -> str | None:
            has_own = gpu and f"gpu_{key}" in self.model_fields_set
            return getattr(self, f"gpu_{key}" if has_own else key) or None

        return {
            "slurm_account": chosen("account"),
            "slurm_partition": chosen("partition"),
            "qos": chosen("qos"),
            "constraint": chosen("constraint"),
            "slurm_extra": shlex.join(options),
            "mpi": "",  # with this key a job needs no srun, from which the plugin would hide SLURM_CONF
        }


def checked_site() -> Site | None:
    if not FILE.exists():
        return None
    site = validate(Site, read_yaml(FILE))
    for_gpus = [key for key, value in site if key.startswith("gpu_") and value]
    if for_gpus and not site.gpu_partition:
        raise UserError(f"`{min(for_gpus)}` needs a `gpu_partition`, which may be the same as `partition`.")
    if site.modules and "MODULESHOME" not in os.environ:
        raise UserError(
            "`modules` needs a shell in which `module` works, and MODULESHOME is not set in this one."
        )
    return site


def read_site() -> Site | None:
    try:
        return checked_site()
    except UserError as error:  # from a profile, Snakemake would bury an exception under its usage text
        sys.exit(f"error in {FILE}: {error}")


def has_gpu(site: Site | None) -> bool:
    """Whether the jobs that run a model get one, on the cluster or else on this machine."""
    return bool(site.gpu_partition) if site else bool(gpus()) and not unusable()
