"""Every layout in which a corpus can come, with what it needs and what follows from it."""

from typing import NamedTuple


class FurtherTest(NamedTuple):
    """A second test set, which is reported as a dataset of its own."""

    name: str
    recall_bytes: int  # its ROUGE is the recall of this many bytes


class Layout(NamedTuple):
    reader: str  # a module of tgvae/corpus/readers
    files: tuple[tuple[str, ...], ...] = ()  # of a layout that is a folder: each with the names it goes by
    is_tokenised: bool = False
    masks_digits: bool = False  # it writes every digit as #
    has_published_splits: bool = False  # they are kept whole, so that scores compare with published ones
    is_users: bool = False  # a user's own text, which may lack splits and may be in any script
    has_pictures: bool = False
    has_captions: bool = False  # each document is one picture, and its sentences describe that
    further_test: FurtherTest | None = None
    note: str = ""  # for each table that shows it


GIGAWORD_FILES = (
    *("train/train.article.txt", "train/train.title.txt"),
    *("train/valid.article.filter.txt", "train/valid.title.filter.txt"),
    *("Giga/input.txt", "Giga/task1_ref0.txt"),
    *("DUC2004/input.txt", *(f"DUC2004/task1_ref{number}.txt" for number in range(4))),
)
LAYOUTS = {
    "own": Layout("own", is_users=True),
    "news": Layout("news"),
    "commons": Layout("commons"),
    "imdb": Layout("imdb"),
    "20ng": Layout("newsgroups"),
    "tdlm": Layout(
        "tdlm",
        files=(("train.txt",), ("valid.txt", "val.txt"), ("test.txt",)),
        is_tokenised=True,
        has_published_splits=True,
    ),
    "reuters": Layout("reuters"),
    "bbc": Layout("bbc"),
    "gigaword": Layout(
        "gigaword",
        files=tuple((name, f"{name}.gz") for name in GIGAWORD_FILES),
        is_tokenised=True,
        masks_digits=True,
        has_published_splits=True,
        further_test=FurtherTest("duc2004", recall_bytes=75),
    ),
    "flickr8k": Layout(
        "flickr8k", is_tokenised=True, has_published_splits=True, has_pictures=True, has_captions=True
    ),
    "karpathy": Layout(
        "karpathy", is_tokenised=True, has_published_splits=True, has_pictures=True, has_captions=True
    ),
    "msvd": Layout("msvd", is_tokenised=True, has_pictures=True, has_captions=True),
    "flickr8k-articles": Layout(
        "flickr8k_articles",
        is_tokenised=True,
        has_pictures=True,
        note="is a task constructed from captions, not real articles",
    ),
    "msmo": Layout("msmo", has_pictures=True),
    "illustrated": Layout("illustrated", is_users=True, has_pictures=True),
}
