"""The tables of numbers: Tables 1 to 4 and 7, steering, and the paper's faults."""

from collections.abc import Sequence
from statistics import mean, stdev
from typing import NamedTuple

import numpy as np

from tgvae.config.scoring import EXTERNAL, LEAD, REAL_TEXT
from tgvae.corpus.prepared import SPLITS
from tgvae.report.formats import Best, Table
from tgvae.report.intervals import seed_interval
from tgvae.report.published import OTHER_CAPTIONERS, OTHER_SUMMARISERS, Citations
from tgvae.report.results import NOT_RUN, Origin, Results, Row

NOT_APPLICABLE, SHORT, PUBLISHED = "–", "†", "– published"
LOWER, HIGHER = -1, 1


class Column(NamedTuple):
    metric: str
    title: str
    digits: int
    better: int = 0  # LOWER, HIGHER, or 0 where no value is best


def corpora(results: Results) -> Table:
    columns = {"lm_vocab": ("Vocabulary", "LM"), "tm_vocab": ("Vocabulary", "TM")}
    columns |= {f"{s}_{unit}": (s.capitalize(), unit) for s in SPLITS for unit in ("docs", "sents", "tokens")}
    table, citations = (
        Table("Table 1: The corpora.", [("", "Dataset"), *columns.values()], []),
        Citations(results),
    )
    for dataset in results.datasets:
        record = next((record for record in results.all if record.cell.dataset == dataset), None)
        counts, origins = (record.corpus, (Origin(dataset, Row.of(record.cell)),)) if record else ({}, ())
        line = [dataset, *(f"{counts[key]:,}" if counts else NOT_RUN for key in columns)]
        table.add(line, dict.fromkeys(range(1, len(line)), origins))
        if published := citations.entries(Row(""), [(dataset, key) for key in columns]):
            table.rows.append([PUBLISHED, *published])
        if counts:
            table.notes.append(
                f"{dataset}: dropped {counts['empty_docs']:,} empty documents and "
                f"{counts['repeated_docs']:,} held-out ones that were repeats."
                + (" The source is not the official archive." if counts["official_source"] is False else "")
            )
    table.notes += citations.notes()
    return table


def bleu(results: Results) -> Table:
    columns = [Column(f"test_bleu{n}", f"test-BLEU-{n}", 3, HIGHER) for n in (2, 3, 4, 5)]
    columns += [Column(f"self_bleu{n}", f"self-BLEU-{n}", 3, LOWER) for n in (2, 3, 4)]
    caption = (
        "Table 2: test-BLEU (higher is better) and self-BLEU (lower is better) of samples from the prior."
    )
    note = "Real text is validation sentences. Both scores grow with the size of the sets."
    return _scores(results, caption, [*results.models, Row(REAL_TEXT)], columns, note)


def perplexity(results: Results) -> Table:
    columns = [Column("ppl", "PPL", 1, LOWER), Column("ppl_elbo", "ELBO PPL", 1)]
    columns += [Column("kl", "KL", 2), Column("active_units", "active units", 1)]
    caption = f"Table 3: Perplexity on the {results.split} split, and KL in nats a sentence."
    note = "With a latent code, PPL is an importance-weighted upper bound; otherwise it is exact."
    return _scores(results, caption, results.models, columns, note)


def coherence(results: Results) -> Table:
    columns = [Column("npmi", "NPMI", 3, HIGHER), Column("topic_diversity", "diversity", 2)]
    caption = f"Table 4: Coherence of the topics in the {results.split} split."
    return _scores(results, caption, [row for row in results.models if row.topics], columns)


def rouge(results: Results) -> Table:
    columns = [Column(f"rouge{kind}", f"ROUGE-{kind}", 2, HIGHER) for kind in "12L"]
    note = "In parentheses: a 95% bootstrap interval over the items, averaged over seeds."
    caption = "Table 7: ROUGE in percent: full-length F1, or on duc2004 recall at 75 bytes."
    others = [Row(model) for model in OTHER_SUMMARISERS] if "gigaword" in results.datasets else []
    return _scores(results, caption, [Row(LEAD), *results.models], columns, note, published_only=others)


