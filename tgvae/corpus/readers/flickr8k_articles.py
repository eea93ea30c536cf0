"""The layout `flickr8k-articles`: articles with pictures, made of Flickr8k."""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tgvae.config.corpus import Reading
from tgvae.corpus.readers import flickr8k
from tgvae.corpus.sentences import Document

DISTRACTORS = 3


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    """A constructed task: four captions are the text and the fifth is its summary. Their picture is shown
    among others of the same split. In training, each caption takes its turn as the summary."""
    pools = defaultdict(list)
    draw = random.Random(0)
    for document in flickr8k.read(source, reading):
        pools[document.pool].append(document)
    for pool, documents in pools.items():
        for document in documents:
            captions = document.text.split("\n")
            for turn in range(len(captions) if pool == "train" else 1):
                others = [other for other in draw.sample(documents, DISTRACTORS + 1) if other is not document]
                shown = [each.pictures[0] for each in (document, *others[:DISTRACTORS])]
                draw.shuffle(shown)
                text = " . ".join(captions[turn + 1 :] + captions[:turn])
                yield Document(pool, text, (captions[turn],), pictures=tuple(shown), marked=document.pictures)
