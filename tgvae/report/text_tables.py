"""The tables of words: Tables 5 and 8. Nothing in them is picked by eye."""

from collections.abc import Iterator

from tgvae.metrics.record import Record
from tgvae.report.formats import NOT_RUN, Table
from tgvae.report.results import TOPICS_SHOWN, Results, Row, topic_name

WORDS_SHOWN = 5


def sentences(results: Results) -> Table:
    columns = [("", name) for name in ("Data", "Model", "Topic", "Sentence")]
    table = Table("Table 5: Sentences generated under one topic, and under a mixture of two.", columns, [])
    temperatures = set()
    for dataset, row, record in _shown(results, ("lm", "tgvae", "tgvae-plus")):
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
    return table


def topics(results: Results) -> Table:
    columns = [("", "Data"), ("", "Model"), *(("Topic", str(topic)) for topic in range(TOPICS_SHOWN))]
    table = Table(f"Table 8: The top {WORDS_SHOWN} words of the first {TOPICS_SHOWN} topics.", columns, [])
    for dataset, row, record in _shown(results, ("tgvae", "tgvae-plus")):
        lines = zip(*(words[:WORDS_SHOWN] for words in record.topics), strict=True) if record else [[NOT_RUN]]
        for rank, words in enumerate(lines):
            label = ["", ""] if rank else [dataset, results.label(dataset, row)]
            table.rows.append([*label, *words, *[""] * TOPICS_SHOWN][: len(columns)])
    return table


def _shown(results: Results, models: tuple[str, ...]) -> Iterator[tuple[str, Row, Record | None]]:
    for dataset in results.datasets:
        for model in models:
            row, record = results.showcase(dataset, model)
            if row in results.models:
                yield dataset, row, record
