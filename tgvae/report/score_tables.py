"""The tables of numbers: which rows and columns each has."""

from tgvae.config.scoring import LEAD, REAL_TEXT
from tgvae.corpus.prepared import SPLITS
from tgvae.report.catalogue import is_ours_or_a_control
from tgvae.report.formats import Table
from tgvae.report.grid import HIGHER, LOWER, PUBLISHED, Column, entry_of, score_table
from tgvae.report.published import OTHER_CAPTIONERS, OTHER_SUMMARISERS, Citations
from tgvae.report.results import NOT_RUN, Origin, Results, Row

PEERS = {
    "npmi_plsa": "our topics before cohering",
    "npmi_nmf": "NMF",
    "npmi_nmf_cohered": "NMF, cohered",
    "npmi_lda": "LDA",
    "npmi_lda_cohered": "LDA, cohered",
}


def _among(results: Results, *models: str) -> str:
    """Those that the study has, so that no note speaks of a model that is not there."""
    return " and ".join(model for model in models if any(row.model == model for row in results.models))


def corpora(results: Results) -> Table:
    columns = {"lm_vocab": ("Vocabulary", "LM"), "tm_vocab": ("Vocabulary", "TM")}
    columns |= {f"{s}_{unit}": (s.capitalize(), unit) for s in SPLITS for unit in ("docs", "sents", "tokens")}
    table = Table("Table 1: The corpora.", [("", "Dataset"), *columns.values()], [])
    citations = Citations(results)
    for dataset in results.datasets:
        record = next((record for record in results.all if record.cell.dataset == dataset), None)
        counts = record.corpus if record else {}
        line = [dataset, *(f"{counts[key]:,}" if counts else NOT_RUN for key in columns)]
        origins = [Origin(dataset, Row.of(record.cell), key) for key in columns] if record else []
        table.add(line, {place: (origin,) for place, origin in enumerate(origins, 1)})
        if published := citations.entries(Row(""), [(dataset, key) for key in columns]):
            table.rows.append([PUBLISHED, *published])
        if counts:
            table.notes.append(
                f"{dataset}: dropped {counts['empty_docs']:,} empty documents and "
                f"{counts['repeated_docs']:,} held-out ones that were repeats or nearly so."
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
    if controls := _among(results, "lm-cache", "lm-steered"):
        note += f" The samples of {controls} are drawn as those of lm are."
    return score_table(results, caption, [*results.from_scratch, Row(REAL_TEXT)], columns, note)


def perplexity(results: Results) -> Table:
    columns = [Column("ppl", "PPL", 1, LOWER), Column("ppl_elbo", "ELBO PPL", 1)]
    columns += [
        Column("ppl_drift", "drift", 4),
        Column("kl", "KL", 2),
        Column("active_units", "active units", 1),
    ]
    caption = f"Table 3: Perplexity on the {results.split} split, and KL in nats a sentence."
    note = (
        "PPL is the perplexity. With a latent code it is an importance-weighted upper bound, and else exact."
    )
    note += " Drift is the share by which it fell when the importance samples were last doubled."
    repeaters = ["tgvae-plus", "lm-cache"]
    if results.report.transformers:
        note += " The decoder of tgvae-plus is a transformer over the document. Its control has no topics."
        repeaters.remove("tgvae-plus")
    if repeating := _among(results, *repeaters):
        note += f" The PPL of {repeating} uses a pointer or a cache, which the samples lack."
    return score_table(results, caption, results.from_scratch, columns, note)


def coherence(results: Results) -> Table:
    def columns(metric: str) -> list[Column]:
        return [Column(metric, "NPMI", 3), Column(f"{metric}_held_out", "in held-out text", 3)]

    rows = [row for row in results.models if row.topics]
    note = (
        f"NPMI is counted in the reference corpus that the signature names, or else in the {results.split} "
        "split. Higher is better."
    )
    if cohered := _among(results, "tgvae-plus", "lm-steered"):
        note += (
            f" The topics of {cohered} are tuned toward NPMI in their own corpus, so only another tests them."
        )
    own = [*columns("npmi"), Column("topic_diversity", "diversity", 2), Column("separation", "separation", 2)]
    table = score_table(results, "Table 4: Coherence of the topics.", rows, own, note)
    for metric, name in PEERS.items():
        having = [row for row in rows if any(results.values(d, row, metric) for d in results.datasets)]
        for topics, row in {row.topics: row for row in reversed(having)}.items():
            line = [f"{name} (T={topics})"]
            origins = {}
            for dataset in results.datasets:
                for column in columns(metric):
                    origins[len(line)] = (Origin(dataset, row, column.metric),)
                    line.append(entry_of(results, dataset, row, column))
                line += [""] * (len(own) - len(columns(metric)))
            table.add(line, origins)
    return table


def rouge(results: Results) -> Table:
    columns = [Column(f"rouge{kind}", f"ROUGE-{kind}", 2, HIGHER) for kind in "12L"]
    columns.append(Column("bleu4", "BLEU-4", 3, HIGHER))
    note = "In parentheses: a 95% bootstrap interval over the items, averaged over seeds."
    note += " ROUGE is the full-length F1 in percent, and lead is the source's first words."
    if "duc2004" in results.by_test_set().datasets:
        note += " On duc2004 it is the recall at 75 bytes."
    caption = "Table 7: ROUGE and corpus BLEU of summaries (higher is better)."
    others = [Row(model) for model in OTHER_SUMMARISERS]
    return score_table(
        results.by_test_set(), caption, [Row(LEAD), *results.models], columns, note, published_only=others
    )


def captions(results: Results) -> Table:
    columns = [Column(f"bleu{n}", f"BLEU-{n}", 3, HIGHER) for n in (1, 2, 3, 4)]
    columns += [Column("bleu4_no_bp", "BLEU-4, no brevity penalty", 3, HIGHER)]
    columns += [Column("rougeL", "ROUGE-L", 1, HIGHER), Column("cider", "CIDEr-D", 3, HIGHER)]
    others = [Row(model) for model in OTHER_CAPTIONERS]
    return score_table(
        results, f"Captions of the {results.split} split.", results.models, columns, published_only=others
    )


def pictures(results: Results) -> Table:
    part = results.only(lambda dataset: results.report.datasets[dataset].has_pictures)
    columns = [Column("rouge1", "ROUGE-1", 2, HIGHER), Column("rougeL", "ROUGE-L", 2, HIGHER)]
    columns += [
        Column("image_precision", "image precision", 3, HIGHER),
        Column("image_precision_chance", "chance", 3),
    ]
    columns += [Column("image_text_relevance", "image-text relevance", 3, HIGHER)]
    note = "lead takes the first picture."
    return score_table(part, "Summaries with a picture.", [Row(LEAD), *part.models], columns, note)


def steering(results: Results) -> Table:
    columns = [
        Column("steering", "steering", 3),
        Column("steering_unguided", "unguided", 3),
        Column("steering_shuffled", "shuffled", 3),
    ]
    columns += [
        Column("steering_test_bleu4", "test-BLEU-4", 3),
        Column("steering_self_bleu4", "self-BLEU-4", 3),
        Column("steering_matched", "at matched BLEU", 3),
        Column("mixing", "mixing", 3),
        Column("mixing_single", "mixing, under one topic", 3),
    ]
    caption = "The share of sentences that land in the topic asked for, and the BLEU of the same sentences."
    note = "Chance falls as T grows, so compare a row with its own shuffled score and with rows of equal T."
    if guided := _among(results, "tgvae-plus", "lm-steered"):
        note += f" The samples of {guided} are drawn with guidance, which favours the words that are counted."
        note += " At matched BLEU, guided models stand midway in the range of test-BLEU-4 that they share."
    note += " Mixing is the share of sentences drawn under two topics that hold a word of each."
    return score_table(results, caption, [row for row in results.models if row.topics], columns, note)


def checks(results: Results) -> Table:
    """Turned on its side, since it has few models and many scores."""
    columns = [Column("ppl", "PPL ‡", 1), Column("ppl_shuffled", "PPL ‡, topics from another document", 1)]
    columns += [Column("npmi", "NPMI", 3), Column("npmi_held_out", "NPMI in held-out text", 3)]
    columns += [Column("npmi_nmf", "NPMI of NMF's topics", 3)]
    columns += [Column("npmi_nmf_cohered", "NPMI of NMF's topics, cohered", 3)]
    columns += [
        Column("topic_diversity", "topic diversity", 2),
        Column("copied", "copied, from the prior", 3),
    ]
    for name, how in (("steering", "guided"), ("steering_unguided", "unguided")):
        titles = {"": "steering", "_test_bleu4": "test-BLEU-4", "_self_bleu4": "self-BLEU-4"}
        titles |= {"_repeated": "repeated", "_copied": "copied"}
        titles |= {"_label": "share that gets its topic's real label"}
        columns += [Column(name + metric, f"{how}: {title}", 3) for metric, title in titles.items()]
    columns.append(Column("steering_matched", "at matched BLEU: steering", 3))
    columns.append(
        Column("steering_matched_label", "at matched BLEU: share that gets its topic's real label", 3)
    )
    columns.append(Column("label_real", "real text: share that gets its topic's real label", 3))
    columns.append(Column("repeated_real", "real text: repeated", 3))
    report = results.report
    rows = dict.fromkeys(Row.of(cell) for cell in report.cells if is_ours_or_a_control(report, cell))
    notes = [
        "‡ With the model's pointer or cache, where it has one. No sample is drawn with either.",
        "Repeated: the share of topic words that already stood in their sentence.",
        "Copied: the share of sentences that stand in the training text. Labels need a corpus that has them.",
    ]
    return _on_its_side(results, "tgvae-plus beside its controls.", list(rows), columns, notes)


def pretrained(results: Results) -> Table:
    """Turned on its side, with the score of real test sentences below each of the samples'."""
    scores = {
        "share that gets its topic's real label": ("steering_label", "label_real", 3),
        "perplexity under another pretrained model": ("fluency", "fluency_real", 1),
        "self-BLEU-4": ("written_self_bleu4", "written_self_bleu4_real", 3),
        "share with 10 words in a row from the training text": ("quoting", "quoting_real", 3),
    }
    columns = []
    for title, (own, real, digits) in scores.items():
        columns += [Column(own, title, digits), Column(real, "– of real sentences", digits)]
    rows = [row for row in results.models if row not in results.from_scratch]
    note = "Samples are drawn at temperature 0.8 with classifier-free guidance, and no bonus for any word."
    return _on_its_side(
        results, "Sentences of the pretrained decoder beside real ones.", rows, columns, [note]
    )


def _on_its_side(
    results: Results, caption: str, rows: list[Row], columns: list[Column], notes: list[str]
) -> Table:
    """A line for each score that some row has."""
    places = [(dataset, row) for dataset in results.datasets for row in rows]
    table = Table(caption, [("", "Score"), *((dataset, str(row)) for dataset, row in places)], [], notes)
    for column in columns:
        found = {
            n: (Origin(*p, column.metric),)
            for n, p in enumerate(places, 1)
            if results.values(*p, column.metric)
        }
        if found:
            table.add([column.title, *(entry_of(results, *place, column) for place in places)], found)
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
    return score_table(results, "tgvae corrected, and with the paper's faults left in.", rows, columns, note)
