"""The layout `reuters`: the stories of Reuters-21578, with their headlines."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from tgvae.config.corpus import Reading
from tgvae.corpus.readers.archives import tar_members
from tgvae.corpus.sentences import Document

REUTERS_STORY = re.compile(r"<TITLE>(.*?)</TITLE>.*<BODY>(.*?)(?i:\s*reuter)?\s*(&#3;)?</BODY>", re.DOTALL)


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    for _, content in tar_members(source[0], r"reut2-\d+\.sgm"):
        for story in content.decode("latin-1").split("</REUTERS>"):
            if found := REUTERS_STORY.search(story):
                # Brackets hold a company's name, or in a headline its ticker, which the story lacks.
                title = re.sub(r"(?<=\s)&lt;[^\s>]+>", "", found[1])
                title, body = (re.sub("[<>]", "", html.unescape(text)) for text in (title, found[2]))
                paragraphs = [" ".join(paragraph.split()) for paragraph in body.split("\n    ")]
                is_table = " vs " in paragraphs[0] or not paragraphs[0].endswith((".", '"'))
                yield Document("any", "" if is_table else "\n".join(paragraphs), (title,))
