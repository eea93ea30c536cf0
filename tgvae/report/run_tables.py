"""The tables about a run and not its models: what it cost, and how it compares with the published run."""

from collections.abc import Callable
from itertools import product
from statistics import mean

from tgvae.metrics.record import Record
from tgvae.report.formats import Table
from tgvae.report.results import Origin, Results, Row

COMPARED = {"ppl": 1, "npmi": 3, "steering": 3, "test_bleu4": 3, "rouge1": 2, "bleu4": 3}  # with their digits
CIRCUMSTANCES: dict[str, Callable[[Record], object]] = {
    "corpus": lambda record: record.corpus_digest,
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
    names = ("Data", "Model", "Metric", "This run", "Reference", "Difference", "Made with other")
    table = Table(
        "This run beside the project's published one, on the seeds that both have.",
        [("", n) for n in names],
        [],
    )
    published = {record.cell: record for record in reference.all}
    for dataset, row in dict.fromkeys((r.cell.dataset, Row.of(r.cell)) for r in results.all):
        pairs = [(r, published[r.cell]) for r in results.records(dataset, row) if r.cell in published]
        other = [name for name, of in CIRCUMSTANCES.items() if any(of(a) != of(b) for a, b in pairs)]
        for metric, digits in COMPARED.items():
            values = [side.values(dataset, row, metric) for side in (results, reference)]
            if seeds := values[0].keys() & values[1].keys():
                ours, theirs = (mean(side[seed] for seed in seeds) for side in values)
                numbers = [f"{ours:.{digits}f}", f"{theirs:.{digits}f}"]
                numbers.append("none" if ours == theirs else f"{ours - theirs:+.{digits}f}")
                table.add(
                    [dataset, str(row), metric, *numbers, ", ".join(other)],
                    {3: (Origin(dataset, row, metric),)},
                )
    return table


def _scoring_seconds(record: Record) -> float:
    own = [entry for entry in record.lineage if next(iter(entry["outputs"])).startswith("cells/")]
    return sum(entry["seconds"] for entry in own if entry["step"] != "trial")


def _device(record: Record) -> str:
    if not record.training:
        return ""
    hardware = record.made_by("train")["hardware"]
    return hardware["gpu"] or f"{hardware['cpu']}, threads: {hardware['threads']}"
