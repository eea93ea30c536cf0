"""A few scores for each row of a study. DVC shows a file as a line and a key as a column."""

import re
from pathlib import Path

from tgvae.files import read_json, write_json

SHOWN = ("ppl", "test_bleu3", "npmi", "steering", "rouge1", "cider")
ENDING = ".main.json"  # so that no other file in the folder is taken for an earlier one


def write_headlines(metrics: Path, folder: Path) -> None:
    """From a study's metrics.json. The files of rows that it no longer has are removed."""
    by_dataset = read_json(metrics)
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in folder.glob(f"*{ENDING}"):
        earlier.unlink()
    for dataset, rows in by_dataset.items():
        for row, scores in rows.items():
            name = "_".join(re.findall(r"[\w.-]+", f"{dataset} {row}".replace("=", "")))
            write_json(
                folder / f"{name}{ENDING}", {key: round(scores[key], 3) for key in SHOWN if key in scores}
            )