def captions(results: Results) -> Table:
    columns = [Column(f"bleu{n}", f"BLEU-{n}", 3, HIGHER) for n in (1, 2, 3, 4)]
    columns += [Column("bleu4_no_bp", "BLEU-4, no brevity penalty", 3, HIGHER)]
    columns += [Column("rougeL", "ROUGE-L", 1, HIGHER), Column("cider", "CIDEr-D", 3, HIGHER)]
    others = [Row(model) for model in OTHER_CAPTIONERS]
    return _scores(
        results, f"Captions of the {results.split} split.", results.models, columns, published_only=others
    )


def pictures(results: Results) -> Table:
    seen = {
        record.cell.dataset for record in results.all if record.score("image_text_relevance", results.split)
    }
    part = results.only(seen.__contains__)
    columns = [Column("rouge1", "ROUGE-1", 2, HIGHER), Column("rougeL", "ROUGE-L", 2, HIGHER)]
    columns += [
        Column("image_precision", "image precision", 3, HIGHER),
        Column("image_precision_chance", "chance", 3),
    ]
    columns += [Column("image_text_relevance", "image-text relevance", 3, HIGHER)]
    notes = ["lead takes the first picture."]
    notes += ["flickr8k-articles is a constructed task, not real articles."] * ("flickr8k-articles" in seen)
    return _scores(part, "Summaries with a picture.", [Row(LEAD), *part.models], columns, *notes)


def steering(results: Results) -> Table:
    columns = [
        Column("steering", "steering", 3),
        Column("steering_unguided", "unguided", 3),
        Column("steering_shuffled", "shuffled", 3),
    ]
    columns += [
        Column("steering_test_bleu4", "test-BLEU-4", 3),
        Column("steering_self_bleu4", "self-BLEU-4", 3),
    ]
    caption = "The share of sentences that land in the topic asked for, and the BLEU of the same sentences."
    note = "Chance falls as T grows, so compare a row with its own shuffled score and with rows of equal T."
    note += " tgvae-plus samples with guidance, and its score without stands beside. The others have none."
    return _scores(results, caption, [row for row in results.models if row.topics], columns, note)


def checks(results: Results) -> Table:
    """Turned on its side, since it has few models and many scores."""
    columns = [Column("ppl", "PPL", 1), Column("ppl_shuffled", "PPL, topics from another document", 1)]
    columns += [Column("npmi", "NPMI", 3), Column("npmi_nmf", "NPMI of NMF's topics", 3)]
    columns += [
        Column("topic_diversity", "topic diversity", 2),
        Column("copied", "copied, from the prior", 3),
    ]
    for name, how in (("steering", "guided"), ("steering_unguided", "unguided")):
        titles = {"": "steering", "_test_bleu4": "test-BLEU-4", "_self_bleu4": "self-BLEU-4"}
        titles |= {"_copied": "copied", "_label": "gets its topic's label"}
        columns += [Column(name + metric, f"{how}: {title}", 3) for metric, title in titles.items()]
    columns.append(Column("label_real", "real text: gets its topic's label", 3))
    places = [(d, row) for d in results.datasets for row in results.models if row.model == "tgvae-plus"]
    heads = [(d, str(row).removeprefix("tgvae-plus ").strip("()")) for d, row in places]
    note = (
        "Copied: the share of sentences that stand in the training text. Labels need a corpus that has them."
    )
    table = Table("tgvae-plus: whether its topics earn its scores.", [("", "Score"), *heads], [], [note])
    for column in columns:
        found = {
            n: (Origin(*p, column.metric),)
            for n, p in enumerate(places, 1)
            if results.values(*p, column.metric)
        }
        if found:
            table.add([column.title, *(_entry(results, *place, column) for place in places)], found)
    return table


def faults(results: Results) -> Table:
    columns = [Column("ppl_as_printed", "printed bound", 1), Column("ppl", "true PPL", 1)]
    columns += [
        Column("ppl_elbo", "true ELBO PPL", 1),
        Column("kl", "true KL", 2),
        Column("test_bleu4", "test-BLEU-4", 3),
    ]
    corrected = dict.fromkeys(row._replace(variant="default") for row in results.faulty)
    note = (
        "leak: the bag of words holds the scored sentence. unbounded-flow: equation 12 ignores the flow. "
        "The printed bound is what such a model would report. "
        "True scores use earlier sentences and the true KL. "
        "True PPL is an upper bound, a loose one for unbounded-flow, whose ELBO PPL can overflow. "
        "These variants measure our reading of the equations, not the authors' code."
    )
    rows = [*(row for row in corrected if row in results.models), *results.faulty]
    return _scores(results, "tgvae corrected, and with the paper's faults left in.", rows, columns, note)


