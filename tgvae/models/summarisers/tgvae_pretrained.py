"""`tgvae-pretrained` for summaries: the source stands between the topic's prefix and a cue."""

from collections.abc import Iterator

from tgvae.corpus.prepared import Split
from tgvae.models.parts.passages import Passage
from tgvae.models.tgvae_pretrained import TGVAEPretrained

LONGEST = 64  # subwords of a summary


class PretrainedSummariser(TGVAEPretrained):
    writes = "summaries"
    command = "summarize"
    cue = "\n\nHeadline:"

    def source_ids(self, text: str) -> list[int]:
        assert self.architecture.summary
        return self.ids(f"\n\n{text}")[: self.architecture.summary.source_length]

    def main_topics(self, split: Split) -> list[int]:
        """Of each pair's source alone."""
        return self.shares(Split.of([source for source, *_ in split.pairs()])).argmax(1).tolist()

    def passages(self, split: Split) -> Iterator[Passage]:
        assert split.raw
        for document, (topic, texts) in enumerate(zip(self.main_topics(split), split.raw, strict=True)):
            yield Passage(document, topic, self.source_ids(texts[0]), self.ids(f" {texts[1]}\n")[:LONGEST])


MODEL = PretrainedSummariser
