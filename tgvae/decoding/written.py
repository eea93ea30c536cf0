"""All that a pretrained cell is judged by, in the form in which the other cells leave it."""

from typing import Any

import torch

from tgvae.config.decoding import Decoding
from tgvae.config.sampling import Drawing, Sampling
from tgvae.corpus.prepared import SPECIAL_WORDS, UNKNOWN, Corpus
from tgvae.corpus.raw import splitter_of
from tgvae.decoding.choosing import topic_weights
from tgvae.decoding.generate import EXAMPLES, topic_sets
from tgvae.decoding.writing import summarise, write
from tgvae.device import seeded
from tgvae.models.summarisers.tgvae_pretrained import PretrainedSummariser
from tgvae.models.tgvae_pretrained import TGVAEPretrained

AS_USERS_DRAW = Drawing(temperature=0.8)


def written_samples(model: TGVAEPretrained, settings: Sampling) -> dict[str, Any]:
    """`written` has the sentences under each topic as they are. The rest are in the corpus's own tokens."""
    split = splitter_of(model.lexicon)
    known = set(model.lexicon.words[UNKNOWN:])

    def tokens(texts: list[str]) -> list[str]:
        words = (" ".join(split(text)).split() for text in texts)
        return [" ".join(w if w in known else SPECIAL_WORDS[UNKNOWN] for w in each) for each in words]

    def under_each(sets: list[list[int]]) -> list[list[str]]:
        count = settings.per_topic
        weights = torch.stack([topic_weights(model, topics) for topics in sets]).repeat_interleave(count, 0)
        texts = write(model, len(weights), weights, AS_USERS_DRAW)
        return [texts[start : start + count] for start in range(0, len(texts), count)]

    singles, pairs = topic_sets(model)
    with seeded(settings.seed):
        by_topic, by_pair = map(under_each, (singles, pairs))
        prior = write(model, settings.sentences, None, AS_USERS_DRAW)
    assert model.architecture.plus
    return {
        "topics": model.topics(),
        "examples": [
            {"topics": topics, "temperature": AS_USERS_DRAW.temperature, "sentences": texts[:EXAMPLES]}
            for topics, texts in zip(singles + pairs, by_topic + by_pair, strict=True)
        ],
        "guidance": 0,
        "by_guidance": {0: list(map(tokens, by_topic))},
        "by_pair": list(map(tokens, by_pair)),
        "coherence": model.architecture.plus.coherence,
        "prior": tokens(prior),
        "by_temperature": {},
        "components": {},
        "beta": [[float(f"{p:.3g}") for p in row] for row in model.beta().tolist()],
        "written": [text for texts in by_topic for text in texts],
    }


def written_summaries(model: PretrainedSummariser, corpus: Corpus, settings: Decoding) -> dict[str, Any]:
    """In the corpus's own tokens, as the references are."""
    split = splitter_of(model.lexicon)
    summaries = {}
    for name, part in corpus.held_out(settings.valid_documents).items():
        assert part.raw
        texts = summarise(
            model, [source for source, *_ in part.raw], model.main_topics(part), settings.max_words
        )
        summaries[name] = [" ".join(split(text)) for text in texts]
    return {"summaries": summaries, "chosen": {}, "topics": model.topics(), "components": {}}
