"""The topics as a step of a scikit-learn pipeline."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tgvae.api.fitting import fit_topics


class TopicTransformer(TransformerMixin, BaseEstimator):
    """From raw texts to their shares of each topic. Once it is fitted, `model_` has the topics."""

    def __init__(self, topics: Any = None, seed: int = 1, vocabulary: dict[str, Any] | None = None) -> None:
        self.topics = topics
        self.seed = seed
        self.vocabulary = vocabulary

    def fit(self, X: Any, y: Any = None) -> Self:
        self.model_ = fit_topics(X, self.topics, seed=self.seed, vocabulary=self.vocabulary)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.infer_topics(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.topic_table().name.to_numpy(object)
