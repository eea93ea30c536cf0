"""All that a pretrained cell is judged by, in the form in which the other cells leave it."""

from functools import partial
from typing import Any

from tgvae.config.decoding import Decoding
from tgvae.config.sampling import Drawing, Sampling
from tgvae.corpus.prepared import Corpus
from tgvae.corpus.raw import splitter_of
from tgvae.decoding.generate import EXAMPLES, rounded_beta, topic_sets, under_each
from tgvae.decoding.writing import summarise, write
from tgvae.device import seeded
from tgvae.models.summarisers.tgvae_pretrained import PretrainedSummariser
from tgvae.models.tgvae_pretrained import TGVAEPretrained

TEMPERATURE = 0.8  # as a user draws


def written_samples(model: TGVAEPretrained, settings: Sampling) -> dict[str, Any]:
    """`written` has the sentences under each topic as they are. The rest are in the corpus's own tokens."""
    split = splitter_of(model.lexicon)
    drawing = Drawing(temperature=TEMPERATURE, guidance=model.guidance)
    draw = partial(write, model, drawing=drawing)

    def tokens(texts: list[str]) -> list[str]:
        words = (" ".join(split(text)).split() for text in texts)
        return list(map(" ".join, model.lexicon.with_unknown(words)))

    singles, pairs = topic_sets(model)
    with seeded(settings.seed):
        by_topic = under_each(model, singles, settings.per_topic, draw)
        by_pair = under_each(model, pairs, settings.per_topic, draw)
        prior = draw(settings.sentences, None)
    assert model.architecture.plus
    return {
        "topics": model.topics(),
        "examples": [
            {"topics": topics, "temperature": drawing.temperature, "sentences": texts[:EXAMPLES]}
            for topics, texts in zip(singles + pairs, by_topic + by_pair, strict=True)
        ],
        "guidance": model.guidance,
        "by_guidance": {model.guidance: list(map(tokens, by_topic))},
        "by_pair": list(map(tokens, by_pair)),
        "coherence": model.architecture.plus.coherence,
        "prior": tokens(prior),
        "by_temperature": {},
        "components": {},
        "beta": rounded_beta(model),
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
