"""One vector for each picture or clip, from a pretrained network."""

import logging
import os
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np
import torch

from tgvae.config.corpus import Pictures
from tgvae.device import best_device, fast_arithmetic
from tgvae.errors import UserError
from tgvae.files import files_in
from tgvae.progress import bar
from tgvae.visual import require_extra
from tgvae.visual.frames import CLIPS, PICTURES, frames

BATCH = {"cpu": 8, "cuda": 256}  # frames
REPORT_EVERY = 1000

log = logging.getLogger(__name__)


def features_in(source: list[Path], settings: Pictures) -> tuple[list[str], np.ndarray]:
    """Of every picture and clip in the source, so that datasets can share them."""
    if not source or not source[0].is_dir():
        raise UserError("A corpus with pictures is a folder, at its `source.path` or in TGVAE_DATA.")
    names = [name for name in files_in(source[0]) if name.lower().endswith(PICTURES + CLIPS)]
    if not names:
        raise UserError(f"{source[0]} holds no picture or clip.")
    return names, features_of([source[0] / name for name in names], settings)


@torch.no_grad()
def features_of(paths: Sequence[Path], settings: Pictures) -> np.ndarray:
    """[paths, F] in float16: the network's pooled output, and for a clip its mean over frames."""
    device = best_device()
    processor, network = _load(settings.network)
    network.to(device, memory_format=torch.channels_last)
    stream = ((number, frame) for number, path in enumerate(paths) for frame in frames(path, settings.frames))
    sums = None
    counts = torch.zeros(len(paths), 1)
    with bar("files", len(paths)) as progress:
        for batch in batched(stream, BATCH[device.type]):
            numbers, images = zip(*batch, strict=True)
            pixels = processor(images=list(images), return_tensors="pt")["pixel_values"]
            with fast_arithmetic(device):
                pooled = network(pixels.to(device, memory_format=torch.channels_last)).pooler_output
            sums = torch.zeros(len(paths), pooled[0].numel()) if sums is None else sums
            sums.index_add_(0, torch.tensor(numbers), pooled.flatten(1).float().cpu())
            counts.index_add_(0, torch.tensor(numbers), torch.ones(len(numbers), 1))
            progress.update(numbers[-1] - progress.n)
            if progress.disable and numbers[0] % REPORT_EVERY < len(numbers) <= numbers[0]:
                log.info(f"{numbers[0]:,} of {len(paths):,} files")
    assert sums is not None
    return (sums / counts).half().numpy()


def _load(name: str) -> tuple:
    """From a folder or the Hugging Face hub. It takes only safetensors, and runs no code of the network's."""
    require_extra()
    import transformers

    transformers.logging.set_verbosity_error()  # of the classifier's weights, which are not needed
    transformers.logging.disable_progress_bar()
    folder = Path(os.environ.get("TGVAE_PROJECT", "."), Path(name).expanduser())
    place = str(folder) if folder.is_dir() else name
    try:
        processor = transformers.AutoImageProcessor.from_pretrained(place, trust_remote_code=False)
        return processor, transformers.AutoModel.from_pretrained(
            place, use_safetensors=True, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot load the network `{name}` ({str(error).splitlines()[0]}). "
            "Name a model on the Hugging Face hub, or a folder that holds one, in `reading.pictures.network`."
        ) from error
