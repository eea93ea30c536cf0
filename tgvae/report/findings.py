"""What a run found and at what scale, in sentences made from its records."""

from collections import Counter
from collections.abc import Iterator

from tgvae.config.scoring import EXTERNAL, LEAD
from tgvae.models.catalogue import entry_of
from tgvae.report.claims import OURS
from tgvae.report.formats import Table
from tgvae.report.published import published_value
from tgvae.report.results import LOWER_IS_BETTER, NOT_RUN, Origin, Results, Row
from tgvae.report.verdicts import (
    INCONCLUSIVE,
    MIN_SEEDS,
    PAPER_HIDDEN,
    PAPER_SUMMARY_HIDDEN,
    PAPER_TOKENS,
    VERDICTS,
    epochs,
    hidden_units,
    verdicts,
)

UNDECIDED = "This run decides none of the paper's claims"

Finding = tuple[str, str, tuple[Origin, ...]]  # its subject, its sentences, and where its numbers are from


def findings(results: Results) -> Table:
    table = Table("What this run found.", [("", name) for name in ("Data", "Subject", "Finding")], [])
    table.rows.append(["", "Verdicts", _tally(results)])
    for dataset in results.datasets:
        for subject, text, origins in (
            *_scores(results, dataset),
            *_faults(results, dataset),
            *_scale(results, dataset),
        ):
            table.add([dataset, subject, text], {2: origins} if origins else {})
    return table


def is_the_papers(claim: str) -> bool:
    return OURS not in claim and EXTERNAL not in claim


def _tally(results: Results) -> str:
    counts = Counter(verdict for _, claim, verdict, *_ in verdicts(results).rows if is_the_papers(claim))
    listed = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    if counts.keys() - {INCONCLUSIVE, NOT_RUN}:
        return f"The paper's claims stand at: {listed}."
    seeds = len({record.cell.seed for record in results.all if record.training})
    if not counts[INCONCLUSIVE]:
        reason = ", since it lacks the models that they compare"
    else:
        reason = f", since a verdict takes {MIN_SEEDS} seeds and it has {seeds}" if seeds < MIN_SEEDS else ""
    return f"{UNDECIDED}{reason}. They stand at: {listed}."


def _scores(results: Results, dataset: str) -> Iterator[Finding]:
    def best(model: str, metric: str) -> Origin | None:
        row = Row(LEAD) if model == LEAD else results.best(dataset, results.rows_of(model), metric)
        return Origin(dataset, row, metric) if row and results.values(dataset, row, metric) else None

    def shown(model: str, metric: str) -> list[Origin]:
        """The best row. If that has no published value, also the last one that does."""
        if not (first := best(model, metric)):
            return []
        origins = [*(Origin(dataset, row, metric) for row in results.rows_of(model)), first]
        compared = [each for each in origins if results.values(*each) and published_value(results, *each)]
        return list(dict.fromkeys([first, *compared[-1:]]))

    def stated(origin: Origin, digits: int) -> str:
        text = f"{results.mean(*origin):.{digits}f}"
        theirs = published_value(results, *origin)
        return f"{text} (published: {theirs:g})" if theirs else text

    def listed(subject: str, metric: str, digits: int, *models: str) -> Iterator[Finding]:
        if found := [origin for model in models for origin in shown(model, metric)]:
            values = ", ".join(f"{results.label(dataset, o.row)} has {stated(o, digits)}" for o in found)
            better = "Lower" if metric in LOWER_IS_BETTER else "Higher"
            yield subject, f"{values}. {better} is better.", tuple(found)

    yield from listed("Perplexity", "ppl", 1, "tgvae", "lm", "tgvae-plus", "lm-cache")
    yield from listed("Perplexity by the ELBO (a looser bound)", "ppl_elbo", 1, "tgvae")
    if steering := best("tgvae", "steering"):
        chance = steering._replace(metric="steering_shuffled")
        text = (
            f"Of the sentences of {steering.row}, {results.mean(*steering):.0%} land in the topic asked for"
        )
        yield "Steering", f"{text}, against {results.mean(*chance):.0%} by chance.", (steering, chance)
    if label := best("tgvae-pretrained", "steering_label"):
        real = label._replace(metric="label_real")
        text = (
            f"Of its sentences, {results.mean(*label):.0%} get their topic's real label from a classifier, "
        )
        yield "A pretrained decoder", f"{text}against {results.mean(*real):.0%} of real ones.", (label, real)
    yield from listed("ROUGE-1", "rouge1", 1, "tgvae", "seq2seq", "mm-seq2seq", "tgvae-pretrained", LEAD)
    yield from listed("CIDEr-D", "cider", 3, "scn", "caption-lstm")


def _faults(results: Results, dataset: str) -> Iterator[Finding]:
    for row in (row for row in results.faulty if results.records(dataset, row)):
        printed, true, kl = origins = tuple(Origin(dataset, row, m) for m in ("ppl_as_printed", "ppl", "kl"))
        text = f"{results.label(dataset, row)} prints a perplexity of {results.mean(*printed):,.1f}. "
        text += f"Its true one is at most {results.mean(*true):,.1f}, "
        text += f"and its KL is {results.mean(*kl):,.1f} nats a sentence."
        yield "The paper as printed", text, origins


def _scale(results: Results, dataset: str) -> Iterator[Finding]:
    trained = [
        record for record in results.all if Row.of(record.cell) in results.from_scratch + results.faulty
    ]
    trained = [record for record in trained if record.cell.dataset == dataset and record.training]
    if not trained:
        return
    longest = max(trained, key=lambda record: (not entry_of(record.cell.model).is_ours, epochs(record)))
    counts = longest.corpus
    text = f"The models have {hidden_units(longest)} hidden units, and the longest run took "
    text += f"{epochs(longest):.1f} passes over {counts['train_docs']:,} documents "
    text += f"with {counts['train_tokens'] / 1e6:.2g}M tokens."
    match results.report.datasets[dataset].task:
        case "text":
            text += f" The paper has {PAPER_HIDDEN} units and at least {PAPER_TOKENS / 1e6:.0f}M tokens."
        case "summaries":
            text += f" The paper has {PAPER_SUMMARY_HIDDEN} units and 3.8M documents."
    score = longest.score("ppl", results.split)
    sizes = dict(part.split(":", 1) for part in score.signature.split("|") if ":" in part) if score else {}
    if "docs" in sizes:
        whole = counts[f"{results.split}_docs"]
        text += f" Perplexity is scored on {int(sizes['docs']):,} of the {whole:,} {results.split} documents."
    yield "Scale", text, ()
