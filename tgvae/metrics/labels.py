"""Steering judged without the topics' word lists, by a classifier that has learnt a corpus's real labels."""

from collections.abc import Sequence

import numpy as np

from tgvae.corpus.counts import document_counts, usage
from tgvae.corpus.prepared import END, Corpus, Split
from tgvae.metrics.score import Score, rounded, signature

FEWEST_SENTENCES = 10  # a topic with fewer real ones is left out


class LabelJudge:
    def __init__(self, corpus: Corpus, beta: np.ndarray) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

        self.classifier = make_pipeline(
            TfidfVectorizer(analyzer=list, sublinear_tf=True), LinearSVC(random_state=0)
        )
        self.classifier.fit(
            list(map(corpus.spell, corpus.splits["train"].documents())), corpus.labels["train"]
        )

        # A topic's label is the one whose validation documents use it most.
        names, labels = np.unique(corpus.labels["valid"], return_inverse=True)
        shares = usage(document_counts(corpus.splits["valid"], corpus.lexicon), beta)
        self.labels = names[(np.eye(len(names))[labels].T @ shares).argmax(0)]

        # A real sentence is of a topic if it has two topic words or more, and that topic explains most.
        tokens = corpus.splits["test"].tokens
        sentences = Split(tokens, np.flatnonzero(tokens == END) + 1)
        counts = document_counts(sentences, corpus.lexicon)
        belongs = (usage(counts, beta) > 0.5) & (counts.sum(1) >= 2)[:, None]
        spelt = list(map(corpus.spell, sentences.sentences()))
        groups = [[spelt[index] for index in np.flatnonzero(column)] for column in belongs.T]
        self.judged = [topic for topic, group in enumerate(groups) if len(group) >= FEWEST_SENTENCES]
        self.real = self.agreement(groups)._replace(metric="label_real")

    def agreement(self, groups: Sequence[Sequence[Sequence[str]]]) -> Score:
        """The share of a topic's sentences that get its label, as the mean over topics."""
        shares = [np.mean(self.classifier.predict(groups[t]) == self.labels[t]) for t in self.judged]
        recipe = signature(classifier="tf-idf,linear-svm", topics=len(shares), labels=len(set(self.labels)))
        return Score("label", float(np.mean(shares or 0)), recipe, "test", rounded(shares))
