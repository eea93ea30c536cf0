"""Preparation and the text metrics, against NLTK, fast-bleu, gensim, rouge-score and the Perl script."""

import gzip
import multiprocessing
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import chain, combinations, cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from scripts.bench import inputs
from scripts.bench.race import Job, Race, close, seconds_of
from tgvae.corpus.prepared import Corpus
from tgvae.files import read_json, write_json

Text = list[list[str]]
CORES = os.cpu_count() or 1
_punkt: Any


def races() -> Iterator[Race]:
    for dataset in ("20ng", "imdb"):
        sides = partial(our_preparation, dataset), partial(nltk_preparation, dataset)
        yield Race("prepare", dataset, "NLTK in a pool", *sides, same_words, partial(unpacking, dataset))
    for task in ("self-bleu", "test-bleu"):
        for dataset, count in (("news", 1000), ("imdb", 10_000)):
            ours, theirs = (partial(side, task, dataset, count) for side in (our_bleu, fast_bleu))
            floor = one_pass(partial(bleu_input, task, dataset, count))
            agree = partial(close, tolerance=1e-3, what="BLEU-4")
            yield Race(task, f"{count:,} sentences of {dataset}", "fast-bleu", ours, theirs, agree, floor)
    for dataset in ("news", "imdb") if find_spec("gensim") else ():
        # gensim does not pad documents, and forgets a word that a window holds twice when the first leaves.
        agree = partial(close, tolerance=0.15, what="NPMI")
        floor = one_pass(partial(npmi_input, dataset))
        sides = partial(our_npmi, dataset), partial(gensim_npmi, dataset)
        yield Race("npmi", f"50 topics on {dataset}", "gensim", *sides, agree, floor)
    for count in (1000, 20_000):
        for name, peer in (("rouge-score", rouge_score), ("ROUGE-1.5.5", perl_script)):
            agree = partial(close, tolerance=0.005, what="ROUGE-L")
            floor = one_pass(partial(rouge_words, count))
            yield Race(
                "rouge",
                f"{count:,} pairs of reuters",
                name,
                partial(our_rouge, count),
                partial(peer, count),
                agree,
                floor,
            )


def one_pass(load: Callable[[], Iterable[Text]]) -> Callable[[Any], float]:
    """A metric must at least look each word up once."""
    return lambda _: sum(seconds_of(partial(Counter, chain.from_iterable(text))) for text in load())


def unpacking(dataset: str, _: object) -> float:
    return seconds_of(lambda: gzip.decompress(inputs.source(dataset)[0].read_bytes()))


def our_preparation(dataset: str) -> Job:
    import tgvae.corpus.tokeniser
    import tgvae.corpus.vocabulary  # noqa: F401

    os.environ["OMP_NUM_THREADS"] = str(CORES)

    def job() -> dict[str, int]:
        with tempfile.TemporaryDirectory() as folder:
            corpus = Corpus.load(inputs.prepare(dataset, Path(folder)))
        words = corpus.lexicon.words
        return dict(zip(words[2:], corpus.splits["train"].counts(len(words))[2:].tolist(), strict=True))

    return job


def nltk_preparation(dataset: str) -> Job:
    from nltk.tokenize import PunktSentenceTokenizer

    from tgvae.corpus.encode import punkt_sample, read
    from tgvae.corpus.tokeniser import Tokeniser

    def job() -> dict[str, int]:
        global _punkt
        entry = inputs.config().corpora[dataset]
        documents = list(read(entry.reading, inputs.source(dataset)))
        _punkt = PunktSentenceTokenizer(Tokeniser(punkt_sample(iter(documents))).parameters)
        with multiprocessing.Pool(CORES) as pool:
            texts = pool.map(_by_nltk, [document.text for document in documents], 64)
        train = (text for text, document in zip(texts, documents, strict=True) if document.pool == "train")
        counts = Counter(chain.from_iterable(map(str.split, train)))
        kept = {word: count for word, count in counts.items() if count >= entry.vocabulary.min_count}
        ids = {word: index for index, word in enumerate(kept, 1)}
        with tempfile.TemporaryFile() as file:
            np.save(
                file, np.fromiter((ids.get(word, 0) for text in texts for word in text.split()), np.int32)
            )
        return kept

    return job


