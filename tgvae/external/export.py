"""A prepared corpus as JSON Lines, with an id for each sentence or pair."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tgvae.config.base import Settings
from tgvae.corpus.prepared import Corpus
from tgvae.lineage.step import step


@step("exported")
def export(settings: Settings, corpus: Path, exported: Path) -> None:
    prepared = Corpus.load(corpus)
    with exported.open("w", encoding="utf-8", newline="\n") as file:
        for name in prepared.splits:
            file.writelines(json.dumps(item, ensure_ascii=False) + "\n" for item in items(prepared, name))


def items(corpus: Corpus, split: str, documents: int | None = None) -> Iterator[dict[str, Any]]:
    """A sentence's `tokens` counts its words and its end, since a model must predict that too."""
    for document, parts in enumerate(corpus.splits[split].head(documents).pairs()):
        texts, common = (
            [" ".join(corpus.spell(part)) for part in parts],
            {"split": split, "document": document},
        )
        if corpus.notes.get("pairs"):
            yield {"id": f"{split}-{document}", **common, "source": texts[0], "references": texts[1:]}
        else:
            for number, (text, part) in enumerate(zip(texts, parts, strict=True)):
                yield {"id": f"{split}-{document}-{number}", **common, "text": text, "tokens": len(part) + 1}
