"""The layout `msvd`: clips and their descriptions."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from tgvae.config.corpus import Reading
from tgvae.corpus.readers.folders import Folder, captioned
from tgvae.corpus.sentences import Document

MSVD_ENDS = {"train": 1200, "valid": 1300, "test": 1970}  # by the number in youtube_mapping.txt


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    """Clips that the folder lacks are dropped, and counted as empty."""
    folder = Folder(source[0])
    captions = defaultdict(list)
    pools = {}
    for line in folder.lines(folder.find("AllVideoDescriptions.txt")):
        if not line.startswith("#"):
            name, *words = line.split()
            captions[name].append(" ".join(words))
    if mapping := folder.by_name.get("youtube_mapping.txt"):
        for name, number in map(str.split, folder.lines(mapping)):
            pools[name] = next(
                pool for pool, end in MSVD_ENDS.items() if int(number.removeprefix("vid")) <= end
            )
    clips = {PurePosixPath(name).stem: name for name in folder.files}
    for name, texts in captions.items():
        yield captioned(pools.get(name, "any"), clips.get(name, ""), texts if name in clips else [])
