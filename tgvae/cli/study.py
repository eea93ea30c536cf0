"""Commands that work on a study. They are run in the project's folder, beside config.yaml."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tgvae.cli.streams import json_option, show
from tgvae.errors import UserError

if TYPE_CHECKING:
    from tgvae.config.schema import Config
    from tgvae.config.study import Study

FOLDER = click.Path(file_okay=False, path_type=Path)
config_option = click.option(
    "--configfile",
    "overlays",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="Settings to lay over config.yaml, as for Snakemake.",
)


@click.command()
@click.argument("study")
@click.argument("name")
@click.option("--minutes", type=click.FloatRange(0, min_open=True), help="End within this time.")
@click.option("--out", type=FOLDER, help="Where to write.  [default: results/STUDY/single]")
@config_option
@json_option
def cell(
    study: str, name: str, minutes: float | None, out: Path | None, overlays: tuple[Path, ...], as_json: bool
) -> None:
    """Train and score one cell from prepared tokens, without Snakemake.

    \b
    tgvae cell open imdb_tgvae_T50_K10_s1 --minutes 8
    """
    deadline = None if minutes is None else time.monotonic() + 60 * minutes
    from tgvae.cell import run_cell
    from tgvae.config import cost
    from tgvae.config.validation import require_known
    from tgvae.device import best_device
    from tgvae.metrics.record import Record

    config, chosen = _read(study, overlays)
    require_known(name, chosen.plans, f"cell in the study `{study}`")
    plan, folder = chosen.plans[name], Path(config.results, study)
    if cost.needs_gpu(chosen, plan) and best_device().type == "cpu" and not (minutes or config.allow_slow):
        raise UserError(
            f"No GPU was found, and {name} takes {cost.describe(chosen, [plan])}. "
            "Give --minutes, or set `allow_slow: true` in the config."
        )
    path = run_cell(plan, folder, out or folder / "single", deadline)
    scores = {score.metric: score.value for score in Record.load(path).scores if score.split in ("test", "")}
    lines = [*(f"{metric:22}{value:.4g}" for metric, value in scores.items()), f"The record is {path}."]
    show(as_json, {"record": str(path), **scores}, lines)


@click.command()
@click.argument("study")
@click.option("--records", type=FOLDER, help="The folder of records.  [default: results/STUDY/records]")
@click.option("--force", is_flag=True, help="Also replace a record that had a larger training budget.")
@config_option
@json_option
def publish(study: str, records: Path | None, force: bool, overlays: tuple[Path, ...], as_json: bool) -> None:
    """Keep a study's records and tables in results/reference/STUDY.

    \b
    tgvae publish open --records results/open/single/records
    """
    from tgvae.report.publish import publish

    config, chosen = _read(study, overlays)
    reference = Path(config.results, "reference", study)
    outcome = publish(chosen, records or Path(config.results, study, "records"), reference, force)
    show(as_json, outcome, [f"{reference}: " + ", ".join(f"{len(v)} {k}" for k, v in outcome.items())])


def _read(study: str, overlays: tuple[Path, ...]) -> tuple["Config", "Study"]:
    from tgvae.config.study import read_config, resolve

    config = read_config([Path("config.yaml"), *overlays])
    return config, resolve(config, study)
