"""`topic-rnn`: Dieng et al. (2017). A gate predicts stop words, and topics bias the logits of all others."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon, Split
from tgvae.kernels.products import linear
from tgvae.models.batches import Batch, bag_of_words
from tgvae.models.lm import LanguageModel
from tgvae.models.parts.decoder import Decoder
from tgvae.models.parts.gaussian_encoder import GaussianEncoder
from tgvae.models.parts.softmax import Softmax
from tgvae.models.parts.varimax import varimax

RULED_OUT = -30.0  # added to the logit of a word of the other class
SHARPNESS = 1.5  # the standard deviation, in nats, of a topic's log ratio to the unigram


class GatedSoftmax(Softmax):
    """p(w) = sum over l of p(l | h) p(w | l, h, theta), where l says whether w is a topic word."""

    classes: Tensor  # [V, 2], one-hot: stop word or topic word

    def __init__(self, hidden: int, lexicon: Lexicon, topics: int) -> None:
        super().__init__(hidden, len(lexicon.words))
        self.gate = nn.Linear(hidden, 2)
        self.topic_bias = nn.Parameter(torch.randn(len(lexicon.words), topics) * 0.01)
        is_topic_word = torch.as_tensor(lexicon.topic_index() < len(lexicon.topic_words))
        self.register_buffer("classes", F.one_hot(is_topic_word.long(), 2).float(), persistent=False)

    def tables(self) -> list[Tensor]:
        return [self.weight, self.topic_bias, RULED_OUT * (1 - self.classes)]

    def given(self, classes: Tensor, states: Tensor, theta: Tensor) -> Tensor:
        """The features for p(w | l, h, theta), with l one-hot [L, B, 2]."""
        return torch.cat([states, classes[..., 1:] * theta, classes], 2)

    def logits(self, states: Tensor, code: Tensor, weights: Tensor | None = None) -> Tensor:
        log_gate = self.gate(states).log_softmax(2, torch.float32)
        weights = self.weights() if weights is None else weights
        stop, topic = (
            linear(self.given(one_hot.expand_as(log_gate), states, code), weights, self.bias)
            for one_hot in torch.eye(2, device=states.device)
        )
        stop = stop.log_softmax(2, torch.float32)
        topic = topic.log_softmax(2, torch.float32)
        return torch.where(self.classes[:, 0] > 0, stop + log_gate[..., :1], topic + log_gate[..., 1:])

    def log_prob(self, states: Tensor, code: Tensor, targets: Tensor) -> Tensor:
        classes = self.classes[targets]
        words = self.score(self.given(classes, states, code), targets)
        return words + (classes * self.gate(states).log_softmax(2, torch.float32)).sum(2)

    def loss(self, states: Tensor, code: Tensor, targets: Tensor) -> Tensor:
        classes = self.classes[targets]
        words = self.predict(self.given(classes, states, code), targets).loss
        return words - (classes * self.gate(states).log_softmax(2, torch.float32)).sum()


class TopicRNN(LanguageModel):
    topic_words: Tensor  # [D]
    fitted: Tensor  # [T, D]: the topics, once training has ended

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        assert architecture.topic_model
        words = len(lexicon.topic_words)
        self.encoder = GaussianEncoder(words, architecture.topic_model.hidden, architecture.topics)
        self.register_buffer("topic_words", torch.tensor(lexicon.topic_words), persistent=False)
        self.register_buffer("fitted", torch.full((architecture.topics, words), 1 / words))

    def make_decoder(self) -> Decoder:
        output = GatedSoftmax(self.architecture.network.hidden, self.lexicon, self.architecture.topics)
        return Decoder(self.architecture.network, len(self.lexicon.words), output=output)

    def beta(self) -> Tensor:
        return self.fitted

    def infer(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        return self.encoder(bag_of_words(batch.context, len(self.topic_words)))

    def code(self, batch: Batch) -> Tensor:
        """The mean of q(theta): a point estimate from earlier sentences, so the likelihood is exact."""
        return self.infer(batch)[0]

    def loss(self, batch: Batch, kl_weight: Tensor) -> Tensor:
        """Theta also explains the words that it was inferred from, as it does in Dieng et al."""
        mean, deviation, kl = self.infer(batch)
        theta = mean + deviation * torch.randn_like(mean)
        log_unigram, bias = self._of_topic_words()
        log_probs = linear(theta, bias, log_unigram).log_softmax(1, torch.float32)  # [B, D]
        context = F.pad(log_probs, (0, 1)).gather(1, batch.context).sum()  # padding costs nothing
        return self.decoder.loss(batch, theta) + kl - context

    @torch.no_grad()
    def finish(self, valid: Split) -> None:
        """Any rotation of theta predicts the same words, so its axes mean nothing until they are chosen."""
        log_unigram, bias = self._of_topic_words()
        unigram = log_unigram.exp()[:, None]
        centred = bias - (unigram * bias).sum(0)
        rotation = varimax(centred * unigram**0.25)  # a rare word's bias is mostly noise, and counts less
        self.encoder.rotate_mean(rotation)
        table = self.get_parameter("decoder.output.topic_bias")
        table.copy_(table @ rotation)
        axes = centred @ rotation
        self.fitted.copy_((log_unigram + SHARPNESS * (axes / axes.std(0)).T).softmax(1))

    def _of_topic_words(self) -> tuple[Tensor, Tensor]:
        """Their log probabilities [D] by the output layer's bias alone, and the topics' biases [D, T]."""
        log_unigram = self.decoder.output.bias.detach()[self.topic_words].log_softmax(0)
        table = self.get_parameter("decoder.output.topic_bias")
        return log_unigram, F.embedding(self.topic_words, table, sparse=self.decoder.embedding.sparse)

    def draw_code(self, count: int, topics: Tensor | None = None) -> Tensor:
        """Under a topic, theta points along that topic and is as long as a typical draw from N(0, I)."""
        size = self.architecture.topics
        return (
            torch.randn(count, size, device=self.device)
            if topics is None
            else F.normalize(topics) * size**0.5
        )


MODEL = TopicRNN
