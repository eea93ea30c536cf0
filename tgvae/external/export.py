"""A prepared corpus as JSON Lines, with an id for each sentence or pair."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tgvae.corpus.prepared import Corpus
from tgvae.decoding.readable import readable


def write_export(corpus: Corpus, whole: Corpus, path: Path) -> None:
    """`whole` is the same corpus before its rare words became <unk>."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for name in corpus.splits:
            lines = items(corpus, name)
            if not corpus.is_paired:
                raw = (readable(whole.spell(sentence)) for sentence in whole.splits[name].sentences())
                lines = (item | {"raw": text} for item, text in zip(lines, raw, strict=True))
            file.writelines(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def items(corpus: Corpus, split: str, documents: int | None = None) -> Iterator[dict[str, Any]]:
    """A sentence's `tokens` counts its words and its end, since a model must predict that too.

    An id ends in a fingerprint of the tokens, so that output for an earlier export is never taken for new.
    """
    mark = corpus.fingerprint[:8]
    for document, parts in enumerate(corpus.splits[split].head(documents).pairs()):
        texts = [" ".join(corpus.spell(part)) for part in parts]
        common = {"split": split, "document": document}
        if corpus.is_paired:
            yield {"id": f"{split}-{document}-{mark}", **common, "source": texts[0], "references": texts[1:]}
        else:
            for number, (text, part) in enumerate(zip(texts, parts, strict=True)):
                name = f"{split}-{document}-{number}-{mark}"
                yield {"id": name, **common, "text": text, "tokens": len(part) + 1}
