"""Our topics against the usual tools, from raw text to each document's topic.

Every tool is asked for as many topics as the corpus has real labels, and none of them sees a label.
"""

import os
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score

from scripts.bench import inputs
from scripts.bench.race import Job, Race
from tgvae.corpus.prepared import Corpus
from tgvae.metrics.npmi import npmi_of_ids
from tgvae.metrics.topics import TOP
from tgvae.pipeline import paths

SEED = 1
OUTSIDE = "news"  # the corpus in which coherence is counted
PASSES = 10  # of gensim, whose default of one leaves topics unformed
SWEEPS = 1000  # of tomotopy's Gibbs sampler


class Found(NamedTuple):
    topics: list[list[str]]
    of_documents: list[int]


Tool = Callable[[list[str], int], Found]


def races() -> Iterator[Race]:
    peers: dict[str, tuple[str, Tool]] = {
        "scikit-learn's NMF": ("sklearn", nmf),
        "gensim's LDA": ("gensim", gensim_lda),
        "tomotopy's LDA": ("tomotopy", tomotopy_lda),
        "BERTopic": ("bertopic", bertopic),
    }
    for dataset in ("bbc-text", "20ng-text"):
        our_side = partial(_side, "tgvae.api.fitting", ours, dataset)
        for name, (module, peer) in peers.items():
            if find_spec(module):
                theirs = partial(_side, module, peer, dataset)
                yield Race("topics", dataset, name, our_side, theirs, partial(_judged, dataset))


def _side(module: str, tool: Tool, dataset: str) -> Job:
    import_module(module)
    corpus = inputs.corpus(dataset)
    texts = [" ".join(sentences) for sentences in corpus.splits["train"].raw or []]
    return partial(tool, texts, len(set(corpus.labels["train"])))


def _judged(dataset: str, *found: Found) -> str:
    """Neither side is the reference here, so this reports both and cannot fail the race."""
    labels = inputs.corpus(dataset).labels["train"]
    inputs.corpus(OUTSIDE)
    outside = Corpus.load(inputs.FOLDER / paths.TOKENS.format(dataset=OUTSIDE))
    nmi = [normalized_mutual_info_score(labels, each.of_documents) for each in found]
    npmi = [npmi_of_ids(each.topics, outside, list(outside.splits.values())).value for each in found]
    return "NMI {:.3f} and {:.3f}; NPMI {:.3f} and {:.3f}".format(*nmi, *npmi)


def ours(texts: list[str], count: int) -> Found:
    import tgvae

    model = tgvae.fit_topics(texts, count, seed=SEED)
    return Found(model.topics(TOP), model.document_topics().topic.tolist())


def _counter() -> CountVectorizer:
    """The usual cleaning: no stop word, number, rare word or word that most documents have."""
    return CountVectorizer(stop_words="english", token_pattern=r"\b[a-z]{2,}\b", min_df=5, max_df=0.5)


def _found(counter: CountVectorizer, beta: Any, shares: Any) -> Found:
    words = counter.get_feature_names_out()
    return Found(words[np.argsort(-np.asarray(beta))[:, :TOP]].tolist(), np.argmax(shares, 1).tolist())


def nmf(texts: list[str], count: int) -> Found:
    counter = _counter()
    model = NMF(count, random_state=SEED)
    shares = model.fit_transform(TfidfTransformer().fit_transform(counter.fit_transform(texts)))
    return _found(counter, model.components_, shares)


def gensim_lda(texts: list[str], count: int) -> Found:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    counter = _counter()
    bags = list(Sparse2Corpus(counter.fit_transform(texts), documents_columns=False))
    model = LdaModel(bags, count, passes=PASSES, alpha="auto", eval_every=None, random_state=SEED)
    return _found(counter, model.get_topics(), model.inference(bags)[0])


def tomotopy_lda(texts: list[str], count: int) -> Found:
    import tomotopy

    counter = _counter().fit(texts)
    words_of = counter.build_analyzer()
    model = tomotopy.LDAModel(k=count, seed=SEED)
    documents = [[word for word in words_of(text) if word in counter.vocabulary_] for text in texts]
    for document in filter(None, documents):
        model.add_doc(document)
    model.train(SWEEPS, workers=os.process_cpu_count())
    topics = [[word for word, _ in model.get_topic_words(topic, TOP)] for topic in range(count)]
    chosen = (int(document.get_topic_dist().argmax()) for document in model.docs)
    return Found(topics, [next(chosen) if document else -1 for document in documents])


def bertopic(texts: list[str], count: int) -> Found:
    """With its default encoder, and k-means for the number of topics. Merging its own clusters can fail."""
    from bertopic import BERTopic

    words = CountVectorizer(stop_words="english", token_pattern=_counter().token_pattern)
    model = BERTopic(top_n_words=TOP, vectorizer_model=words, hdbscan_model=KMeans(count, random_state=SEED))
    model.umap_model.random_state = SEED
    chosen, _ = model.fit_transform(texts)
    return Found([[word for word, _ in top] for top in model.get_topics().values()], list(chosen))
