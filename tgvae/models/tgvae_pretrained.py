"""`tgvae-pretrained`: our topics in front of a frozen language model.

Its prior is a mixture with one component for each topic, and a component is a prefix of embeddings (Lester et
al. 2021). Before training, a prefix spells `Tags: WORD, WORD, ... Excerpt:`. H is the embeddings' width.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae import hub
from tgvae.config.model import Architecture
from tgvae.corpus.counts import document_counts, usage
from tgvae.corpus.prepared import END, Lexicon, Split
from tgvae.device import fast_dtype
from tgvae.models.base import Evidence
from tgvae.models.batches import Batch
from tgvae.models.parts.affinity import affinity
from tgvae.models.parts.passages import PADDING, Passage, PassageBatch, Passages, left_padded
from tgvae.models.topics import Topics

OPENING = "Tags:"
SLOTS = 12  # subwords of a topic
PASSAGE = 32  # subwords
DOCUMENTS = 4000  # at most, since training is short


class TGVAEPretrained(Topics):
    """Its weights are only what is added to the prefix. The language model is no part of it."""

    writes = "sentences"
    command = "generate"
    guidance = 0.7  # classifier-free: see `decoding/writing.py`
    cue = "\nExcerpt:"  # between what is read and what is written

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        assert architecture.pretrained
        self.source = architecture.pretrained.name, architecture.pretrained.revision
        self.freedom = 1.0 if architecture.pretrained.tuned else 0.0
        self.subwords = hub.tokeniser(*self.source)
        width = hub.width(*self.source)
        self.opening_ids = [self.subwords.eos_token_id, *self.ids(OPENING)]
        self.opening = nn.Parameter(torch.zeros(len(self.opening_ids), width))
        self.slots = nn.Parameter(torch.zeros(architecture.topics, SLOTS, width))
        self.closing = nn.Parameter(torch.zeros(len(self.ids(self.cue)), width))

    @property
    def lm(self) -> Any:
        return hub.language_model(*self.source, self.device, fast_dtype(self.device))

    def ids(self, text: str) -> list[int]:
        return self.subwords.encode(text, add_special_tokens=False, split_special_tokens=True)

    def embed(self, ids: Tensor) -> Tensor:
        return self.lm.get_input_embeddings()(ids)

    def prefix(self, weights: Tensor, sources: Tensor) -> tuple[Tensor, Tensor]:
        """Topics' weights [B, T] and sources [B, S] -> embeddings [B, P, H], and where they are no padding.

        In a mixture each topic gives as many of its first slots as its weight earns. Weights of 0 leave the
        slots out.
        """
        spelt = [
            (self.ids("".join(f" {word}," for word in top)) * SLOTS)[:SLOTS] for top in self.topics(SLOTS)
        ]
        parts = ((self.opening_ids, self.opening), (spelt, self.slots), (self.ids(self.cue), self.closing))
        opening, slots, closing = (self._moved(ids, offsets) for ids, offsets in parts)
        places = torch.arange(SLOTS, device=self.device).expand(len(weights), -1)
        topics = torch.searchsorted(weights.cumsum(1), (places + 0.5) / SLOTS).clamp(max=len(slots) - 1)
        own = slots[topics, places - torch.searchsorted(topics, topics)]
        opening, closing = (each.expand(len(weights), -1, -1) for each in (opening, closing))
        embedded = torch.cat([opening, own, self.embed(sources.clamp(min=0)), closing], 1)
        is_read = torch.cat([weights.any(1, keepdim=True).expand(-1, SLOTS), sources != PADDING], 1)
        return embedded, F.pad(is_read, (opening.shape[1], closing.shape[1]), value=True)

    def _moved(self, ids: Any, offsets: Tensor) -> Tensor:
        """Offsets count in units of the embeddings' own size, so that one learning rate suits any model."""
        embedded = self.embed(torch.tensor(ids, device=self.device))
        return embedded + (self.freedom * embedded.float().std() * offsets).to(embedded.dtype)

    def last(self, count: int) -> Tensor:
        """The last positions. Given only their number, PyTorch copies the output layer for each text."""
        return torch.arange(-count, 0, device=self.device)

    def log_probs(self, batch: Batch) -> Tensor:
        """[B]: of each passage's target."""
        assert isinstance(batch, PassageBatch)
        targets = batch.words.T
        prefix, mask = self.prefix(F.one_hot(batch.topics, len(self.slots)).float(), batch.context)
        mask = F.pad(mask, (0, targets.shape[1] - 1), value=True)
        logits = self.lm(
            inputs_embeds=torch.cat([prefix, self.embed(targets[:, :-1])], 1),
            attention_mask=mask,
            position_ids=mask.cumsum(1) - 1,
            logits_to_keep=self.last(targets.shape[1]),
            use_cache=False,
        ).logits
        return (
            -F.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="none")
            .view_as(targets)
            .sum(1)
        )

    def loss(self, batch: Batch, kl_weight: Tensor) -> Tensor:
        return -self.log_probs(batch).sum()

    def evidence(self, batch: Batch, samples: int) -> Evidence:
        return Evidence.exact(self.log_probs(batch))

    def pieces(self, split: Split, as_trained: bool = False) -> Passages:
        return Passages(list(self.passages(split.head(DOCUMENTS))), self.device)

    def shares(self, split: Split) -> np.ndarray:
        """[documents, T]"""
        return usage(document_counts(split, self.lexicon), self.fitted.double().cpu().numpy())

    def passages(self, split: Split) -> Iterator[Passage]:
        """Each starts at the sentence of a document that says most about its main topic, and runs on.

        Only the clearer half of a topic's passages is kept, so that its prefix does not learn small talk.
        """
        assert split.raw
        sentences = Split(split.tokens, np.flatnonzero(split.tokens == END) + 1)
        evidence = document_counts(sentences, self.lexicon) @ affinity(self.fitted).cpu().numpy()  # [N, T]
        firsts = sentences.bounds.searchsorted(split.bounds)
        topics = self.shares(split).argmax(1)
        own = [evidence[firsts[d] : firsts[d + 1], topic] for d, topic in enumerate(topics)]
        clarity = np.array([each.max() for each in own])
        for document, topic in enumerate(topics.tolist()):
            if clarity[document] >= np.median(clarity[topics == topic]):
                text = " ".join(["", *split.raw[document][own[document].argmax() :][:4]])
                ids = self.ids(text[: 20 * PASSAGE] + "\n")
                # In few lengths, since a batch holds only one.
                yield Passage(document, topic, [], ids[: min(PASSAGE, len(ids) // 8 * 8 or len(ids))])

    def no_sources(self, count: int) -> Tensor:
        return left_padded([[]] * count, self.device)


MODEL = TGVAEPretrained
