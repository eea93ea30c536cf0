"""The one beam search that every summariser shares. No item's result depends on the others in its batch."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from tgvae.config.decoding import Search
from tgvae.corpus.prepared import END, UNKNOWN

# Words [N], states [N, H] and each item's sources [items, ...] -> log probabilities of the next word [N, V],
# and states. N = items x beam.
Advance = Callable[[Tensor, Tensor, Sequence[Tensor]], tuple[Tensor, Tensor]]
BLOCK = 64


def beam_search(
    advance: Advance, state: Tensor, sources: Sequence[Tensor], search: Search
) -> list[list[int]]:
    """The best words for each of the first states [items, H]. They are never empty and never hold <unk>.

    A finished hypothesis keeps its place in the beam, so a beam of 1 is greedy search. An item leaves the
    batch once all of its hypotheses are finished.
    """
    found: list[list[int]] = [[] for _ in state]
    items = torch.arange(len(state), device=state.device)
    # Each item starts with one hypothesis.
    words = torch.full_like(items, END)[:, None]
    scores = torch.zeros_like(items, dtype=torch.float)[:, None]
    finished = torch.zeros_like(items, dtype=torch.bool)
    for step in range(search.max_words):
        log_probs, state = advance(words[:, -1], state, sources)
        rule_out(log_probs, words, search)
        own, following = _top(log_probs, search.beam)  # [N, k]: no other word can enter the beam
        own[finished] = -math.inf
        following[finished] = END
        own[finished, 0] = 0
        candidates = (scores.view(-1, 1) + own).view(len(items), -1)
        width = scores.shape[1]
        scores, best = candidates.topk(min(search.beam, candidates.shape[1]))
        origin = torch.arange(len(items), device=state.device)[:, None] * width + best // own.shape[1]
        chosen = following.view(len(items), -1).gather(1, best)
        beams = torch.cat([words[origin], chosen[..., None]], 2)  # [items, beam, 2 + step]
        ended = (chosen == END) | scores.isinf()

        going = ~ended.all(1) & (step + 1 < search.max_words)
        if not going.all():
            lengths = (beams[~going] != END).sum(2) + 1
            winners = beams[~going, (scores[~going] / lengths**search.length_penalty).argmax(1)]
            for item, winner in zip(items[~going].tolist(), winners.tolist(), strict=True):
                found[item] = [word for word in winner if word != END]
            items, scores, *sources = (part[going] for part in (items, scores, *sources))
        if not len(items):
            break
        words = beams[going].flatten(0, 1)
        state = state[origin[going].flatten()]
        finished = ended[going].flatten()
    return found


def rule_out(log_probs: Tensor, words: Tensor, search: Search) -> None:
    log_probs[:, [UNKNOWN, END] if words.shape[1] == 1 else [UNKNOWN]] = -math.inf
    if search.no_repeats:  # the last word, and whatever has followed it before
        rows, places = (words[:, :-1] == words[:, -1:]).nonzero(as_tuple=True)
        log_probs[rows, words[rows, places + 1]] = -math.inf
        log_probs.scatter_(1, words[:, -1:], -math.inf)


def _top(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """topk along rows, several times quicker: the best values lie in the blocks with the best maxima."""
    size = values.shape[1]
    blocks = values.shape[1] // BLOCK
    if blocks <= count:
        return values.topk(min(count, size))
    best = values[:, : blocks * BLOCK].unflatten(1, (blocks, BLOCK)).amax(2).topk(count).indices
    places = torch.arange(size, device=values.device)
    rest = places[blocks * BLOCK :].expand(len(values), -1)
    candidates = torch.cat([(best[..., None] * BLOCK + places[:BLOCK]).flatten(1), rest], 1)
    top, chosen = values.gather(1, candidates).topk(count)
    return top, candidates.gather(1, chosen)