def _scores(
    results: Results,
    caption: str,
    rows: list[Row],
    columns: list[Column],
    *notes: str,
    published_only: Sequence[Row] = (),
) -> Table:
    """One line for each row, with the columns repeated for each dataset."""
    places = [(dataset, column) for dataset in results.datasets for column in columns]
    best = [_best(results, dataset, rows, column) for dataset, column in places]
    table = Table(
        caption, [("", "Model"), *((dataset, column.title) for dataset, column in places)], [], [*notes]
    )
    citations, metrics = Citations(results), [(dataset, column.metric) for dataset, column in places]
    table.rows += [
        [f"{row} {PUBLISHED}", *line] for row in published_only if (line := citations.entries(row, metrics))
    ]
    for row in rows:
        entries = [_entry(results, dataset, row, column) for dataset, column in places]
        table.add(
            [str(row), *(Best(e) if row == b else e for e, b in zip(entries, best, strict=True))],
            {n: (Origin(d, row, m),) for n, (d, m) in enumerate(metrics, 1) if results.values(d, row, m)},
        )
        if published := citations.entries(row, metrics):
            table.rows.append([PUBLISHED, *published])
    text = "".join(entry for line in table.rows for entry in line)
    outside = "external: made outside tgvae, which checked its ids and token counts, and nothing else."
    table.notes += [outside] * any(row.variant == EXTERNAL for row in rows)
    table.notes += ["Mean ± standard deviation over seeds."] * ("±" in text)
    table.notes += ["Bold: ahead of every other model by more than a 95% interval over seeds."] * any(best)
    table.notes += [f"{SHORT} A short run, on a smaller budget than the largest."] * (SHORT in text)
    table.notes += [*_signatures(results, rows, columns[0].metric), *citations.notes()]
    return table


def _entry(results: Results, dataset: str, row: Row, column: Column) -> str:
    values = list(results.values(dataset, row, column.metric).values())
    if not values:
        return NOT_APPLICABLE if results.records(dataset, row) else NOT_RUN
    if max(values) >= 1e5:  # statistics would overflow, and mean nothing
        text = " to ".join(dict.fromkeys(f"{value:.0e}" for value in (min(values), max(values))))
    else:
        text = " ± ".join(f"{f(values):.{column.digits}f}" for f in (mean, stdev)[: len(values)])
    scores = (record.score(column.metric, results.split) for record in results.records(dataset, row))
    if intervals := [score.interval for score in scores if score and score.interval]:
        text += " ({:.1f}–{:.1f})".format(*np.mean(intervals, 0))
    return text + SHORT * results.is_short(dataset, row)


def _best(results: Results, dataset: str, rows: list[Row], column: Column) -> Row | None:
    """Among the rows with the full budget, the one that leads all others by more than the noise."""
    rivals = [row for row in rows if row.model != REAL_TEXT and not results.is_short(dataset, row)]
    means = {row: mean(v.values()) for row in rivals if (v := results.values(dataset, row, column.metric))}
    if not column.better or len(means) < 2:
        return None
    leader = max(means, key=lambda row: column.better * means[row])
    for row in means.keys() - {leader}:
        ahead, behind = (results.values(dataset, each, column.metric) for each in (leader, row))
        lead = [ahead[a.cell.seed] - behind[b.cell.seed] for a, b in results.matched(dataset, leader, row)]
        if len(lead) < 2 or seed_interval(column.better * np.array(lead))[0] <= 0:
            return None
    return leader


def _signatures(results: Results, rows: list[Row], metric: str) -> list[str]:
    notes = []
    for dataset in results.datasets:
        records = [record for row in rows for record in results.records(dataset, row)]
        found = {
            score.signature: None for record in records if (score := record.score(metric, results.split))
        }
        notes += [f"Signature on {dataset}: {'; '.join(found).replace('|', ' ')}."] * bool(found)
    return notes