def _by_nltk(text: str) -> str:
    from tgvae.corpus.tokeniser import by_nltk, normalise

    return " ".join(
        by_nltk(s) for line in normalise(text).splitlines() for s in _punkt.tokenize(line)
    ).lower()


def same_words(ours: dict[str, int], theirs: dict[str, int]) -> str:
    if ours != theirs:
        raise AssertionError(f"The counts differ: {list(ours.items() ^ theirs.items())[:10]}")
    return f"equal counts of {len(ours):,} words"


def bleu_input(task: str, dataset: str, count: int) -> list[Text]:
    corpus = inputs.corpus(dataset)
    names = ["valid", "test"][: 1 + (task == "test-bleu")]
    return [list(map(corpus.spell, corpus.splits[name].sentences()[:count])) for name in names]


def our_bleu(task: str, dataset: str, count: int) -> Job:
    from tgvae.metrics.bleu import reference_bleu, self_bleu

    texts = bleu_input(task, dataset, count)
    score = self_bleu if task == "self-bleu" else reference_bleu
    return lambda: score(*texts)[2].value


def fast_bleu(task: str, dataset: str, count: int) -> Job:
    from fast_bleu import BLEU, SelfBLEU

    samples, *references = bleu_input(task, dataset, count)
    weights = {n: (1 / n,) * n for n in range(2, 6 if references else 5)}
    if references:
        return lambda: np.mean(BLEU(references[0], weights).get_score(samples)[4])
    return lambda: np.mean(SelfBLEU(samples, weights).get_score()[4])


def npmi_input(dataset: str) -> tuple[Text, Text]:
    from tgvae.config.scoring import Scoring
    from tgvae.metrics.peers import peer_topics

    corpus = inputs.corpus(dataset)
    path = inputs.FOLDER / f"{dataset}-topics.json"
    if not path.exists():
        write_json(path, dict(peer_topics(Scoring(references=1, nmf=True), corpus, 50, 0))["nmf"])
    return read_json(path), list(map(corpus.spell, corpus.splits["test"].documents()))


def our_npmi(dataset: str) -> Job:
    from tgvae.metrics.npmi import npmi

    topics, documents = npmi_input(dataset)
    return lambda: npmi(topics, documents).value


def gensim_npmi(dataset: str) -> Job:
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    topics, documents = npmi_input(dataset)
    words = Dictionary(topics)

    def job() -> float:
        """With our rules for unseen pairs and for the sizes of top, on gensim's counts."""
        options = {"coherence": "c_npmi", "window_size": 20, "processes": CORES}
        counts = CoherenceModel(
            topics=topics, texts=documents, dictionary=words, **options
        ).estimate_probabilities()

        def pair(a: int, b: int) -> float:
            joint, first, second = (count / counts.num_docs for count in (counts[a, b], counts[a], counts[b]))
            return np.log(joint / first / second) / -np.log(joint) if joint else 0

        tops = (words.doc2idx(topic[:top]) for topic in topics for top in (5, 10, 15, 20))
        return float(np.mean([np.mean([pair(a, b) for a, b in combinations(top, 2)]) for top in tops]))

    return job


def rouge_words(count: int) -> tuple[Text, Text]:
    """The first 8 to 14 words of each story, and its headline."""
    corpus = inputs.corpus("reuters")
    pairs = list(islice(cycle(corpus.splits["train"].pairs()), count))
    return [corpus.spell(p[0][: 8 + n % 7]) for n, p in enumerate(pairs)], [corpus.spell(p[1]) for p in pairs]


def rouge_input(count: int) -> tuple[list[str], Text]:
    outputs, references = rouge_words(count)
    return list(map(" ".join, outputs)), [[" ".join(words)] for words in references]


def our_rouge(count: int) -> Job:
    from tgvae.metrics.rouge import rouge

    outputs, references = rouge_input(count)
    return lambda: rouge(outputs, references, ascii_only=True)[2].value


def rouge_score(count: int) -> Job:
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    pairs = zip(*rouge_input(count), strict=True)
    return lambda: (
        100 * np.mean([scorer.score(reference, output)["rougeL"].fmeasure for output, (reference,) in pairs])
    )


def perl_script(count: int) -> Job:
    from scripts.bench.perl import perl_rouge

    texts = rouge_input(count)
    folder = tempfile.TemporaryDirectory()
    return lambda: perl_rouge(*texts, Path(folder.name))[2, :, 1].mean()
