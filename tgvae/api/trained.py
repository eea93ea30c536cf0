"""A trained model, on raw text and pictures."""

import logging
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field, NonNegativeInt, SkipValidation

from tgvae.api.arguments import Beam, Codes, Count, Place, Prompt, Seed, Texts, checked
from tgvae.api.topics import WithTopics
from tgvae.config.corpus import Reading
from tgvae.config.decoding import Search
from tgvae.config.sampling import Drawing, Guidance, Temperature, TopP
from tgvae.corpus import raw
from tgvae.corpus.gallery import Gallery
from tgvae.corpus.prepared import END
from tgvae.decoding.caption import describe
from tgvae.decoding.choosing import Topics, topic_weights
from tgvae.decoding.readable import is_whole, paragraph, readable
from tgvae.decoding.sampler import decode, paragraphs
from tgvae.decoding.summarise import summarise_tokens
from tgvae.decoding.writing import summarise, write
from tgvae.device import seeded
from tgvae.errors import UserError
from tgvae.files import staging
from tgvae.metrics.spelling import Spelling
from tgvae.models import store
from tgvae.models.base import TextModel
from tgvae.models.captioners.base import Captioner
from tgvae.models.catalogue import entry_of
from tgvae.models.likelihood import measure
from tgvae.models.summarisers.base import Summariser
from tgvae.models.summarisers.tgvae_pretrained import PretrainedSummariser
from tgvae.models.tgvae_pretrained import TGVAEPretrained

CAPTION_SEARCH = Search(max_words=20, length_penalty=0.7, no_repeats=False)  # as in the study `visual`
ENCODED_AT_ONCE = 256

log = logging.getLogger(__name__)


class Perplexity(float):
    """With each unknown word spelt out."""

    unknown_share: float  # of the tokens
    as_in_tables: float  # where an unknown word costs only what <unk> does


