"""A trained model, on raw text and pictures."""

import logging
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import NonNegativeInt, SkipValidation

from tgvae.api.arguments import Beam, Count, Place, Seed, Texts, checked, read_texts
from tgvae.config.corpus import Reading
from tgvae.config.decoding import Search
from tgvae.config.sampling import Drawing, Guidance, Temperature, TopP
from tgvae.corpus import raw
from tgvae.corpus.counts import document_counts, usage
from tgvae.corpus.gallery import Gallery
from tgvae.corpus.prepared import END
from tgvae.decoding.caption import describe
from tgvae.decoding.choosing import Topics, topic_weights
from tgvae.decoding.readable import readable
from tgvae.decoding.sampler import sample
from tgvae.decoding.summarise import summarise_tokens
from tgvae.device import seeded
from tgvae.errors import UserError
from tgvae.files import staging
from tgvae.metrics.spelling import Spelling
from tgvae.models import store
from tgvae.models.base import Model, TextModel
from tgvae.models.captioners.base import Captioner
from tgvae.models.catalogue import entry_of
from tgvae.models.likelihood import measure
from tgvae.models.summarisers.base import Summariser

CAPTION_SEARCH = Search(max_words=20, length_penalty=0.7, no_repeats=False)  # as in the study `visual`

log = logging.getLogger(__name__)


class Perplexity(float):
    """With each unknown word spelt out."""

    unknown_share: float  # of the tokens
    as_in_tables: float  # where an unknown word costs only what <unk> does


class Trained:
    """A trained model. Where a method takes `texts`, each is a document. A Path is read as a corpus is."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def __repr__(self) -> str:
        shape = self.model.architecture
        return f"<{shape.model}: {shape.topics} topics, {len(self.model.lexicon.words):,} words>"

    @checked
    def topics(self, words: Count = 10) -> list[list[str]]:
        """Each topic's most probable words."""
        self._require_topics()
        return self.model.topics(words)

    @checked
    def generate(
        self,
        n: NonNegativeInt = 5,
        topic: SkipValidation[Topics | None] = None,
        temperature: Temperature = 0.8,
        top_p: TopP = 1,
        seed: Seed | None = None,
        guidance: Guidance | None = None,
    ) -> list[str]:
        """`topic` is a number, a word, a list of them to mix, a dict of them with weights, or all weights."""
        model = TextModel.required(self.model)
        guidance = model.guidance if guidance is None else guidance
        drawing = Drawing(temperature=temperature, top_p=top_p, guidance=guidance, unknown_words=False)
        weights = None if topic is None else topic_weights(model, topic)
        with seeded(secrets.randbits(63) if seed is None else seed):
            return [readable(sentence.split()) for sentence in sample(model, n, weights, drawing)]

    @checked
    def infer_topics(self, texts: Texts) -> np.ndarray:
        """[texts, topics]: the shares that best explain each text's words. Equal, if it has no topic word."""
        self._require_topics()
        beta = self.model.beta()
        lexicon = self.model.lexicon
        assert beta is not None
        counts = document_counts(raw.documents(self._listed(texts), lexicon)[0], lexicon)
        return usage(counts, beta.detach().double().cpu().numpy())

    @checked
    def perplexity(self, texts: Texts, samples: Count = 20) -> Perplexity:
        """Of all the texts together. A word that the model lacks costs <unk> and then its spelling."""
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
        model = Summariser.required(self.model)
        sources = raw.openings(self._listed(texts), self.model.lexicon)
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

    def _listed(self, texts: Texts) -> list[str]:
        if isinstance(texts, Path):
            return read_texts(texts, Reading(**self.model.lexicon.reading))
        return list(texts)

    def _require_topics(self) -> None:
        if not self.model.architecture.topics:
            raise UserError(f"The model `{self.model.architecture.model}` has no topics. Use `tgvae-plus`.")


@checked
def load(path: Place) -> Trained:
    """Open a model's folder, on a GPU if there is one, wherever it was trained."""
    return Trained(store.load(Path(path)))
