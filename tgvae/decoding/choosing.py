"""The ways to ask for topics: by number, by word or by weight."""

import difflib
import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real

import torch
from torch import Tensor

from tgvae.errors import UserError
from tgvae.models.base import Model

Topic = int | str
Topics = Topic | Iterable[Topic] | Mapping[Topic, float] | Iterable[float]


def topic_weights(model: Model, topics: Topics) -> Tensor:
    """[T], summing to one. A topic that is named twice counts twice."""
    count = model.architecture.topics
    if not count:
        raise UserError(f"The model `{model.architecture.model}` has no topics. Generate without any.")
    weights = [0.0] * count
    for topic, weight in _shares(topics, count):
        if not isinstance(weight, Real):
            raise UserError(f"The weight of a topic must be a number, and not {weight!r}.")
        weights[topic_number(model, topic)] += float(weight)
    if min(weights) < 0 or not 0 < sum(weights) < math.inf:
        raise UserError("The weights of topics must be finite and not negative, and one must be above zero.")
    return torch.tensor([weight / sum(weights) for weight in weights], device=model.device)


def _shares(topics: Topics, count: int) -> list[tuple[object, object]]:
    if hasattr(topics, "tolist"):  # of NumPy, pandas or PyTorch
        topics = topics.tolist()
    if isinstance(topics, Mapping):
        return list(topics.items())
    listed: list = [topics] if isinstance(topics, str) or not isinstance(topics, Iterable) else list(topics)
    if all(isinstance(topic, str | Integral) and not isinstance(topic, bool) for topic in listed):
        is_numbers = not any(isinstance(topic, str) for topic in listed)
        if is_numbers and len(listed) == count and sorted(listed) != list(range(count)):
            raise UserError(
                f"{listed} could be topics' numbers, or a weight for each of the {count} topics. "
                "Write weights as floats, or give a dict from topics to weights."
            )
        return [(topic, 1) for topic in listed]
    if len(listed) != count:
        raise UserError(f"Give a weight for each of the {count} topics, or a dict from topics to weights.")
    return list(enumerate(listed))


def topic_number(model: Model, topic: object) -> int:
    """A word stands for the topic in which it is most probable."""
    count = model.architecture.topics
    beta = model.beta()
    if isinstance(topic, str) and beta is not None:
        words = [model.lexicon.words[index] for index in model.lexicon.topic_words]
        if (word := topic.strip().lower()) not in words:
            close = difflib.get_close_matches(word, words)
            hint = (
                f"Did you mean {' or '.join(close)}?" if close else "`tgvae topics` lists words that they do."
            )
            raise UserError(f"The topics do not know the word `{topic}`. {hint}")
        return int(beta[:, words.index(word)].argmax())
    if not isinstance(topic, Integral) or not 0 <= int(topic) < count:
        raise UserError(f"There is no topic {topic}: this model has the topics 0 to {count - 1}.")
    return int(topic)
