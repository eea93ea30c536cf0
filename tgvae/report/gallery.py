"""The report's gallery. Records name their pictures and never hold them, so these come from the source."""

import base64
import io
from pathlib import Path
from typing import Any

from tgvae.report.results import Results
from tgvae.visual.frames import frames

SIZE = 360  # pixels
SHOWN = "scn"  # the model whose captions follow edited tags


def galleries(results: Results, sources: list[Path]) -> dict[str, list[dict[str, Any]]]:
    """By heading: each example of `SHOWN`, with its picture as base64 JPEG where the source is at hand."""
    return {
        f"{dataset}: {row}": [
            example | {"jpeg": _small(example["picture"], sources)} for example in record.examples
        ]
        for dataset, row, record in results.showcases(lambda report, cell: cell.model == SHOWN)
        if record
    }


def _small(name: str, sources: list[Path]) -> str:
    if not (path := next((folder / name for folder in sources if (folder / name).is_file()), None)):
        return ""
    image = frames(path, 1)[0]
    file = io.BytesIO()
    image.thumbnail((SIZE, SIZE))
    image.save(file, "JPEG", quality=80)
    return base64.b64encode(file.getvalue()).decode()
