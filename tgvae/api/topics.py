"""What every model with topics can say of them, and of documents."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import SkipValidation

from tgvae.api.arguments import Count, Texts, checked, read_texts
from tgvae.config.corpus import Reading
from tgvae.corpus import raw
from tgvae.corpus.counts import document_counts, typical_first, usage
from tgvae.decoding.choosing import topic_number
from tgvae.errors import UserError
from tgvae.models.base import Model

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

NO_TOPIC = -1  # of a text without a topic word


class WithTopics:
    """Where `texts` may be left out, they are those that `fit` was given. A saved model holds none."""

    def __init__(self, model: Model, texts: list[str] | None = None) -> None:
        self.model = model
        self._texts = texts

    @checked
    def topics(self, words: Count = 10) -> list[list[str]]:
        """Each topic's most probable words."""
        self._beta()
        return self.model.topics(words)

    @checked
    def infer_topics(self, texts: Texts) -> np.ndarray:
        """[texts, topics]: the shares that best explain each text's words. Equal, if it has no topic word."""
        return self._shares(self._listed(texts))[0]

    @checked
    def topic_table(self, words: Count = 10) -> Any:
        """A data frame of each topic's `name`, its `size` in the training text, and its weighted `words`."""
        import pandas as pd

        ranked = -np.sort(-self._beta(), 1)[:, :words]
        weighted = [
            dict(zip(*pair, strict=True)) for pair in zip(self.topics(words), ranked.tolist(), strict=True)
        ]
        columns = {"name": self._names(), "size": self.model.sizes or np.nan, "words": weighted}
        return pd.DataFrame(columns).rename_axis("topic")

    @checked
    def document_topics(self, texts: Texts | None = None) -> Any:
        """A data frame of each text's main `topic`, or -1 if it has no topic word, and its share of each."""
        import pandas as pd

        shares, lengths = self._shares(self._listed(texts))
        frame = pd.DataFrame(np.where(lengths[:, None] > 0, shares, np.nan), columns=self._names())
        frame.insert(0, "topic", np.where(lengths > 0, shares.argmax(1), NO_TOPIC))
        return frame

    @checked
    def typical_documents(self, topic: int | str, n: Count = 3, texts: Texts | None = None) -> list[str]:
        """The texts that are most clearly about a topic, which is given by its number or by a word."""
        number = topic_number(self.model, topic)
        distinct = list(dict.fromkeys(self._listed(texts)))
        shares, lengths = self._shares(distinct)
        ranked = typical_first(shares, lengths)[number]
        return [distinct[row] for row in ranked if lengths[row] and shares[row].argmax() == number][:n]

    @checked
    def topics_by(
        self, groups: SkipValidation[Iterable[Any]], texts: Texts | None = None, period: str | None = None
    ) -> Any:
        """A data frame of the topics' mean shares in each group. `groups` has a class for each text.

        With a `period` of pandas, such as "M" or "Y", it has a date for each, written year first.
        """
        import pandas as pd

        shares = self.document_topics(texts).drop(columns="topic")
        if isinstance(groups, str) or not isinstance(groups, Iterable):
            raise UserError("`groups` must be a list, with a class or a date for each text.")
        keys = pd.Series(list(groups))
        if len(keys) != len(shares):
            raise UserError(f"There are {len(shares):,} texts and {len(keys):,} groups. Give one for each.")
        if period:
            keys = _periods(keys, period)
        return shares.groupby(keys.to_numpy()).mean()

    def plot_topics(self) -> "Figure":
        """Each topic's size, under its words."""
        from tgvae.api import plots

        if not self.model.sizes:
            raise UserError("This model was saved without the sizes of its topics. Train it again.")
        return plots.sizes(self.model.sizes, self.topics(6))

    @checked
    def plot_topics_by(
        self, groups: SkipValidation[Iterable[Any]], texts: Texts | None = None, period: str | None = None
    ) -> Any:
        """`topics_by` as a Matplotlib figure."""
        from tgvae.api import plots

        return plots.shares(self.topics_by(groups, texts, period))

    def _beta(self) -> np.ndarray:
        if (beta := self.model.beta()) is None:
            raise UserError(f"The model `{self.model.architecture.model}` has no topics. Use `tgvae-plus`.")
        return beta.detach().double().cpu().numpy()

    def _names(self) -> list[str]:
        return [f"{number}: {', '.join(top)}" for number, top in enumerate(self.topics(3))]

    def _shares(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """With each text's number of topic words."""
        beta = self._beta()
        counts = document_counts(raw.documents(texts, self.model.lexicon)[0], self.model.lexicon)
        return usage(counts, beta), counts.sum(1)

    def _listed(self, texts: Texts | None) -> list[str]:
        if isinstance(texts, Path):
            return read_texts(texts, Reading(**self.model.lexicon.reading))
        if (found := self._texts if texts is None else list(texts)) is None:
            raise UserError("A saved model holds none of your text. Give it `texts`.")
        return found


def _periods(dates: "pd.Series", period: str) -> "pd.Series":
    """Only the order year, month, day is taken, since 01/02/2024 could be either of two days."""
    import pandas as pd

    try:
        times = pd.to_datetime(dates.astype("string").replace("", None), format="ISO8601", utc=True)
        return times.dt.tz_localize(None).dt.to_period(period)
    except ValueError as error:
        reason = str(error).partition(". ")[0]
        raise UserError(
            f"Cannot group by the period {period!r} ({reason}). Write dates as 2024-02-01."
        ) from error
