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
    assert escaped in AWKWARD.latex("a")
    assert r"\textbf{1 $\pm$ 2}" in AWKWARD.latex("a")


def test_marked_words():
    table = Table("", [("", "a")], [[Marked("oil <b> up 5%", bold=["oil"], italic=["5%"])]])
    assert r"**oil** \<b\> up *5%*" in table.markdown()
    assert r"\textcolor{blue}{\textbf{oil}}" in table.latex(
        "a"
    ) and r"\textcolor{red}{\textit{5\%}}" in table.latex("a")


def test_latex_has_a_label_and_a_short_caption():
    table = Table("Table 3: Short.", [("", "a")], [["1"]], ["A note."], ["Signature: docs:3"])
    lines = table.latex("table3").splitlines()
    assert lines[-5:-1] == [
        r"\caption{Short.}",
        r"\label{tab:table3}",
        r"\parbox{\linewidth}{\footnotesize A note.}",
        "% Signature: docs:3",
    ]
