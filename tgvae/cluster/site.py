"""site.yaml: where it exists, jobs go to Slurm."""

import shlex
import sys
from pathlib import Path

from pydantic import ConfigDict, NonNegativeInt, PositiveInt

from tgvae.cluster.gpus import gpus
from tgvae.config.base import Settings
from tgvae.config.validation import read_yaml, validate
from tgvae.errors import UserError

FILE = Path("site.yaml")


class Site(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # an account may be all digits
    manual = "docs/cluster.md"

    account: str | None = None
    partition: str | None = None
    gpu_partition: str | None = None
    """Where the jobs that run a model go, with one GPU each. Without it they run on CPUs."""
    gpu_type: str | None = None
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
        return shlex.join(["module", "load", *self.modules]) if self.modules else None


def read_site() -> Site | None:
    try:
        site = validate(Site, read_yaml(FILE)) if FILE.exists() else None
        if site and site.gpu_type and not site.gpu_partition:
            raise UserError("`gpu_type` needs a `gpu_partition`, which may be the same as `partition`.")
    except UserError as error:  # from a profile, Snakemake would bury an exception under its usage text
        sys.exit(f"error in {FILE}: {error}")
    return site


def has_gpu(site: Site | None) -> bool:
    """Whether the jobs that run a model get one, on the cluster or else on this machine."""
    return bool(site.gpu_partition if site else gpus())
