"""Scores of the pictures that a summariser picks."""

from collections.abc import Iterator

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from tgvae.corpus.gallery import NONE
from tgvae.corpus.prepared import Corpus
from tgvae.metrics.score import Score, blocks, signature

FITTED_ON = 20_000  # articles, at most


def picture_scores(
    corpus: Corpus, outputs: dict[str, list[str]], chosen: dict[str, list[int]]
) -> Iterator[Score]:
    """Precision over the articles that have a marked picture, and relevance over those that have any.

    Relevance is the cosine of the chosen picture with what a ridge regression predicts from the written
    summary. That is fitted to training articles and the mean of their pictures, apart from any model.
    """
    train = corpus.splits["train"].head(FITTED_ON)
    assert train.gallery
    shown = train.gallery.shown[: len(train)]
    words = TfidfVectorizer(analyzer=list, max_features=5000, use_idf=True)
    features = train.gallery.features.astype(np.float32)
    features = normalize(
        np.vstack([features - features[np.setdiff1d(shown, [NONE])].mean(0), 0 * features[0]])
    )
    texts = words.fit_transform(list(map(corpus.spell, train.documents())))
    targets = sum(features[c] for c in shown.T)
    regression = Ridge(fit_intercept=False, solver="cholesky").fit(texts, normalize(targets))
    for name, places in chosen.items():
        gallery = corpus.splits[name].gallery
        rows = np.arange(len(places))
        assert gallery
        picked = gallery.shown[rows, places]
        marked = gallery.marked[rows]
        present = gallery.shown[rows] != NONE
        expected = normalize(regression.predict(words.transform([text.split() for text in outputs[name]])))
        judged = marked.any(1)
        each = {
            "image_precision": marked[rows, places][judged].astype(float),
            "image_precision_chance": marked[judged].sum(1) / present[judged].sum(1),
            "image_text_relevance": (expected * features[picked]).sum(1)[picked != NONE],
        }
        for metric, values in each.items():
            if len(values):
                yield Score(
                    metric,
                    float(values.mean()),
                    signature(items=len(values)),
                    name,
                    blocks(values, len(values)),
                )
