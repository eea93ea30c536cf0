"""Timing two ways to do one job: in turns, each time in a new process, so that no cache is warm."""

import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context, set_start_method
from statistics import median
from typing import Any, NamedTuple

from tgvae.lineage.environment import checkout, hardware

ENOUGH_SECONDS = 25  # no further round starts once a race has taken this long

Job = Callable[[], Any]
Side = Callable[[], Job]  # loads what its job needs, which is not timed


@dataclass
class Race:
    task: str
    case: str
    peer: str
    ours: Side
    theirs: Side
    agree: Callable[[Any, Any], str]  # says how well the two results agree, and raises if they do not
    floor: Callable[[Any], float] | None = None  # from our result, the seconds that no program could avoid
    work: Callable[[Any], float] = lambda result: 1  # where the two do unequal amounts of it


class Lap(NamedTuple):
    seconds: float
    megabytes: int
    result: Any


def close(ours: float, theirs: float, tolerance: float, what: str) -> str:
    text = f"{what} {ours:.5g} and {theirs:.5g}"
    if not abs(ours - theirs) <= tolerance * abs(theirs):
        raise AssertionError(f"The results differ: {text}")
    return text


def no_worse(ours: float, theirs: float, tolerance: float, what: str) -> str:
    """For a measure on which lower is better."""
    text = f"{what} {ours:.5g} and {theirs:.5g}"
    if not ours <= (1 + tolerance) * theirs:
        raise AssertionError(f"Our result is worse: {text}")
    return text


def seconds_of(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def run(race: Race, device: str, most_rounds: int) -> dict[str, object]:
    rounds: list[tuple[Lap, Lap]] = []
    while len(rounds) < most_rounds and sum(lap.seconds for laps in rounds for lap in laps) < ENOUGH_SECONDS:
        rounds.append((_apart(race.ours), _apart(race.theirs)))
    ratios = [(b.seconds / race.work(b.result)) / (a.seconds / race.work(a.result)) for a, b in rounds]
    ours, theirs = rounds[-1]
    try:
        agreement = race.agree(ours.result, theirs.result)
    except AssertionError as error:
        raise AssertionError(f"{race.task}, {race.case}. {error}") from error
    seconds = [median(lap.seconds for lap in laps) for laps in zip(*rounds, strict=True)]
    return {
        "task": race.task,
        "device": device,
        "case": race.case,
        "peer": race.peer,
        "ratio": round(median(ratios), 2),
        "ratio_min": round(min(ratios), 2),
        "ratio_max": round(max(ratios), 2),
        "rounds": len(rounds),
        "ours_s": round(seconds[0], 3),
        "peer_s": round(seconds[1], 3),
        "times_floor": round(seconds[0] / race.floor(ours.result), 1) if race.floor else None,
        "ours_mb": ours.megabytes,
        "peer_mb": theirs.megabytes,
        "agreement": agreement,
        "hardware": _hardware(device),
        "commit": (checkout()["commit"] or "")[:10],
    }


def _hardware(device: str) -> str:
    from tgvae.device import has_bfloat16  # PyTorch would swell the peak memory of the races without it

    if device == "cuda":
        return hardware()["gpu"]
    precision = "with" if has_bfloat16(device) else "without"
    return f"{hardware()['cpu']} {precision} bfloat16, cores: {os.process_cpu_count()}"


def _apart(side: Side) -> Lap:
    with ProcessPoolExecutor(1, get_context("forkserver")) as process:
        return process.submit(_lap, side).result()


def _lap(side: Side) -> Lap:
    """The peak memory is that of the GPU, or else of the largest process."""
    set_start_method("fork", force=True)  # for either side's own workers
    job = side()
    torch = sys.modules.get("torch")
    on_gpu = torch and torch.cuda.is_initialized()
    wait = torch.cuda.synchronize if torch and on_gpu else lambda: None
    wait()
    start = time.perf_counter()
    result = job()
    wait()
    seconds = time.perf_counter() - start
    peak = (
        max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        / 1e3
    )
    return Lap(seconds, round(torch.cuda.max_memory_reserved() / 1e6 if torch and on_gpu else peak), result)
