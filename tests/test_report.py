"""Verdicts and marks, from records whose right answer is known."""

import math
import shutil
import subprocess

import numpy as np
import pytest

from tests.test_formats import AWKWARD
from tgvae.config.report import Report
from tgvae.config.scoring import Cell
from tgvae.metrics.record import Record
from tgvae.metrics.score import Score
from tgvae.report.formats import Best
from tgvae.report.intervals import paired_interval, seed_interval
from tgvae.report.results import Results
from tgvae.report.score_tables import perplexity
from tgvae.report.verdicts import verdicts

DOCUMENTS = np.linspace(-1, 1, 50)  # how much harder than average each is, for every model


def record(model, seed, ppl, steps=100, corpus="same"):
    cell = Cell(
        dataset="imdb", model=model, seed=seed, topics=50 * ("tgvae" in model), flows=10 * ("tgvae" in model)
    )
    settings = {"architecture": {"network": {"hidden": 8}}}
    return Record(
        format=1,
        cell=cell,
        scores=[Score("ppl", ppl, "", "test", tuple(math.log(ppl) + DOCUMENTS))],
        corpus={},
        training={"budget": {"steps": steps, "batch": 1}, "steps": steps, "ended": "budget", "tokens": 1},
        lineage=[{"step": "train", "inputs": {"corpus.npz": corpus}, "settings": settings}],
    )


@pytest.fixture
def results(tmp_path):
    def build(**models):
        records = [
            record(model.replace("_", "-"), seed, ppl, **options)
            for model, (values, options) in models.items()
            for seed, ppl in enumerate(values)
        ]
        for each in records:
            (tmp_path / each.cell.name).write_text(each.model_dump_json())
        cells = [each.cell for each in records]
        report = Report(
            cells=cells,
            split="test",
            as_printed=[],
            published_tokens=[],
            paired=[],
            also_tested={},
        )
        return Results.load(report, [tmp_path / cell.name for cell in cells])

    return build


@pytest.mark.parametrize(
    ("tgvae", "options", "verdict", "evidence"),
    [
        ([72, 72.9, 71.1], {}, "supported", "-10.0% (-10.0% to -10.0%)"),
        ([88, 89, 87], {}, "contradicted", "+10.0%"),
        ([79.9, 80, 76], {}, "inconclusive", "78.6 for tgvae"),  # ahead in every seed, but within the noise
        ([72, 73], {}, "inconclusive", "too few seeds"),
        ([72, 73, 71], {"steps": 200}, "inconclusive", "unequal budgets"),
        ([72, 73, 71], {"corpus": "other"}, "inconclusive", "not scored on the same text"),
        ([], {}, "not run", ""),
    ],
)
def test_verdict(tgvae, options, verdict, evidence, results):
    table = verdicts(results(lm=([80, 81, 79], {}), tgvae=(tgvae, options), tgvae_plus=([9, 9, 9], {})))
    assert table.rows[0][1:3] == ["TGVAE beats the language model", verdict]
    assert evidence in table.rows[0][3]
    assert {row[2] for row in table.rows[1:] if "ours" not in row[1]} == {"not run"}


@pytest.mark.parametrize(
    ("vae", "options", "best"),
    [
        ([70, 71.1, 69], {}, ["70.0 ± 1.1"]),
        ([79, 82, 77], {}, []),
        ([70], {}, []),
        ([70, 71, 69], {"steps": 50}, []),
    ],
)
def test_a_best_value_needs_equal_budgets_and_a_clear_lead(vae, options, best, results):
    table = perplexity(results(lm=([80, 81, 79], {}), vae=(vae, options)))
    assert [entry for row in table.rows for entry in row if isinstance(entry, Best)] == best


def test_a_published_bound_stands_under_the_bound(results):
    table = perplexity(results(tgvae=([70], {})))
    assert dict(zip(table.header, table.rows[1], strict=True))["imdb ELBO PPL"] == "59.45 [1]"
    assert any(note.startswith("[1] Tu et al. 2023") and "reprint" in note for note in table.notes)


def test_t_interval_by_hand():
    assert seed_interval(np.array([1.0, 2, 3])) == pytest.approx(
        (2 - 4.303 / 3**0.5, 2 + 4.303 / 3**0.5), abs=1e-3
    )


@pytest.mark.parametrize(("seed_noise", "item_noise"), [(1, 0.1), (0.01, 1)])
def test_equal_models_are_seldom_told_apart(seed_noise, item_noise):
    random = np.random.default_rng(0)
    trials = (
        random.normal(0, seed_noise, (3, 1)) + random.normal(0, item_noise, (1, 20)) for _ in range(300)
    )
    assert np.mean([not low < 0 < high for low, high in map(paired_interval, trials)]) < 0.1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles(results, tmp_path):
    body = AWKWARD.latex() + perplexity(results(lm=([80, 81], {}), vae=([70], {"steps": 1}))).latex()
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx,color}\begin{document}"
    (tmp_path / "all.tex").write_text(preamble + body + r"\end{document}", "utf-8")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout
