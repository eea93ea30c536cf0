"""Every table and figure, with the cells that it needs. A study writes only those that it has a cell for."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from tgvae.config.report import Report
from tgvae.config.scoring import LEAD, REAL_TEXT, Cell
from tgvae.models.catalogue import entry_of

PUBLISHED_DATASETS = ("apnews", "imdb", "bnc", "gigaword")


class Exhibit(NamedTuple):
    builder: str  # module:function, within this package. It takes the `Results` of the task.
    task: str | None = None  # None: all of them
    needs: Callable[[Report, Cell], bool] = lambda report, cell: True  # of at least one cell of the task
    section: str = "beyond"  # of the page
    caption: str = ""  # of a figure: what it shows, and how to read it
    has_words: bool = False  # of the corpus


def is_model(report: Report, cell: Cell) -> bool:
    return is_trained(report, cell) and not is_faulty(report, cell)


def is_trained(report: Report, cell: Cell) -> bool:
    return cell.model not in (REAL_TEXT, LEAD)


def is_faulty(report: Report, cell: Cell) -> bool:
    return cell.variant in report.as_printed


def is_pretrained(report: Report, cell: Cell) -> bool:
    return entry_of(cell.model).is_pretrained


def is_from_scratch(report: Report, cell: Cell) -> bool:
    return is_model(report, cell) and not is_pretrained(report, cell)


def has_topics(report: Report, cell: Cell) -> bool:
    return is_model(report, cell) and cell.topics > 0


def is_variational(report: Report, cell: Cell) -> bool:
    return is_model(report, cell) and "latent" in entry_of(cell.model).groups


def has_latent_code(report: Report, cell: Cell) -> bool:
    return is_variational(report, cell) and cell.name not in report.transformers


def has_topic_prior(report: Report, cell: Cell) -> bool:
    return cell.variant == "default" and has_topics(report, cell) and is_variational(report, cell)


def has_topic_gaussians(report: Report, cell: Cell) -> bool:
    return has_topic_prior(report, cell) and has_latent_code(report, cell)


def is_ours_or_a_control(report: Report, cell: Cell) -> bool:
    entry = entry_of(cell.model)
    return (entry.is_ours or entry.builds_on is not None) and not entry.is_pretrained


def is_guided(report: Report, cell: Cell) -> bool:
    return is_ours_or_a_control(report, cell) and has_topics(report, cell)


def has_pictures(report: Report, cell: Cell) -> bool:
    return report.datasets[cell.dataset].has_pictures


def has_a_choice(report: Report, cell: Cell) -> bool:
    rows = Counter((c.dataset, c.model, c.variant, c.seed) for c in report.cells)
    has_rivals = rows[cell.dataset, cell.model, cell.variant, cell.seed] > 1
    return is_model(report, cell) and (report.has_trials or has_rivals)


def has_published_values(report: Report, cell: Cell) -> bool:
    is_the_papers = cell.dataset in PUBLISHED_DATASETS and not report.datasets[cell.dataset].is_users
    return is_the_papers and is_model(report, cell)


def has_users_topics(report: Report, cell: Cell) -> bool:
    return report.datasets[cell.dataset].is_users and has_topics(report, cell)


# In the order of the page.
TABLES = {
    "findings": Exhibit("findings:findings", None, is_trained, "summary"),
    "verdicts": Exhibit("verdicts:verdicts", None, is_from_scratch, "claims"),
    "table1": Exhibit("score_tables:corpora", section="paper"),
    "table2": Exhibit("score_tables:bleu", "text", is_from_scratch, "paper"),
    "table3": Exhibit("score_tables:perplexity", "text", is_from_scratch, "paper"),
    "table4": Exhibit("score_tables:coherence", "text", has_topics, "paper"),
    "table5": Exhibit("text_tables:sentences", "text", has_topic_prior, "paper", has_words=True),
    "table6": Exhibit("text_tables:summaries", "summaries", section="paper", has_words=True),
    "table7": Exhibit("score_tables:rouge", "summaries", section="paper"),
    "table8": Exhibit("text_tables:topics", None, has_topic_prior, "paper", has_words=True),
    "pretrained": Exhibit("score_tables:pretrained", "text", is_pretrained),
    "faults": Exhibit("score_tables:faults", "text", is_faulty),
    "steering": Exhibit("score_tables:steering", "text", has_topics),
    "checks": Exhibit("score_tables:checks", "text", is_ours_or_a_control),
    "captions": Exhibit("score_tables:captions", "captions"),
    "pictures": Exhibit("score_tables:pictures", "summaries", has_pictures),
    "choices": Exhibit("choices:choices", None, has_a_choice),
}
FIGURES = {
    "map": Exhibit(
        "topic_figures:topic_map",
        "text",
        has_users_topics,
        "yours",
        "A map of the topics. Those that use similar words lie near each other, and a circle's area is the "
        "topic's share of the text. The directions mean nothing.",
    ),
    "figure2": Exhibit(
        "topic_figures:prior_map",
        None,
        has_topic_gaussians,
        "paper",
        "Draws from the prior's Gaussian for each of the first topics, laid out by t-SNE. Topics that own a "
        "part of the latent space form separate clusters. Since t-SNE can overstate that, each title gives "
        "the share of draws that are likeliest under their own topic.",
    ),
    "published": Exhibit(
        "score_figures:against_published",
        None,
        has_published_values,
        "paper",
        "Published and reproduced values. A ring is the published one, a dot is ours, and the line between "
        "them is the gap. The notes of each table say where the two protocols differ.",
    ),
    "flow": Exhibit(
        "training_figures:printed_bound",
        "text",
        is_faulty,
        caption="Models with a fault of the paper left in, over training, with a line for each seed. A sound "
        "bound never lies below the true perplexity. The true one is estimated from above, loosely where the "
        "KL is large.",
    ),
    "collapse": Exhibit(
        "score_figures:collapse",
        "text",
        has_latent_code,
        caption="How much each model uses its latent code. Near zero, the decoder ignores the code. Bars are "
        "means, and dots are seeds.",
    ),
    "guidance": Exhibit(
        "score_figures:guidance",
        "text",
        is_guided,
        caption="Steering against fluency, as guidance favours a topic's words more strongly. The numbers "
        "are its strength. Up and to the right is better.",
    ),
    "temperature": Exhibit(
        "score_figures:temperature",
        "text",
        is_from_scratch,
        caption="Quality against diversity, as the sampling temperature rises from right to left. Up and to "
        "the left is better. BLEU grows with the number of samples, so these differ from Table 2.",
    ),
    "training": Exhibit(
        "training_figures:training",
        None,
        is_model,
        caption="Validation during training, a few models to a panel and a line for each seed. With a latent "
        "code, the perplexity is that of the ELBO. A curve that still falls at its end wants more training.",
    ),
}


def those_for(report: Report, exhibits: Mapping[str, Exhibit]) -> dict[str, Exhibit]:
    def is_needed(exhibit: Exhibit) -> bool:
        cells = (c for c in report.cells if exhibit.task in (None, report.datasets[c.dataset].task))
        return any(exhibit.needs(report, cell) for cell in cells)

    return {name: exhibit for name, exhibit in exhibits.items() if is_needed(exhibit)}


def modules_of(exhibits: Mapping[str, Exhibit]) -> list[str]:
    return sorted({f"{__package__}.{exhibit.builder.partition(':')[0]}" for exhibit in exhibits.values()})
