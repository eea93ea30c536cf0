"""The races, as a command: python -m scripts.bench."""

from pathlib import Path

import click
import pandas as pd

from scripts.bench import decoding, training
from scripts.bench.race import run
from tgvae.device import best_device

TABLE = Path("results/reference/benchmarks.csv")


@click.command()
@click.argument("tasks", nargs=-1)
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True, help="At most, for a race.")
def main(tasks: tuple[str, ...], rounds: int) -> None:
    """Run the races of TASKS, or all, and write results/reference/benchmarks.csv.

    Rows of other tasks, and of a device that this machine lacks, are kept as they are.
    """
    device = best_device().type  # to time the CPU beside a GPU, hide it: CUDA_VISIBLE_DEVICES=
    races = [
        *training.races(device),
        *decoding.races(device),
    ]
    if device == "cpu":
        from scripts.bench import pretrained, text, topics  # a borrowed GPU machine lacks their libraries

        races += [*text.races(), *topics.races(), *pretrained.races()]
    if unknown := set(tasks) - {race.task for race in races}:
        raise click.UsageError(
            f"There is no task {min(unknown)}. Choose from: {' '.join(dict.fromkeys(r.task for r in races))}"
        )
    for task in tasks or dict.fromkeys(race.task for race in races):
        rows = []
        for race in (race for race in races if race.task == task):
            rows.append(run(race, device, rounds))
            print("{task}, {case}: {ratio} times {peer} ({agreement})".format(**rows[-1]), flush=True)
        table = pd.DataFrame(rows)
        if TABLE.exists():
            earlier = pd.read_csv(TABLE, dtype={"commit": str})
            table = pd.concat([table, earlier[(earlier.task != task) | (earlier.device != device)]])
        table.sort_values(["task", "device"], kind="stable").to_csv(TABLE, index=False)


if __name__ == "__main__":
    main()
