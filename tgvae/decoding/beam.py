"""The one beam search that every summariser shares. No item's result depends on the others in its batch."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from tgvae.config.decoding import Search
from tgvae.corpus.prepared import END, UNKNOWN

# Words [N] and states [N, H] -> log probabilities of the next word [N, V], and states. N = items x beam.
Advance = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


def beam_search(advance: Advance, state: Tensor, search: Search) -> list[list[int]]:
    """The best words for each of the first states [items, H]. They are never empty and never hold <unk>.

    A finished hypothesis keeps its place in the beam, so a beam of 1 is greedy search.
    """
    items, beam, device = len(state), search.beam, state.device
    state, first_row = state.repeat_interleave(beam, 0), torch.arange(items, device=device)[:, None] * beam
    words = torch.full((items * beam, 1), END, device=device)  # [N, 1 + steps]
    scores = torch.full((items, beam), -math.inf, device=device)
    scores[:, 0] = 0  # the others are copies of this one
    finished = torch.zeros(items * beam, dtype=torch.bool, device=device)
    for step in range(search.max_words):
        log_probs, state = advance(words[:, -1], state)
        log_probs[:, [UNKNOWN, END] if step == 0 else [UNKNOWN]] = -math.inf
        if search.no_repeats:  # ban the last word, and whatever has followed it before
            rows, places = (words[:, :-1] == words[:, -1:]).nonzero(as_tuple=True)
            log_probs[rows, words[rows, places + 1]] = -math.inf
            log_probs.scatter_(1, words[:, -1:], -math.inf)
        log_probs[finished] = -math.inf
        log_probs[finished, END] = 0
        scores, best = (scores.view(-1, 1) + log_probs).view(items, -1).topk(beam)
        origin, chosen = (
            (first_row + best // log_probs.shape[1]).flatten(),
            (best % log_probs.shape[1]).flatten(),
        )
        words, state = torch.cat([words[origin], chosen[:, None]], 1), state[origin]
        finished = (chosen == END) | scores.flatten().isinf()
        if finished.all():
            break
    lengths = (words != END).sum(1).view(items, beam) + 1
    winners = first_row[:, 0] + (scores / lengths**search.length_penalty).argmax(1)
    return [[word for word in row if word != END] for row in words[winners].tolist()]
