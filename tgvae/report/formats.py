"""A table, and its three formats. Words of a corpus stay text in each of them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import groupby

import pandas as pd

from tgvae.report.results import Origin

LATEX = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"},
    **{"±": r"$\pm$", "≤": r"$\leq$", "†": r"\dag{}", "‡": r"\ddag{}", "“": "``", "”": "''", "–": "--"},
    "§": r"\S{}",
}
PROSE = 60  # a column with longer entries is set as a paragraph


class Best(str):
    """An entry that is set in bold."""


class Marked(str):
    """An entry in which some words are bold and blue, and others italic and red."""

    styles: dict[str, int]

    def __new__(cls, text: str, bold: list[str], italic: list[str]) -> "Marked":
        entry = super().__new__(cls, text)
        entry.styles = dict.fromkeys(bold, 1) | dict.fromkeys(italic, 2)
        return entry

    def set(self, escape: Callable[[str], str], bold: str, italic: str) -> str:
        return " ".join(
            ("%s", bold, italic)[self.styles.get(word, 0)] % escape(word) for word in self.split()
        )


@dataclass
class Table:
    caption: str
    columns: list[tuple[str, str]]  # each with the group that it stands under, or ""
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    signatures: list[str] = field(default_factory=list)  # of its scores, which LaTeX keeps in comments
    origins: dict[tuple[int, int], tuple[Origin, ...]] = field(default_factory=dict)  # by line and column

    def add(self, line: list[str], origins: Mapping[int, tuple[Origin, ...]]) -> None:
        self.origins |= {(len(self.rows), column): found for column, found in origins.items()}
        self.rows.append(line)

    @property
    def header(self) -> list[str]:
        return [" ".join(filter(None, column)) for column in self.columns]

    def csv(self) -> str:
        # A spreadsheet would run an entry that starts like a formula, unless it is a plain number.
        guard = re.compile(r"^(?=[=+@-])(?!-[\d.]+( ± [\d.]+)?[†§]?$)")
        rows = [[guard.sub("'", entry) for entry in row] for row in self.rows]
        return pd.DataFrame(rows, columns=self.header).to_csv(index=False, lineterminator="\n")

    def markdown(self) -> str:
        grid = [[_markdown(entry) for entry in row] for row in [self.header, *self.rows]]
        widths = [min(PROSE, max(3, *map(len, column))) for column in zip(*grid, strict=True)]
        grid.insert(1, ["-" * width for width in widths])
        lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in grid]
        return (
            "\n\n".join(
                [_markdown(self.caption), "\n".join(lines), *map(_markdown, self.notes + self.signatures)]
            )
            + "\n"
        )

    def latex(self, name: str) -> str:
        """Needs the packages booktabs, graphicx and color. Its label is tab:NAME."""
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        lines = [
            r"\begin{table*}\centering\small",
            # The table shrinks to the page's width, and never grows to it.
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            r"\begin{tabular}{" + "".join("p{11cm}" if width > PROSE else "l" for width in widths) + "}",
            r"\toprule",
            *self._latex_groups(),
            _latex_row([name for _, name in self.columns]),
            r"\midrule",
            *map(_latex_row, self.rows),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\caption{" + _latex(re.sub(r"^Table \d+: ", "", self.caption)) + "}",
            rf"\label{{tab:{name}}}",
            *(
                [r"\parbox{\linewidth}{\footnotesize " + _latex(" ".join(self.notes)) + "}"]
                if self.notes
                else []
            ),
            *(f"% {_latex(signature)}" for signature in self.signatures),
            r"\end{table*}",
        ]
        return "\n".join(lines) + "\n"

    def _latex_groups(self) -> list[str]:
        titles = []
        rules = ""
        last = 0
        for group, columns in groupby(group for group, _ in self.columns):
            first = last + 1
            last = last + len(list(columns))
            titles.append(rf"\multicolumn{{{last - first + 1}}}{{c}}{{{_latex(group)}}}")
            rules += rf"\cmidrule(lr){{{first}-{last}}}" if group else ""
        return [" & ".join(titles) + r" \\", rules] if rules else []


def _markdown(text: str) -> str:
    if isinstance(text, Marked):
        return text.set(_markdown, "**%s**", "*%s*")
    # An underscore inside a word, or a bracket that opens no link, means nothing and can stay bare.
    escaped = re.sub(r"[\\`*<>|$&~]|(?<!\w)_|_(?!\w)|(?<=\])\(", r"\\\g<0>", text)
    return f"**{escaped}**" if isinstance(text, Best) else escaped


def _latex(text: str) -> str:
    if isinstance(text, Marked):
        return text.set(_latex, r"\textcolor{blue}{\textbf{%s}}", r"\textcolor{red}{\textit{%s}}")
    escaped = text.translate(str.maketrans(LATEX))
    # pdfLaTeX stops at a character that it has no glyph for. It has them for Latin-1's letters.
    escaped = re.sub(r"[^ -~À-ÿ]", lambda match: f"{{[}}U+{ord(match[0]):04X}{{]}}", escaped)
    return rf"\textbf{{{escaped}}}" if isinstance(text, Best) else escaped


def _latex_row(row: list[str]) -> str:
    return " & ".join(map(_latex, row)) + r" \\"
