"""How a step is declared. The rules, `tgvae cell`, the audit and Slurm's requests all read this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tgvae.config.base import Settings
from tgvae.pipeline.tasks import DATASET_STEPS, EXTERNAL_STEPS, REPORT_STEPS, TASKS, TRIAL_STEPS

if TYPE_CHECKING:
    from tgvae.pipeline.graph import Subject

Files = str | list[str]  # within the study's folder, unless they are absolute
# Patterns with {dataset} or {cell}, or a function that gives the files.
Declared = Mapping[str, Files | Callable[["Subject"], list[str]]]


@dataclass(frozen=True)
class Resources:
    minutes: int = 10
    megabytes: int = 1500
    threads: int | None = 1  # None: the study's
    gpu: bool = False
    sized_by_model: bool = False  # its time and memory grow by the cost of its cell
    trains: bool = False  # it goes first, and carries on from a checkpoint when it is tried again
    group: str | None = None  # short jobs that follow one another share one place in a cluster's queue
    local: bool = False  # it needs the network, which a cluster's nodes may lack


PREPARING = Resources(minutes=30, megabytes=4000, group="corpus")
RUNNING_A_MODEL = Resources(megabytes=2500, threads=None, gpu=True, sized_by_model=True)
TRAINING = Resources(megabytes=2500, threads=None, gpu=True, sized_by_model=True, trains=True)
SCORING = Resources(group="scoring")
REPORTING = Resources(group="report")


@dataclass(frozen=True)
class Step:
    """`function` takes the settings, and then the paths of the inputs and outputs by their names.

    One that also takes `checkpoint` gets a path that outlives a failed try of the same job.
    """

    function: Callable[..., None]
    settings: Callable[["Subject"], Settings]
    outputs: Declared
    inputs: Declared = field(default_factory=dict)
    resources: Resources = Resources()
    # Modules that the step chooses by name, which therefore no import statement shows.
    chosen_code: Callable[["Subject"], Sequence[str]] = lambda subject: ()
    part: str | None = None  # the output that goes into the cell's record
    rule: str | None = None  # the name of its rule, where that is not its own

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def rule_name(self) -> str:
        return self.rule or self.name

    @property
    def wildcard(self) -> str | None:
        """What there is one job for. A step of the report has one job for the whole study."""
        if self.name in REPORT_STEPS:
            return None
        return "dataset" if self.name in DATASET_STEPS else "cell"


def step(**declaration: Any) -> Callable[[Callable[..., None]], Step]:
    """Declare a step, in a module of its name under `steps`. Its imports stand inside the function."""
    return lambda function: Step(function, **declaration)


def model_code(subject: "Subject") -> list[str]:
    return [subject.plan.run.architecture.module]


@cache
def step_named(name: str) -> Step:
    return getattr(import_module(f"tgvae.pipeline.steps.{name}"), name)


def all_steps() -> list[Step]:
    of_cells = [
        name for task in TASKS for name in (*task.steps, *task.baseline_steps, *task.pretrained_steps)
    ]
    names = [*DATASET_STEPS, *TRIAL_STEPS, *of_cells, *EXTERNAL_STEPS, *REPORT_STEPS]
    return [step_named(name) for name in dict.fromkeys(names)]
