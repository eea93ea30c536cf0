"""The tables about a run and not its models: what it cost, and how it compares with the published run."""

from collections import Counter
from collections.abc import Callable
from itertools import product
from statistics import mean

from tgvae.metrics.record import Record
from tgvae.report.formats import Table
from tgvae.report.results import Origin, Results, Row

# With their digits, and how far a rerun may lie from the published one: about what another seed moves them.
COMPARED = {
    "ppl": (1, "2%"),
    "npmi": (3, "0.02"),
    "steering": (3, "0.06"),
    "test_bleu4": (3, "0.02"),
    "rouge1": (2, "2"),
    "bleu4": (3, "0.02"),
}
DIFFERS = "differs"
CIRCUMSTANCES: dict[str, Callable[[Record], object]] = {
    "tokens": lambda record: record.corpus_digest,
    "settings": lambda record: {e["step"]: e["settings"] for e in record.lineage if e["step"] != "download"},
    "code": lambda record: {e["step"]: e["code"] for e in record.lineage if e["step"] != "download"},
    "hardware": lambda record: [record.lineage[-1]["hardware"]["cpu"], _device(record)],
}


def costs(results: Results) -> Table:
    names = ("Data", "Model", "Seeds", "Tokens", "Training, s", "Tokens/s", "Scoring, s", "Trained on")
    table = Table("What a cell cost.", [("", name) for name in names], [])
    total = 0.0
    for dataset, row in product(results.datasets, [*results.models, *results.faulty]):
        if records := [record for record in results.records(dataset, row) if record.training]:
            tokens = mean(record.training["tokens"] for record in records)
            training = mean(record.made_by("train")["seconds"] for record in records)
            scoring = mean(map(_scoring_seconds, records))
            resumed = any(record.made_by("train").get("resumed") for record in records)
            total += len(records) * (training + scoring)
            if "weights_from" not in records[0].training:
                total += sum(entry["seconds"] for entry in records[0].lineage if entry["step"] == "trial")
            line = [dataset, str(row), str(len(records)), f"{tokens:,.0f}"]
            if resumed:
                line += [f"over {training:,.0f}", ""]
            elif "weights_from" in records[0].training:
                line += [f"{training:,.0f} after lm's", ""]
            else:
                line += [f"{training:,.0f}", f"{tokens / training:,.0f}"]
            line += [f"{scoring:,.0f}", "; ".join(dict.fromkeys(map(_device, records)))]
            table.add(line, dict.fromkeys(range(3, 7), (Origin(dataset, row),)))
    table.notes.append(
        "Wall time, as the mean over seeds, beside whatever else ran. "
        f"All cells and trials: {total / 60:,.0f} min. "
        "Of a run that was interrupted, only the last try is counted."
    )
    return table


def beside(results: Results, reference: Results) -> Table:
    """Its caption is the conclusion."""
    names = ("Data", "Model", "Metric", "This run", "Published", "Difference", "Tolerance", "Outcome")
    table = Table("", [("", name) for name in names], [])
    published = {record.cell: record for record in reference.all}
    for dataset, row in dict.fromkeys((r.cell.dataset, Row.of(r.cell)) for r in results.all):
        for metric, (digits, tolerance) in COMPARED.items():
            values = [side.values(dataset, row, metric) for side in (results, reference)]
            if seeds := values[0].keys() & values[1].keys():
                ours, theirs = (mean(side[seed] for seed in seeds) for side in values)
                allowed = (
                    float(tolerance[:-1]) * theirs / 100 if tolerance.endswith("%") else float(tolerance)
                )
                outcome = "same" if ours == theirs else "within" if abs(ours - theirs) <= allowed else DIFFERS
                numbers = [f"{ours:.{digits}f}", f"{theirs:.{digits}f}", f"{ours - theirs:+.{digits}f}"]
                line = [dataset, str(row), metric, *numbers, tolerance, outcome]
                table.add(line, {3: (Origin(dataset, row, metric),)})
    outcomes = Counter(line[-1] for line in table.rows)
    if outcomes[DIFFERS]:
        table.caption = (
            f"This run differs from the published one: {outcomes[DIFFERS]} of {outcomes.total()} scores lie "
        )
        table.caption += "beyond their tolerance."
    else:
        table.caption = (
            f"This run reproduces the published one: all {outcomes.total()} scores lie within their "
        )
        table.caption += f"tolerance, and {outcomes['same']} are exactly the same."
    pairs = [(record, published[record.cell]) for record in results.all if record.cell in published]
    commits = dict.fromkeys(
        (theirs.lineage[-1]["commit"] or "")[:10] or "an unknown commit" for _, theirs in pairs
    )
    table.notes.append(f"On the seeds that both have. The published run was made at {', '.join(commits)}.")
    if other := [name for name, of in CIRCUMSTANCES.items() if any(of(a) != of(b) for a, b in pairs)]:
        table.notes.append(f"It was made with other {', '.join(other)}.")
    return table


def _scoring_seconds(record: Record) -> float:
    own = [entry for entry in record.lineage if next(iter(entry["outputs"])).startswith("cells/")]
    return sum(entry["seconds"] for entry in own if entry["step"] != "trial")


def _device(record: Record) -> str:
    if not record.training:
        return ""
    hardware = record.made_by("train")["hardware"]
    return hardware["gpu"] or f"{hardware['cpu']}, threads: {hardware['threads']}"