class Trained(WithTopics):
    """A trained model. Where a method takes `texts`, each is a document. A Path is read as a corpus is."""

    def __repr__(self) -> str:
        shape = self.model.architecture
        return f"<{shape.model}: {shape.topics} topics, {len(self.model.lexicon.words):,} words>"

    @checked
    def generate(
        self,
        n: NonNegativeInt = 5,
        topic: SkipValidation[Topics | None] = None,
        temperature: Temperature = 0.8,
        top_p: TopP = 1,
        seed: Seed | None = None,
        guidance: Guidance | None = None,
        prompt: Prompt = "",
        sentences: Annotated[int, Field(ge=1, le=10)] = 1,
    ) -> list[str]:
        """`topic` is a number, a word, a list of them to mix, a dict of them with weights, or all weights.

        Each text starts with `prompt`. A model that reads whole documents can write several `sentences`.
        """
        model = self.model
        if not isinstance(model, TGVAEPretrained) or isinstance(model, PretrainedSummariser):
            model = TextModel.required(model)
            if sentences > model.sentences_in_a_row:
                raise UserError("This model writes one sentence at a time. Paragraphs take a transformer.")
        guidance = model.guidance if guidance is None else guidance
        drawing = Drawing(temperature=temperature, top_p=top_p, guidance=guidance, unknown_words=False)
        weights = None if topic is None else topic_weights(model, topic)
        with seeded(secrets.randbits(63) if seed is None else seed):
            if isinstance(model, TGVAEPretrained):
                return write(model, n, weights, drawing, prompt, sentences)
            begun = _prompt_ids(model, prompt)
            texts = paragraphs(model, n, sentences, weights, drawing, begun)
        is_open = bool(begun) and begun[-1] != END
        return [paragraph(prompt, [each.split() for each in text], is_open) for text in texts]

    @checked
    @torch.no_grad()
    def encode(self, texts: Texts) -> np.ndarray:
        """[texts, code]: the posterior's mean. That of a longer text is the mean over its sentences."""
        model = self._autoencoder()
        split = raw.documents(self._listed(texts), model.lexicon)[0]
        if not len(split) or not np.diff(split.bounds).all():
            raise UserError("Every text to encode needs a word.")
        pieces = model.pieces(split)
        rows, batches = zip(*pieces.in_order(ENCODED_AT_ONCE), strict=True)
        codes = torch.cat([model.encode(batch) for batch in batches]).cpu().numpy()
        documents = pieces.document[np.concatenate(rows)]
        sums = np.zeros((len(split), codes.shape[1]))
        np.add.at(sums, documents, codes)
        return sums / np.bincount(documents)[:, None]

    @checked
    def decode(self, codes: Codes, temperature: Temperature = 0.01, seed: Seed = 0) -> list[str]:
        """A sentence for each code. At the lowest temperature, each word is the likeliest."""
        model = self._autoencoder()
        with seeded(seed):
            if len(codes[0]) != (size := model.draw_code(1).shape[1]):
                raise UserError(f"A code of this model has {size} numbers, and these have {len(codes[0])}.")
            drawing = Drawing(temperature=temperature, unknown_words=False)
            sentences = decode(model, torch.tensor(codes, dtype=torch.float32, device=model.device), drawing)
        return [readable(sentence.split()) for sentence in sentences]

    @checked
    def interpolate(self, first: str, last: str, steps: Annotated[int, Field(ge=2)] = 5) -> list[str]:
        """The sentences at even steps on the line between two texts' codes."""
        codes = self.encode([first, last])
        return self.decode(np.linspace(codes[0], codes[1], steps))

    @checked
    def perplexity(self, texts: Texts, samples: Count = 20) -> Perplexity:
        """Of all the texts together. A word that the model lacks costs <unk> and then its spelling."""
        if self.model.architecture.pretrained:
            raise UserError("A pretrained model has other tokens than ours, and so no perplexity to compare.")
        model = TextModel.required(self.model)
        split, unknown = raw.documents(self._listed(texts), model.lexicon)
        if len(split.tokens) == 1:
            raise UserError("Perplexity needs some text.")
        totals = measure(model, model.pieces(split), samples, seed=0)
        spelling = Spelling(model.lexicon.words).log_prob(unknown)
        found = Perplexity(totals.perplexity(np.append(totals.log_likelihood, spelling)))
        found.as_in_tables = totals.perplexity(totals.log_likelihood)
        found.unknown_share = len(unknown) / np.count_nonzero(split.tokens != END).item()
        if unknown:
            log.warning(f"The model lacks {found.unknown_share:.1%} of the tokens, and spells those out.")
        return found

    @checked
    def summarize(self, texts: Texts, beam: Beam = 5) -> list[str]:
        """One summary for each text, from its opening. An empty text gets an empty one."""
        texts = self._listed(texts)
        return [summary for summary, _ in self.illustrate(texts, [[]] * len(texts), beam)]

    @checked
    def illustrate(
        self, texts: Texts, pictures: Sequence[Sequence[Place]], beam: Beam = 5
    ) -> list[tuple[str, str | None]]:
        """For each text and its pictures: a summary, and the picture that goes with it best."""
        texts = self._listed(texts)
        lexicon = self.model.lexicon
        if isinstance(self.model, PretrainedSummariser) and not any(pictures):
            topics = self.infer_topics(raw.openings(texts, lexicon)).argmax(1).tolist()
            written = summarise(self.model, raw.openings(texts, lexicon, True), topics, Search().max_words)
            return [(summary, None) for summary in written]
        model = Summariser.required(self.model)
        sources = [opening.split() for opening in raw.openings(texts, lexicon)]
        shown = [list(map(str, each)) for each in pictures]
        sees = entry_of(model.architecture.model).needs_pictures
        gallery = None
        if len(shown) != len(sources) or (any(shown) and not sees):
            raise UserError("Pictures need an `mm-seq2seq` model, and a list of them for each text.")
        if sees and shown:
            gallery = Gallery.of(shown, [()] * len(shown))
            gallery = replace(gallery, features=self._features(gallery.names))
        found, chosen = summarise_tokens(model, sources, Search(beam=beam), gallery)
        best = [each[chosen[place]] if each else None for place, each in enumerate(shown)]
        return list(zip(map(readable, found), best, strict=True))

    @checked
    def caption(
        self,
        path: Place,
        tags: Mapping[str, float] | None = None,
        swap: Sequence[tuple[str, str]] = (),
        beam: Beam = 5,
    ) -> dict[str, Any]:
        """A picture's or clip's likeliest `tags` and its `caption`; with edits, also both as `edited`.

        `tags` sets probabilities, where 0 drops a tag, and `swap` exchanges those of two tags.
        """
        model = Captioner.required(self.model)
        search = CAPTION_SEARCH.model_copy(update={"beam": beam})
        picture = torch.as_tensor(self._features([str(path)])[0], device=model.device).float()
        found = describe(model, picture, search, {})
        edited = describe(model, picture, search, tags or {}, swap) if tags or swap else None
        for each in filter(None, (found, edited)):
            each["caption"] = readable(each["caption"].split())
        return found | ({"edited": edited} if edited else {})

    def _features(self, names: list[str]) -> np.ndarray:
        """One row for each name, and a last one of zeros."""
        found = np.zeros((len(names) + 1, self.model.lexicon.picture_size), np.float16)
        if names:
            from tgvae.visual.features import features_of

            found[:-1] = features_of(list(map(Path, names)), Reading(**self.model.lexicon.reading).pictures)
        return found

    @checked
    def save(self, folder: Place) -> None:
        """For `tgvae.load` and the commands. A model that is there already is replaced."""
        try:
            with staging(Path(folder)) as draft:
                description, _ = (draft(Path(folder, name)) for name in (store.DESCRIPTION, store.WEIGHTS))
                store.save(self.model, description.parent)
        except OSError as error:
            raise UserError(f"Cannot save a model's folder as {folder}: {error.strerror}.") from error

    def _autoencoder(self) -> TextModel:
        if not (self.model.architecture.latent or self.model.architecture.transformer):
            raise UserError(
                f"The model `{self.model.architecture.model}` has no latent code. Use `tgvae-plus`."
            )
        return TextModel.required(self.model)


def _prompt_ids(model: TextModel, prompt: str) -> list[int]:
    """Only a model that reads whole documents sees where the prompt's sentences end."""
    ids = raw.documents([prompt], model.lexicon)[0].tokens[1:].tolist()
    if model.sentences_in_a_row == 1:
        return [word for word in ids if word != END]
    return ids if is_whole(prompt) else ids[:-1]


@checked
def load(path: Place) -> Trained:
    """Open a model's folder, on a GPU if there is one, wherever it was trained."""
    return Trained(store.load(Path(path)))
