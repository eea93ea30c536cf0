"""Every table and figure, with the cells that it needs. A study writes only those that it has a cell for."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from tgvae.config.report import Report
from tgvae.config.scoring import LEAD, REAL_TEXT, Cell
from tgvae.models.catalogue import entry_of


class Exhibit(NamedTuple):
    builder: str  # module:function, within this package. It takes the `Results` of the task.
    task: str | None = None  # None: all of them
    needs: Callable[[Report, Cell], bool] = lambda report, cell: True  # of at least one cell of the task
    section: str = "scores"  # of the page


def is_model(report: Report, cell: Cell) -> bool:
    return cell.model not in (REAL_TEXT, LEAD) and not is_faulty(report, cell)


def is_faulty(report: Report, cell: Cell) -> bool:
    return cell.variant in report.as_printed


def has_topics(report: Report, cell: Cell) -> bool:
    return is_model(report, cell) and cell.topics > 0


def has_latent_code(report: Report, cell: Cell) -> bool:
    return is_model(report, cell) and "latent" in entry_of(cell.model).groups


def has_topic_prior(report: Report, cell: Cell) -> bool:
    return cell.variant == "default" and has_topics(report, cell) and has_latent_code(report, cell)


def is_ours_or_a_control(report: Report, cell: Cell) -> bool:
    return entry_of(cell.model).is_ours or entry_of(cell.model).builds_on is not None


def is_guided(report: Report, cell: Cell) -> bool:
    return is_ours_or_a_control(report, cell) and has_topics(report, cell)


def has_pictures(report: Report, cell: Cell) -> bool:
    return report.datasets[cell.dataset].has_pictures


def has_a_choice(report: Report, cell: Cell) -> bool:
    rows = Counter((c.dataset, c.model, c.variant, c.seed) for c in report.cells)
    has_rivals = rows[cell.dataset, cell.model, cell.variant, cell.seed] > 1
    return is_model(report, cell) and (report.has_trials or has_rivals)


# In the order of the page.
TABLES = {
    "verdicts": Exhibit("verdicts:verdicts", None, is_model, "claims"),
    "table3": Exhibit("score_tables:perplexity", "text", is_model),
    "faults": Exhibit("score_tables:faults", "text", is_faulty),
    "table2": Exhibit("score_tables:bleu", "text", is_model),
    "table4": Exhibit("score_tables:coherence", "text", has_topics),
    "steering": Exhibit("score_tables:steering", "text", has_topics),
    "checks": Exhibit("score_tables:checks", "text", is_ours_or_a_control),
    "table7": Exhibit("score_tables:rouge", "summaries"),
    "captions": Exhibit("score_tables:captions", "captions"),
    "pictures": Exhibit("score_tables:pictures", "summaries", has_pictures),
    "choices": Exhibit("choices:choices", None, has_a_choice),
    "table1": Exhibit("score_tables:corpora"),
    "table5": Exhibit("text_tables:sentences", "text", has_topic_prior, "text"),
    "table6": Exhibit("text_tables:summaries", "summaries", section="text"),
    "table8": Exhibit("text_tables:topics", None, has_topic_prior, "text"),
}
FIGURES = {
    "training": Exhibit("figures:training", None, is_model),
    "figure2": Exhibit("figures:prior_map", None, has_topic_prior),
    "temperature": Exhibit("figures:temperature", "text", is_model),
    "guidance": Exhibit("figures:guidance", "text", is_guided),
    "collapse": Exhibit("figures:collapse", "text", has_latent_code),
    "flow": Exhibit("figures:printed_bound", "text", is_faulty),
}


def those_for(report: Report, exhibits: Mapping[str, Exhibit]) -> dict[str, Exhibit]:
    def is_needed(exhibit: Exhibit) -> bool:
        cells = (c for c in report.cells if exhibit.task in (None, report.datasets[c.dataset].task))
        return any(exhibit.needs(report, cell) for cell in cells)

    return {name: exhibit for name, exhibit in exhibits.items() if is_needed(exhibit)}


def modules_of(exhibits: Mapping[str, Exhibit]) -> list[str]:
    return sorted({f"{__package__}.{exhibit.builder.partition(':')[0]}" for exhibit in exhibits.values()})
