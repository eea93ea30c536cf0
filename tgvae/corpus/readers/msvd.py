"""The layout `msvd`: clips and their descriptions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from tgvae.config.corpus import Reading
from tgvae.corpus.readers.folders import Folder, captioned
from tgvae.corpus.sentences import Document
from tgvae.errors import UserError

MSVD_ENDS = {"train": 1200, "valid": 1300, "test": 1970}  # by the number in youtube_mapping.txt
MAPPING = re.compile(r"([\w-]+)[\s,;]+vid(\d+)", re.IGNORECASE)


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    """Clips that the folder lacks are dropped, and counted as empty."""
    folder = Folder(source[0])
    captions = defaultdict(list)
    pools = {}
    for line in folder.lines(folder.find("AllVideoDescriptions.txt")):
        if not line.startswith("#"):
            name, *words = line.split()
            captions[name].append(" ".join(words))
    if "youtube_mapping.txt" in folder.by_name:
        for name, number in MAPPING.findall("\n".join(folder.lines(folder.find("youtube_mapping.txt")))):
            pools[name] = next((pool for pool, end in MSVD_ENDS.items() if int(number) <= end), "")
        if unmapped := [name for name in captions if not pools.get(name)]:
            raise UserError(f"youtube_mapping.txt gives {unmapped[0]} no number from vid1 to vid1970.")
    clips = {PurePosixPath(name).stem: name for name in folder.files}
    for name, texts in captions.items():
        yield captioned(pools.get(name, "any"), clips.get(name, ""), texts if name in clips else [])
