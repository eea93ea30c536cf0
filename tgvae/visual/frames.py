"""A picture, or frames of a clip, as upright RGB images."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from tgvae.errors import UserError

PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".tif", ".tiff")
CLIPS = (".avi", ".mp4", ".mov", ".mkv", ".webm")


def frames(path: Path, count: int) -> list[Image.Image]:
    try:
        return _clip(path, count) if path.suffix.lower() in CLIPS else [_picture(path)]
    except Exception as error:  # decoders have no common class of error
        raise UserError(
            f"{path} is no whole picture or clip ({error}). Replace it, or take it away."
        ) from error


def _picture(path: Path) -> Image.Image:
    with Image.open(path) as file:
        image = ImageOps.exif_transpose(file)
    if image.mode.startswith("I;16"):  # Pillow would clip 16-bit grey to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")


def _clip(path: Path, count: int) -> list[Image.Image]:
    """At even intervals. Not every container knows its number of frames, so a first pass counts them."""
    import av

    with path.open("rb") as file, av.open(file, "r") as clip:
        total = sum(1 for packet in clip.demux(video=0) if packet.size)
    wanted = set(((np.arange(count) + 0.5) * total / count).astype(int).tolist())
    with path.open("rb") as file, av.open(file, "r") as clip:
        numbered = enumerate(clip.decode(video=0))
        found = [f.to_image().rotate(f.rotation, expand=True) for number, f in numbered if number in wanted]
    if not found:
        raise ValueError("it has no frame")
    return found
