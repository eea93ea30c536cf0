"""`caption-lstm`: an LSTM that reads a picture as its first word, and perhaps its tags with each word."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from tgvae.config.model import Architecture
from tgvae.corpus.counts import document_counts
from tgvae.corpus.prepared import UNKNOWN, Lexicon, Split
from tgvae.models.base import Evidence
from tgvae.models.batches import Batch, Pieces
from tgvae.models.captioners.base import Captioner
from tgvae.models.captioners.tagger import Tagger
from tgvae.models.parts.decoder import Decoder
from tgvae.models.parts.pictures import DeviceGallery, Standardise

PICTURE_GAIN = 0.1  # Adam moves a sum over thousands of features much faster than an embedding


@dataclass
class CaptionBatch(Batch):
    picture: Tensor  # [B, F]


class Captions(Pieces):
    """A document is one picture, and its sentences are the captions."""

    def __init__(
        self, split: Split, lexicon: Lexicon, architecture: Architecture, device: torch.device
    ) -> None:
        super().__init__(split, lexicon, architecture, device)
        self.gallery = DeviceGallery(split, self.document, device)
        self.size = len(lexicon.words)

    def batch(self, rows: Tensor, length: int) -> CaptionBatch:
        batch = super().batch(rows, length)
        known = batch.words.masked_fill(batch.words >= self.size, UNKNOWN)
        return CaptionBatch(known, batch.context, self.gallery[rows][0][:, 0])


class CaptionLSTM(Captioner):
    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        assert architecture.vision
        network = architecture.network
        tags = len(lexicon.topic_words)
        self.decoder = Decoder(network.model_copy(update={"cell": "lstm"}), len(lexicon.words))
        self.standardise = Standardise(lexicon.picture_size)
        self.to_input = nn.Linear(lexicon.picture_size, network.embedding)
        self.tagger = Tagger(lexicon.picture_size, tags) if architecture.vision.tags else None
        self.from_tags = self.make_tag_layer(tags) if self.tagger else None

    def make_tag_layer(self, tags: int) -> nn.Linear:
        return nn.Linear(tags, self.architecture.network.embedding, bias=False)

    def pieces(self, split: Split, as_trained: bool = False) -> Captions:
        return Captions(split, self.lexicon, self.architecture, self.device)

    @torch.no_grad()
    def initialise(self, train: Split, seed: int) -> None:
        super().initialise(train, seed)
        assert train.gallery
        self.standardise.fit(train)
        if self.tagger:
            pictures = torch.as_tensor(train.gallery.features[train.gallery.shown[:, 0]], device=self.device)
            tags = torch.as_tensor((document_counts(train, self.lexicon) > 0).toarray(), device=self.device)
            self.tagger.fit(self.standardise(pictures.float()), tags)

    def tags(self, pictures: Tensor) -> Tensor:
        return self.tagger(self.standardise(pictures)) if self.tagger else pictures[:, :0]

    def recur(self, inputs: Tensor, guide: Tensor, state: Tensor | None) -> tuple[Tensor, Tensor]:
        """Inputs [L, B, E] and what the tags give -> states [L, B, H], and the last state [2, B, H]."""
        return self.decoder.rnn(inputs + guide if self.tagger else inputs, state)

    def loss(self, batch: Batch, kl_weight: Tensor) -> Tensor:
        return self.decoder.output.loss(self._states(batch), batch.context, batch.targets)

    def evidence(self, batch: Batch, samples: int) -> Evidence:
        exact = self.decoder.output.log_prob(self._states(batch), batch.context, batch.targets).sum(0)
        return Evidence.exact(exact)

    def begin(self, pictures: Tensor, tags: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        guide = self._guide(tags)
        return self.recur(self._first_input(pictures), guide, None)[1].transpose(0, 1).flatten(1), [guide]

    def advance(self, words: Tensor, state: Tensor, sources: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        guide = sources[0].repeat_interleave(len(words) // len(sources[0]), 0)
        states, state = self.recur(self.decoder.embed(words)[None], guide, torch.stack(state.chunk(2, 1)))
        return self.decoder.output(states, guide)[0], state.transpose(0, 1).flatten(1)

    def _guide(self, tags: Tensor) -> Tensor:
        return self.from_tags(tags) if self.from_tags else tags

    def _first_input(self, pictures: Tensor) -> Tensor:
        return self.to_input(self.decoder.dropout(self.standardise(pictures)))[None] * PICTURE_GAIN

    def _states(self, batch: Batch) -> Tensor:
        assert isinstance(batch, CaptionBatch)
        inputs = torch.cat([self._first_input(batch.picture).float(), self.decoder.embed(batch.inputs)])
        return self.decoder.dropout(self.recur(inputs, self._guide(self.tags(batch.picture)), None)[0][1:])


MODEL = CaptionLSTM
