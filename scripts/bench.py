"""Time training against the yardstick, side by side, and write results/reference/benchmarks.csv.

Rows for a device that this machine lacks are kept as they are.
"""

import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import torch

from scripts.yardstick import Yardstick, padded_batch
from tgvae.config.plan import TextPlan
from tgvae.config.study import read_config, resolve
from tgvae.config.training import Run
from tgvae.corpus.prepared import END, Lexicon, Split
from tgvae.device import best_device, has_bfloat16
from tgvae.lineage.environment import checkout, hardware
from tgvae.models.store import build
from tgvae.training.stepper import Stepper
from tgvae.training.trainer import batches

TABLE = Path("results/reference/benchmarks.csv")
ROUNDS, SECONDS = 3, 6
# The study that gives the model's shape, and the two vocabulary sizes: the paper's for APNEWS, and `news`.
SIZES = {"paper": ("open", 32_400, 7_790), "quick": ("quick", 6_645, 5_618)}
CASES = {"cpu": [("paper", 64), ("quick", 64)], "cuda": [("paper", 64), ("paper", 256)]}

Step = Callable[[], int]  # trains on one batch and returns its number of tokens


def zipf_text(words: int, topic_words: int) -> tuple[Split, Lexicon]:
    """Random text with a natural spread of word frequencies and sentence lengths."""
    random = np.random.default_rng(0)
    lengths = random.normal(22, 9, 40_000).round().clip(2, 30).astype(int)
    frequency = 1 / np.arange(1, words)
    tokens = random.choice(np.arange(1, words, dtype=np.int32), lengths.sum(), p=frequency / frequency.sum())
    tokens[lengths.cumsum() - 1] = END
    documents = np.split(tokens, lengths.cumsum()[24:-1:25])
    return Split.of(documents), Lexicon(
        [str(word) for word in range(words)], list(range(100, 100 + topic_words))
    )


def contenders(
    run: Run, text: Split, lexicon: Lexicon, batch: int, device: torch.device
) -> tuple[Step, Step]:
    model = build(run.architecture, lexicon).to(device)
    pieces = model.pieces(text)
    stepper, stream = Stepper(model, pieces, batch, cuda_graphs=True), batches(pieces, batch, seed=0)

    def ours() -> int:
        length, rows = next(stream)
        stepper(length, rows, learning_rate=1e-3, kl_weight=1)
        return length * batch

    plain = Yardstick(run.architecture, lexicon).to(device)
    optimiser = torch.optim.Adam(plain.parameters(), 1e-3)
    drawn = np.random.default_rng(0).integers(len(pieces.lengths), size=(8, batch))
    ready = cycle([padded_batch(pieces, rows) for rows in drawn])

    def peer() -> int:
        padded = next(ready)
        optimiser.zero_grad()
        plain(padded).backward()
        torch.nn.utils.clip_grad_norm_(plain.parameters(), 5)
        optimiser.step()
        return int(padded.lengths.sum())

    return ours, peer


def tokens_per_second(step: Step, device: torch.device, seconds: float) -> float:
    start, tokens = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        tokens += step()
    if device.type == "cuda":
        torch.cuda.synchronize()
    return tokens / (time.perf_counter() - start)


def time_training(size: str, batch: int, device: torch.device) -> dict[str, object]:
    study, words, topic_words = SIZES[size]
    plans = resolve(read_config([Path("config.yaml")]), study).plans.values()
    run = max(
        (p.run for p in plans if p.cell.model == "tgvae" and isinstance(p, TextPlan)),
        key=lambda run: run.architecture.topics,
    )
    steps = contenders(run, *zipf_text(words, topic_words), batch, device)
    # The first round warms up. Taking turns gives both the same share of any other load on the machine.
    rounds = [[tokens_per_second(step, device, SECONDS) for step in steps] for _ in range(1 + ROUNDS)][1:]
    ratios, machine = [ours / peer for ours, peer in rounds], hardware()
    return {
        "task": "train",
        "device": device.type,
        "case": f"{size} size, batch {batch}",
        "ratio": round(median(ratios), 2),
        "ratio_min": round(min(ratios), 2),
        "ratio_max": round(max(ratios), 2),
        "ours_per_s": round(median(ours for ours, _ in rounds)),
        "peer_per_s": round(median(peer for _, peer in rounds)),
        "peer": "plain PyTorch",
        "precision": "bfloat16" if has_bfloat16(device.type) else "float32",
        "hardware": machine["gpu"]
        if device.type == "cuda"
        else f"{machine['cpu']}, {machine['threads']} threads",
        "commit": (checkout()["commit"] or "")[:10],
    }


def main() -> None:
    devices = dict.fromkeys([torch.device("cpu"), best_device()])
    table = pd.DataFrame(time_training(*case, device) for device in devices for case in CASES[device.type])
    if TABLE.exists():
        earlier = pd.read_csv(TABLE, dtype={"commit": str})
        table = pd.concat([earlier[~earlier.device.isin(table.device)], table])
    TABLE.parent.mkdir(parents=True, exist_ok=True)
    table.sort_values(["task", "device"], kind="stable").to_csv(TABLE, index=False)
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
