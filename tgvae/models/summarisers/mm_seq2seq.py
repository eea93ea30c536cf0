"""`mm-seq2seq`: `seq2seq` that also attends to pictures, and picks one (after Zhu et al. 2018)."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import END, Lexicon, Split
from tgvae.models.batches import Batch
from tgvae.models.parts.pictures import DeviceGallery, Standardise
from tgvae.models.summarisers.attention import Memory
from tgvae.models.summarisers.pairs import PairBatch, Pairs
from tgvae.models.summarisers.seq2seq import Seq2Seq

RULED_OUT = -1e4  # the score of padding
SHARPNESS = 10.0  # the gain on a cosine


@dataclass
class IllustratedBatch(PairBatch):
    pictures: Tensor  # [B, P, F]
    present: Tensor  # [B, P]


class IllustratedPairs(Pairs):
    def __init__(
        self, split: Split, lexicon: Lexicon, architecture: Architecture, device: torch.device
    ) -> None:
        super().__init__(split, lexicon, architecture, device)
        self.gallery = DeviceGallery(split, self.document, device)

    def batch(self, rows: Tensor, length: int) -> IllustratedBatch:
        pictures, present = self.gallery[rows]
        return IllustratedBatch(**vars(super().batch(rows, length)), pictures=pictures, present=present)


class MultimodalSeq2Seq(Seq2Seq):
    """Its code is the pictures, [B, P, 1 + 2H]: each one's fit with the text, and its vector.

    Its state is the GRU's, followed by the visual coverage [B, P]: the attention that each has gathered.
    """

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        embedding = architecture.network.embedding
        hidden = architecture.network.hidden
        self.hidden = hidden
        self.standardise = Standardise(lexicon.picture_size)
        self.to_picture = nn.Linear(lexicon.picture_size, 2 * hidden)
        self.to_match = nn.Linear(embedding, 2 * hidden)
        self.to_look = nn.Linear(hidden, 2 * hidden + 1)  # a query, and the weight of coverage
        self.to_modality = nn.Linear(hidden, 2 * 2 * hidden)  # a query for each of the two contexts
        for layer in (self.to_look, self.to_modality):
            nn.init.zeros_(layer.weight)

    def pieces(self, split: Split, as_trained: bool = False) -> Pairs:
        return IllustratedPairs(split, self.lexicon, self.architecture, self.device)

    def initialise(self, train: Split, seed: int) -> None:
        super().initialise(train, seed)
        self.standardise.fit(train)

    def infer(
        self, batch: Batch, summary: Tensor, kl_weight: Tensor | float
    ) -> tuple[Tensor, Tensor, Tensor | float]:
        """Training articles say nothing of which picture matters, and the summary's likelihood says little.

        So a second loss asks that a text fit some picture of its own better than those of other articles.
        """
        assert isinstance(batch, IllustratedBatch)
        pictures = F.normalize(
            self.to_picture(self.decoder.dropout(self.standardise(batch.pictures))).float(), dim=2
        )
        words = (self.decoder.embed(self._known(batch.source)) * (batch.source != END)[..., None]).sum(1)
        words = words / batch.source_lengths[:, None]  # not by the batch's width, which others decide
        fits = (
            SHARPNESS
            * torch.einsum("ah,bph->abp", F.normalize(self.to_match(words), dim=1), pictures).float()
        )
        fits = fits.masked_fill(~batch.present, RULED_OUT)  # [texts, articles, P]
        matching = -(fits.logsumexp(2).log_softmax(1).diagonal() * batch.present.any(1)).sum()
        own = fits.diagonal().T[..., None]
        return (
            torch.cat([own, pictures * batch.present[..., None]], 2),
            summary.new_zeros(len(summary)),
            matching,
        )

    def best_code(self, batch: Batch, summary: Tensor) -> Tensor:
        return self.infer(batch, summary, 1)[0]

    def choose_pictures(self, batch: PairBatch, summaries: list[list[int]]) -> list[int]:
        """For each summary, the place of the picture with the most coverage after its last word."""
        memory = self._encode(batch)
        z = self.best_code(batch, memory.summary)
        ends = torch.tensor(list(map(len, summaries)), device=self.device)
        words = nn.utils.rnn.pad_sequence([torch.tensor([END, *summary]) for summary in summaries]).to(
            self.device
        )
        state = self._first_state(memory, z)
        coverages = []
        for embedded in self.decoder.embed(self._known(words)):
            state = self._step(embedded, memory, z, state)[2]
            coverages.append(state[:, self.hidden :])
        return torch.stack(coverages)[ends, torch.arange(len(ends))].argmax(1).tolist()

    def _first_state(self, memory: Memory, z: Tensor) -> Tensor:
        return F.pad(super()._first_state(memory, z[:, 0, :0]), (0, z.shape[1]))

    def _step(
        self, embedded: Tensor, memory: Memory, z: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        fit = z[..., 0]
        pictures = z[..., 1:]
        coverage = state[:, self.hidden :]
        state = state[:, : self.hidden].contiguous()
        text, weights = self.attention(memory, state)
        look = self.to_look(state).float()
        looks = (fit + (pictures * look[:, None, :-1]).sum(2) + look[:, -1:] * coverage.log1p()).softmax(1)
        contexts = torch.stack([text.float(), (looks[..., None] * pictures).sum(1) * self.hidden**0.5 / 2], 1)
        # The second attention. Its two scores are normalised together.
        shares = (contexts * self.to_modality(state).view_as(contexts)).mean(2, keepdim=True).softmax(1)
        features, state = self._write(embedded, (shares * contexts).sum(1), z[:, 0, :0], state)
        return features, weights, torch.cat([state, coverage + looks], 1)


MODEL = MultimodalSeq2Seq
