"""A new project's folder: a config, and what leads Snakemake to the installed workflow."""

import os
import re
from pathlib import Path

from tgvae import workflow_folder
from tgvae.config.corpus import Reading
from tgvae.corpus.own.documents import Source
from tgvae.errors import UserError
from tgvae.project.advice import ENOUGH_PAIRS, ENOUGH_PAIRS_PRETRAINED, config_text
from tgvae.project.survey import Survey, survey, with_titles

PROFILE = "profiles/default/config.yaml"
FOR_DVC = ("dvc.yaml", ".dvcignore")
IGNORED = ".snakemake/\n/results/mine/\n/site.yaml\n"  # the results hold the user's text
SNAKEFILE = """# Run `snakemake --cores all` in this folder. The settings are in config.yaml.

import tgvae


include: tgvae.workflow_folder() / "Snakefile"


rule everything:
    input:
        rules.all.input,
"""


def init(
    folder: Path,
    corpus: Path,
    reading: Reading,
    topics: int | None,
    stop_words: Path | None,
    reference: Path | None,
    summarise: bool = False,
    pretrained: bool | str = False,
) -> tuple[Survey, list[str]]:
    """With what there is to tell the user."""
    for name in ("config.yaml", "Snakefile", PROFILE):
        if os.path.lexists(folder / name):
            raise UserError(f"{folder / name} exists, and stays as it is. Name another folder.")
    if not (corpus.is_dir() or corpus.is_file()):
        raise UserError(f"{corpus} is a pipe, and a project must read its corpus again. Save it as a file.")
    if any(path and folder.resolve().is_relative_to(path.resolve()) for path in (corpus, reference)):
        raise UserError(
            f"{folder} lies inside the corpus, so results would be read as text. Name a folder beside it."
        )
    source = Source(corpus, with_titles(corpus, reading))
    found = survey(source, reading)
    told = list(source.account.lines())
    summarise = summarise or found.pairs >= (ENOUGH_PAIRS_PRETRAINED if pretrained else ENOUGH_PAIRS)
    if found.pairs and not (summarise or pretrained):
        told.append(
            f"No summariser is trained: with fewer than {ENOUGH_PAIRS:,} pairs, a text's first words make a "
            f"better summary, and there are {found.pairs:,}. Add --pretrained, or else --summarise."
        )
    if reference:
        next(iter(Source(reference, Reading(no_splits=True))))  # so that a fault shows now
    given = {"corpus": corpus, "stop_words": stop_words, "reference": reference}
    paths = {key: _as_seen_from(folder, path) if path else None for key, path in given.items()}
    name = (
        re.sub("[^a-z0-9]+", "-", corpus.resolve().name.lower().partition(".")[0])[:30].strip("-") or "text"
    )
    reading = reading.model_copy(update={"text": source.text, "summary": source.summary})
    config = config_text(name, found, reading, topics, summarise, pretrained, **paths)
    texts = {"Snakefile": SNAKEFILE, PROFILE: (workflow_folder() / PROFILE).read_text("utf-8")}
    for_dvc = {name: (workflow_folder().parent / name).read_text("utf-8") for name in FOR_DVC}
    for_dvc["dvc.yaml"] = for_dvc["dvc.yaml"].replace("[quick]", "[mine]")
    for_dvc[".gitignore"] = IGNORED
    texts |= {name: text for name, text in for_dvc.items() if not os.path.lexists(folder / name)}
    for file, text in (texts | {"config.yaml": config}).items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        with (folder / file).open("x", encoding="utf-8") as new:
            new.write(text)
    return found, told


def _as_seen_from(folder: Path, path: Path) -> str:
    """Relative if it is near, so that the two can move together."""
    near = path.resolve().is_relative_to(folder.resolve().parent)
    return os.path.relpath(path.resolve(), folder.resolve()) if near else str(path.resolve())
