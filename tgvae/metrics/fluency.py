"""How like real sentences those of a pretrained decoder are, and whether they repeat the user's text."""

import math
from itertools import batched

import numpy as np
import torch
import torch.nn.functional as F

from tgvae import hub
from tgvae.config.scoring import Judge
from tgvae.corpus.prepared import Corpus
from tgvae.corpus.raw import splitter_of
from tgvae.device import best_device
from tgvae.metrics.bleu import self_bleu
from tgvae.metrics.score import Score, signature

RUN = 10  # words in a row, from which a sample counts as quoting
AT_ONCE = 8  # sentences
LONGEST = 256  # subwords


def fluency_scores(judge: Judge, corpus: Corpus, written: list[str]) -> list[Score]:
    """Each beside the same score of as many real test sentences, under a name that ends in `_real`."""
    sentences = [sentence for document in corpus.splits["test"].raw or [] for sentence in document]
    real = [
        sentences[index] for index in np.random.default_rng(0).permutation(len(sentences))[: len(written)]
    ]
    split = splitter_of(corpus.lexicon)
    # From the raw text, since in the prepared corpus all unknown words are alike.
    trained_on = [each for document in corpus.splits["train"].raw or [] for each in split(" ".join(document))]
    found = []
    for texts, ending in ((written, ""), (real, "_real")):
        words = [" ".join(split(text)).split() for text in texts]
        diversity = next(score for score in self_bleu(words) if score.metric == "self_bleu4")
        recipe = signature(judge=judge.name, revision=judge.revision[:10], sentences=len(texts))
        found += [
            Score(f"fluency{ending}", perplexity_under(judge, texts), recipe),
            Score(f"written_self_bleu4{ending}", diversity.value, diversity.signature),
            Score(f"quoting{ending}", quoting(words, trained_on), signature(run=RUN, sentences=len(texts))),
        ]
    return found


@torch.no_grad()
def perplexity_under(judge: Judge, texts: list[str]) -> float:
    """For each of the judge's subwords, with every sentence standing alone."""
    subwords = hub.tokeniser(judge.name, judge.revision)
    model = hub.language_model(judge.name, judge.revision, best_device(), torch.float32)
    encoded = (subwords.encode(text, add_special_tokens=False)[:LONGEST] for text in texts)
    rows = sorted(([subwords.eos_token_id, *ids] for ids in encoded), key=len)
    nats = 0.0
    for group in batched(rows, AT_ONCE):
        ids = torch.tensor([row + [-100] * (len(group[-1]) - len(row)) for row in group], device=model.device)
        logits = model(ids.clamp(min=0), use_cache=False).logits[:, :-1]
        nats += F.cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten(), reduction="sum").item()
    return math.exp(nats / sum(len(row) - 1 for row in rows))


def quoting(samples: list[list[str]], sentences: list[str]) -> float:
    """The share of samples with RUN tokens in a row that stand so in one of the tokenised `sentences`."""
    text = f" {' \n '.join(sentences)} "

    def quotes(sample: list[str]) -> bool:
        runs = (" ".join(sample[start : start + RUN]) for start in range(len(sample) - RUN + 1))
        return any(f" {run} " in text for run in runs)

    return float(np.mean(list(map(quotes, samples))))
