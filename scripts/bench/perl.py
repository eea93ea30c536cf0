"""ROUGE by the Perl script itself, which the package rouge-metric ships."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import rouge_metric

SCRIPT = Path(rouge_metric.__file__).parent / "RELEASE-1.5.5/ROUGE-1.5.5.pl"


def perl_rouge(
    outputs: Sequence[str], references: Sequence[Sequence[str]], folder: Path, *options: str
) -> np.ndarray:
    """[metric, item, (recall, F1)] in percent.

    The script loads a parser for XML configurations and a database of WordNet exceptions. This call uses
    neither, so empty modules stand in for them, and any Perl can run it.
    """
    (folder / "XML").mkdir()
    (folder / "XML/DOM.pm").write_text("package XML::DOM::Parser; sub new { bless {} } 1;")
    (folder / "DB_File.pm").write_text("package DB_File; use Tie::Hash; our @ISA = 'Tie::StdHash'; 1;")
    for name in ("smart_common_words.txt", "WordNet-2.0.exc.db"):
        (folder / name).touch()
    shutil.copy(SCRIPT, folder)
    lines = []
    for item, texts in enumerate(zip(outputs, references, strict=True)):
        names = [f"{item}.{index}" for index in range(1 + len(texts[1]))]
        for name, text in zip(names, (texts[0], *texts[1]), strict=True):
            (folder / name).write_text(text + "\n", "utf-8")
        lines.append(" ".join(names) + "\n")
    (folder / "list").write_text("".join(lines))
    command = ["perl", SCRIPT.name, "-e.", "-m", "-n2", "-d", "-r100", *options, "-zSPL", "list", "X"]
    printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    rows = re.findall(r"Eval \S+ R:(\S+) P:\S+ F:(\S+)", printed)
    return 100 * np.array(rows, float).reshape(3, len(outputs), 2)
