"""A trained model, on raw text and pictures."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tgvae.config.corpus import Reading
from tgvae.config.decoding import Search
from tgvae.config.sampling import Drawing
from tgvae.config.validation import validate
from tgvae.corpus import raw
from tgvae.corpus.counts import document_counts, usage
from tgvae.corpus.gallery import Gallery
from tgvae.decoding.caption import describe
from tgvae.decoding.choosing import Topics, topic_weights
from tgvae.decoding.readable import readable
from tgvae.decoding.sampler import sample
from tgvae.decoding.summarise import summarise_tokens
from tgvae.device import seeded
from tgvae.errors import UserError
from tgvae.files import staging
from tgvae.models import store
from tgvae.models.base import Model, TextModel
from tgvae.models.captioners.base import Captioner
from tgvae.models.catalogue import entry_of
from tgvae.models.likelihood import measure
from tgvae.models.summarisers.base import Summariser

Texts = str | Iterable[str]
MISSING = ("None", "nan", "np.float64(nan)", "<NA>")
CAPTION_SEARCH = {"max_words": 20, "length_penalty": 0.7, "no_repeats": False}  # as in the study `visual`


class Trained:
    """A trained model. Where a method takes `texts`, each is one document, as people write them."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def __repr__(self) -> str:
        shape = self.model.architecture
        return f"<{shape.model}: {shape.topics} topics, {len(self.model.lexicon.words):,} words>"

    def topics(self, words: int = 10) -> list[list[str]]:
        """Each topic's most probable words."""
        self._require_topics()
        return self.model.topics(words)

    def generate(
        self,
        n: int = 5,
        topic: Topics | None = None,
        temperature: float = 0.8,
        top_p: float = 1,
        seed: int | None = None,
        guidance: float | None = None,
    ) -> list[str]:
        """`topic` is a number, a word, a list of them to mix, a dict of them with weights, or all weights."""
        model = TextModel.required(self.model)
        guidance = model.guidance if guidance is None else guidance
        asked = {"temperature": temperature, "top_p": top_p, "guidance": guidance}
        drawing = validate(Drawing, asked | {"unknown_words": False})
        if n < 0:
            raise UserError(f"Cannot generate {n} sentences.")
        weights = None if topic is None else topic_weights(model, topic)
        with seeded(secrets.randbits(63) if seed is None else seed):
            return [readable(sentence.split()) for sentence in sample(model, n, weights, drawing)]

    def infer_topics(self, texts: Texts) -> np.ndarray:
        """[texts, topics]: the shares that best explain each text's words. Equal, if it has no topic word."""
        self._require_topics()
        beta = self.model.beta()
        lexicon = self.model.lexicon
        assert beta is not None
        counts = document_counts(raw.documents(listed_texts(texts), lexicon), lexicon)
        return usage(counts, beta.detach().double().cpu().numpy())

    def perplexity(self, texts: Texts, samples: int = 20) -> float:
        """Of all the texts together, as in the tables. Words that the model lacks count as `<unk>`."""
        model = TextModel.required(self.model)
        split = raw.documents(listed_texts(texts), self.model.lexicon)
        if len(split.tokens) == 1 or samples < 1:
            raise UserError("Perplexity needs some text, and at least one sample.")
        totals = measure(model, model.pieces(split), samples, seed=0)
        return totals.perplexity(totals.log_likelihood)

    def summarize(self, texts: Texts, beam: int = 5) -> list[str]:
        """One summary for each text, from its opening. An empty text gets an empty one."""
        texts = listed_texts(texts)
        return [summary for summary, _ in self.illustrate(texts, [[]] * len(texts), beam)]

    def illustrate(
        self, texts: Texts, pictures: Sequence[Sequence[str | Path]], beam: int = 5
    ) -> list[tuple[str, str | None]]:
        """For each text and its pictures: a summary, and the picture that goes with it best."""
        model = Summariser.required(self.model)
        sources = raw.openings(listed_texts(texts), self.model.lexicon)
        shown = [list(map(str, each)) for each in pictures]
        sees = entry_of(model.architecture.model).needs_pictures
        gallery = None
        if len(shown) != len(sources) or (any(shown) and not sees):
            raise UserError("Pictures need an `mm-seq2seq` model, and a list of them for each text.")
        if sees and shown:
            gallery = Gallery.of(shown, [()] * len(shown))
            gallery = replace(gallery, features=self._features(gallery.names))
        found, chosen = summarise_tokens(model, sources, validate(Search, {"beam": beam}), gallery)
        best = [each[chosen[place]] if each else None for place, each in enumerate(shown)]
        return list(zip(map(readable, found), best, strict=True))

    def caption(
        self,
        path: str | Path,
        tags: Mapping[str, float] | None = None,
        swap: Sequence[tuple[str, str]] = (),
        beam: int = 5,
    ) -> dict[str, Any]:
        """A picture's or clip's likeliest `tags` and its `caption`; with edits, also both as `edited`.

        `tags` sets probabilities, where 0 drops a tag, and `swap` exchanges those of two tags.
        """
        model = Captioner.required(self.model)
        search = validate(Search, CAPTION_SEARCH | {"beam": beam})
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

    def save(self, folder: str | Path) -> None:
        """For `tgvae.load` and the commands. A model that is there already is replaced."""
        with staging(Path(folder)) as draft:
            description, _ = (draft(Path(folder, name)) for name in (store.DESCRIPTION, store.WEIGHTS))
            store.save(self.model, description.parent)

    def _require_topics(self) -> None:
        if not self.model.architecture.topics:
            raise UserError(f"The model `{self.model.architecture.model}` has no topics. Use `tgvae-plus`.")


def load(path: str | Path) -> Trained:
    """Open a model's folder, on a GPU if there is one, wherever it was trained."""
    return Trained(store.load(Path(path).expanduser()))


def listed_texts(texts: Texts) -> list[str]:
    """A missing value of a data frame is an empty text."""
    if hasattr(texts, "columns"):
        raise UserError('Give one column of the table, as in frame["text"].')
    found = [texts] if isinstance(texts, str) else ["" if repr(t) in MISSING else t for t in texts]
    if wrong := next((type(text).__name__ for text in found if not isinstance(text, str)), None):
        raise UserError(f"Each text must be a string, and one is of type {wrong}.")
    return found
