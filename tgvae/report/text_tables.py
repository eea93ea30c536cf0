"""The tables of words: Tables 5, 6 and 8. Nothing in them is picked by eye."""

from tgvae.config.report import Report
from tgvae.config.scoring import LEAD, Cell
from tgvae.report.catalogue import has_topic_prior
from tgvae.report.formats import Marked, Table
from tgvae.report.results import NOT_RUN, TOPICS_SHOWN, Results, topic_name

WORDS_SHOWN = 5
PLAIN = "lm"  # the model without topics whose sentences stand beside the others


def sentences(results: Results) -> Table:
    columns = [("", name) for name in ("Data", "Model", "Topic", "Sentence")]
    table = Table("Table 5: Sentences generated under one topic, and under a mixture of two.", columns, [])
    temperatures = set()
    for dataset, row, record in results.showcases(_shows_sentences):
        if not record:
            table.rows.append([dataset, results.label(dataset, row), "", NOT_RUN])
            continue
        for example in record.examples:
            topics = example["topics"]
            if bool(topics) == bool(row.topics) and max(topics, default=0) < TOPICS_SHOWN:
                name = " + ".join(topic_name(record, topic) for topic in topics) or "none"
                table.rows.append([dataset, results.label(dataset, row), name, example["sentences"][0]])
                temperatures.add(example["temperature"])
    table.notes += [f"The first sentence drawn, at temperature {t} and without <unk>." for t in temperatures]
    if any(row.model == "tgvae-plus" for row in results.models):
        table.notes.append(
            "Only those of tgvae-plus are drawn with guidance, which favours the topic's words."
        )
    return table


def _shows_sentences(report: Report, cell: Cell) -> bool:
    return cell.model == PLAIN or has_topic_prior(report, cell)


def topics(results: Results) -> Table:
    columns = [("", "Data"), ("", "Model"), *(("Topic", str(topic)) for topic in range(TOPICS_SHOWN))]
    table = Table(f"Table 8: The top {WORDS_SHOWN} words of the first {TOPICS_SHOWN} topics.", columns, [])
    for dataset, row, record in results.showcases(has_topic_prior):
        lines = zip(*(words[:WORDS_SHOWN] for words in record.topics), strict=True) if record else [[NOT_RUN]]
        for rank, words in enumerate(lines):
            label = ["", ""] if rank else [dataset, results.label(dataset, row)]
            table.rows.append([*label, *words, *[""] * TOPICS_SHOWN][: len(columns)])
    return table


def summaries(results: Results) -> Table:
    table = Table("Table 6: Example summaries.", [("", name) for name in ("Data", "From", "Text")], [])
    for dataset in results.datasets:
        shown = [results.showcase(dataset, model) for model in (LEAD, "seq2seq", "tgvae", "tgvae-pretrained")]
        finished = {results.label(dataset, row): record.examples for row, record in shown if record}
        if not finished:
            table.rows.append([dataset, "", NOT_RUN])
        for examples in zip(*finished.values(), strict=False):
            table.rows += [
                [dataset, "source", examples[0]["source"]],
                ["", "reference", examples[0]["reference"]],
            ]
            for label, example in zip(finished, examples, strict=True):
                table.rows.append(
                    ["", label, Marked(example["summary"], example["from_source"], example["new"])]
                )
    table.notes.append(
        "The first test items, whose order is random. Topic words that the reference lacks are bold if they "
        "stand in the source, and else italic."
    )
    return table
