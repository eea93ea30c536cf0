"""Commands that work on a study. They are run in the project's folder, beside config.yaml."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tgvae.cli.streams import json_option, show
from tgvae.errors import UserError

if TYPE_CHECKING:
    from tgvae.config.schema import Config
    from tgvae.pipeline.study import Study

FOLDER = click.Path(file_okay=False, path_type=Path)
MEND = (
    "Snakemake makes again what is out of date, altered or missing, and any other file with --forcerun FILE."
)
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
    from tgvae.config.validation import require_known
    from tgvae.device import best_device
    from tgvae.metrics.record import Record
    from tgvae.pipeline import cost
    from tgvae.pipeline.cell import run_cell
    from tgvae.pipeline.measured import Measured

    config, chosen = _read(study, overlays)
    require_known(name, chosen.plans, f"cell in the study `{study}`")
    plan = chosen.plans[name]
    folder = Path(config.results, study)
    measured = Measured(chosen, Path(config.results, "reference", study))
    if cost.needs_gpu(chosen, plan) and best_device().type == "cpu" and not (minutes or config.allow_slow):
        raise UserError(
            f"No usable GPU was found, and {name} takes {cost.describe(chosen, [plan], measured)}. "
            "Give --minutes, or set `allow_slow: true` in the config."
        )
    path = run_cell(chosen, name, folder, out or folder / "single", deadline)
    scores = {score.metric: score.value for score in Record.load(path).scores if score.split in ("test", "")}
    lines = [*(f"{metric:30} {value:.4g}" for metric, value in scores.items()), f"The record is {path}."]
    show(as_json, {"record": str(path), **scores}, lines)


@click.command()
@click.argument("study")
@click.option("--records", type=FOLDER, help="The folder of records.  [default: results/STUDY/records]")
@click.option("--force", is_flag=True, help="Also replace a record that had a larger training budget.")
@click.option(
    "--with-text", is_flag=True, help="Also keep topics and sentences of your own or a licensed corpus."
)
@config_option
@json_option
def publish(
    study: str, records: Path | None, force: bool, with_text: bool, overlays: tuple[Path, ...], as_json: bool
) -> None:
    """Keep a study's records and tables in results/reference/STUDY.

    \b
    tgvae publish open --records results/open/single/records
    """
    from tgvae.publish import publish

    config, chosen = _read(study, overlays)
    reference = Path(config.results, "reference", study)
    outcome = publish(chosen, records or Path(config.results, study, "records"), reference, force, with_text)
    text = [
        f"{reference}: " + ", ".join(f"{len(outcome[key])} {key}" for key in ("added", "replaced", "kept"))
    ]
    if outcome["withheld"]:
        text.append(
            "Topics and sentences of your own or a licensed corpus are withheld. --with-text keeps them."
        )
    if outcome["unknown"]:
        names = ", ".join(outcome["unknown"])
        text.append(f"Left out, since the study has no such cell: {names}. Give the run's --configfile.")
    show(as_json, outcome, text)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--row", help="Only this row: its label in the table, a model, or a cell.")
@click.option("--metric", help="Only what this metric comes from, with its values.")
@click.option("--prov", is_flag=True, help="Print the whole lineage as W3C PROV-JSON.")
@json_option
def lineage(file: Path, row: str | None, metric: str | None, prov: bool, as_json: bool) -> None:
    """Print the tree from FILE down to the raw archives.

    \b
    tgvae lineage results/reference/laptop/tables/table3.md --row "tgvae (K=10, T=50)" --metric ppl
    """
    from tgvae.audit.tree import as_prov, drawn, tree

    if prov and (row or metric):
        raise click.UsageError("--prov gives the whole lineage. For one cell, name its file under records/.")
    if prov:
        click.echo(as_prov(file))
    else:
        root = tree(file, row, metric)
        show(as_json, root, drawn(root))


@click.command()
@click.argument("study", required=False)
@click.option(
    "--reference", is_flag=True, help="Audit the published results, even if you have run the study."
)
@click.option("--strict", is_flag=True, help="Also fail on published results of earlier code or settings.")
@click.option("--recompute", is_flag=True, help="Also score every model again, and compare.")
@config_option
@json_option
def audit(
    study: str | None,
    reference: bool,
    strict: bool,
    recompute: bool,
    overlays: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Check by content that a study's results are whole, unaltered and up to date.

    \b
    tgvae audit laptop
    """
    from tgvae.audit.own import audit_run
    from tgvae.audit.published import audit_published
    from tgvae.cluster.site import has_gpu, read_site

    config, chosen = _read(study, overlays)
    own = Path(config.results, chosen.name)
    published = reference or not (own / "lineage").is_dir()
    folder = Path(config.results, "reference", chosen.name) if published else own
    if published:
        found = audit_published(chosen, folder, strict)
    else:
        found = audit_run(config, chosen, has_gpu(read_site()))
    if recompute and not any(finding.fails for finding in found):
        from tgvae.audit.recompute import recomputed

        found += recomputed(chosen, folder)
    failed = [finding for finding in found if finding.fails]
    verdict = f"{folder}: {len(failed)} of the checks failed." if failed else f"{folder}: the audit passed."
    if failed and not published:
        verdict += f" {MEND}"
    content = {"folder": str(folder), "passed": not failed, "findings": [f._asdict() for f in found]}
    show(as_json, content, [*map(str, found), verdict])
    click.get_current_context().exit(1 if failed else 0)


@click.command()
@click.argument("study", required=False)
@config_option
def doctor(study: str | None, overlays: tuple[Path, ...]) -> None:
    """Check the devices, STUDY's corpora and site.yaml, and on a GPU compare CUDA graphs with eager steps.

    \b
    tgvae doctor desktop
    """
    from tgvae.doctor.checks import findings

    project = _read(study, overlays) if study or Path("config.yaml").exists() else None
    faults = 0
    for is_fine, text in findings(project):
        click.echo(f"{'ok   ' if is_fine else 'FAULT'}  {text}")
        if not is_fine:
            faults += 1
    if faults:
        raise UserError(f"{faults} of the checks failed.")


@click.command()
@click.argument("metrics", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("folder", type=FOLDER)
def headlines(metrics: Path, folder: Path) -> None:
    """Write each row's main scores in METRICS to a file of its own in FOLDER, as `dvc metrics` reads best.

    \b
    tgvae headlines results/quick/metrics.json results/_scores/quick
    """
    from tgvae.report.headlines import write_headlines

    write_headlines(metrics, folder)


def _read(study: str | None, overlays: tuple[Path, ...]) -> tuple["Config", "Study"]:
    from tgvae.pipeline.resolving import read_config, resolve

    config = read_config([Path("config.yaml"), *overlays])
    return config, resolve(config, study or config.study)
