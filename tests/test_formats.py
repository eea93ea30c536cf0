import csv
import io

from tgvae.report.formats import Best, Marked, Table

AWKWARD = Table("Caption.", [("", "a"), ("g", "b")], [["=1+1", r"<b>|\x{50%}_ 南"], ["-0.5", Best("1 ± 2")]])


def test_csv_holds_no_formula():
    rows = list(csv.reader(io.StringIO(AWKWARD.csv())))
    assert rows == [["a", "g b"], ["'=1+1", AWKWARD.rows[0][1]], ["-0.5", "1 ± 2"]]


def test_markdown_holds_no_markup():
    assert r"\<b\>\|\\x{50%}\_ 南" in AWKWARD.markdown()
    assert "**1 ± 2**" in AWKWARD.markdown()


def test_latex_holds_no_commands():
    escaped = r"\textless{}b\textgreater{}\textbar{}\textbackslash{}x\{50\%\}\_ {[}U+5357{]}"
    assert escaped in AWKWARD.latex()
    assert r"\textbf{1 $\pm$ 2}" in AWKWARD.latex()


def test_marked_words():
    table = Table("", [("", "a")], [[Marked("oil <b> up 5%", bold=["oil"], italic=["5%"])]])
    assert r"**oil** \<b\> up *5%*" in table.markdown()
    assert (
        r"\textcolor{blue}{\textbf{oil}}" in table.latex()
        and r"\textcolor{red}{\textit{5\%}}" in table.latex()
    )
