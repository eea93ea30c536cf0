"""Verdicts and marks, from records whose right answer is known."""

import math
import shutil
import subprocess

import numpy as np
import pytest

from tests.project import ROOT
from tests.test_formats import AWKWARD
from tgvae.config.report import Dataset, Report
from tgvae.config.scoring import Cell
from tgvae.metrics.record import Record
from tgvae.metrics.score import Score
from tgvae.report.findings import findings
from tgvae.report.formats import Best
from tgvae.report.intervals import borrowed_interval, paired_interval, pooled_spread, seed_interval
from tgvae.report.matching import with_matched_steering
from tgvae.report.results import Results
from tgvae.report.score_tables import perplexity
from tgvae.report.verdicts import verdicts

DOCUMENTS = np.linspace(-1, 1, 50)  # how much harder than average each is, for every model


def record(model, seed, ppl, steps=100, corpus="same", hidden=8, topics=50, valid=None, elbo=None):
    shape = {"topics": topics, "flows": 10} if "tgvae" in model else {}
    values = {("ppl", "test"): ppl, ("ppl", "valid"): valid or ppl}
    if elbo:
        values |= {("ppl_elbo", "test"): elbo, ("kl", "test"): 1}
    settings = {"architecture": {"network": {"hidden": hidden}, "summary": None}}
    return Record(
        format=1,
        cell=Cell(dataset="imdb", model=model, seed=seed, **shape),
        scores=[Score(m, v, "", split, tuple(math.log(v) + DOCUMENTS)) for (m, split), v in values.items()],
        corpus={"fingerprint": corpus, "train_tokens": 2e7, "train_docs": 900},
        training={"budget": {"steps": steps, "batch": 1}, "steps": steps, "ended": "budget", "tokens": 6e7},
        lineage=[{"step": "train", "settings": settings}],
    )


def of_records(records):
    cells = [each.cell for each in records]
    report = Report(cells=cells, split="test", datasets={"imdb": Dataset(task="text", metric="ppl")})
    return Results(report, records)


def seeds(model, values, **options):
    return [record(model, seed, ppl, **options) for seed, ppl in enumerate(values, 1)]


def judged(records, claim="TGVAE beats the language model, by importance weighting"):
    """The verdict and its evidence."""
    return next(row[2:4] for row in verdicts(of_records(records)).rows if row[1] == claim)


@pytest.mark.parametrize(
    ("tgvae", "options", "verdict", "evidence"),
    [
        ([72, 72.9, 71.1], {}, "supported", "-10.0% (-10.0% to -10.0%)"),
        ([88, 89, 87], {}, "not reproduced at this scale", "+10.0%"),
        ([88, 89, 87], {"hidden": 600}, "contradicted", "+10.0%"),
        ([79.9, 80, 76], {}, "inconclusive", "78.6 for tgvae"),  # ahead in every seed, but within the noise
        ([72], {}, "supported", "borrowed from 1 replicated"),
        ([78], {}, "inconclusive", "borrowed from 1 replicated"),
        ([72, 73, 71], {"steps": 200}, "inconclusive", "unequal budgets"),
        ([72, 73, 71], {"corpus": "other"}, "inconclusive", "not scored on the same text"),
        ([], {}, "not run", ""),
    ],
)
def test_verdict(tgvae, options, verdict, evidence):
    found = judged(seeds("lm", [80, 81, 79]) + seeds("tgvae", tgvae, **options))
    assert found[0] == verdict
    assert evidence in found[1]


def test_a_longer_run_of_ours_is_marked_and_makes_no_other_run_short():
    records = seeds("lm", [80]) + seeds("tgvae", [79], steps=50) + seeds("tgvae-plus", [60], steps=300)
    assert [row[1] for row in perplexity(of_records(records)).rows if row[0] != "– published"] == [
        "80.0",
        "79.0†",
        "60.0§",
    ]


def test_an_outside_model_is_paired_with_a_variant_too():
    def as_variant(records, name):
        return [r.model_copy(update={"cell": r.cell.model_copy(update={"variant": name})}) for r in records]

    outside = as_variant(seeds("mine", [72, 72.9, 71.1]), "external")
    records = outside + as_variant(seeds("tgvae", [80, 81, 79]), "free-bits")
    found = judged(records, "mine (external) beats tgvae (free-bits), on a budget that is not known")
    assert found[0] == "supported" and "-10.0% (-10.0% to -10.0%)" in found[1]


def test_findings_say_what_was_found_beside_the_paper_and_at_what_scale():
    found = findings(of_records(seeds("lm", [80, 81, 79]) + seeds("tgvae", [72, 73, 71], elbo=75)))
    verdict, perplexities, bound, scale = (text for _, _, text in found.rows)
    assert verdict.startswith("The paper's claims stand at: 2 supported")
    assert perplexities.startswith("tgvae (K=10, T=50) has 72.0, lm has 80.0 (published: 72.14).")
    assert "has 75.0 (published: 59.45)" in bound
    assert "8 hidden units, and the longest run took 3.0 passes over 900 documents with 20M tokens" in scale
    one_seed = findings(of_records(seeds("lm", [80]) + seeds("tgvae", [40])))
    assert "decides none of the paper's claims, since a verdict takes 3 seeds" in one_seed.rows[0][2]


def test_our_own_model_supports_no_claim_of_the_paper():
    table = verdicts(of_records(seeds("lm", [80, 81, 79]) + seeds("tgvae-plus", [9, 9, 9])))
    assert {row[2] for row in table.rows if "ours" not in row[1]} == {"not run"}


def test_without_replicated_rows_one_seed_decides_nothing():
    verdict, evidence = judged(seeds("lm", [80]) + seeds("tgvae", [40]))
    assert verdict == "inconclusive"
    assert "too few seeds" in evidence


def test_a_claim_takes_the_best_row_on_validation_text_and_never_on_test_text():
    lucky = seeds("tgvae", [60, 61, 59], topics=50, valid=90)
    chosen = seeds("tgvae", [72, 73, 71], topics=10, valid=70)
    assert "72.0 for tgvae (K=10, T=10)" in judged(seeds("lm", [80, 81, 79]) + lucky + chosen)[1]


def test_the_two_bounds_are_judged_apart():
    records = seeds("lm", [80, 81, 79]) + seeds("tgvae", [72, 73, 71], elbo=95)
    assert judged(records)[0] == "supported"
    assert judged(records, "TGVAE beats the language model, by the ELBO")[0] == "not reproduced at this scale"


def test_steering_is_compared_in_the_middle_of_the_fluency_that_both_models_span():
    def guided(model, *points):
        curve = {
            guidance: [Score("test_bleu4", bleu, ""), Score("steering", steering, "", parts=(steering,))]
            for guidance, (bleu, steering) in enumerate(points)
        }
        cell = Cell(dataset="imdb", model=model, topics=10, seed=1)
        return record(model, 1, 80).model_copy(update={"cell": cell, "by_guidance": curve})

    records = [guided("tgvae-plus", (0.30, 0.4), (0.20, 0.8)), guided("lm-steered", (0.275, 0.6), (0.125, 1))]
    matched = with_matched_steering(of_records(records)).all
    assert [each.score("steering_matched").value for each in matched] == pytest.approx(
        [0.65, 0.7]
    )  # at 0.2375


@pytest.mark.parametrize(
    ("vae", "options", "best"),
    [
        ([70, 71.1, 69], {}, ["70.0 ± 1.1"]),
        ([79, 82, 77], {}, []),
        ([70], {}, []),
        ([70, 71, 69], {"steps": 50}, []),
    ],
)
def test_a_best_value_needs_equal_budgets_and_a_clear_lead(vae, options, best):
    table = perplexity(of_records(seeds("lm", [80, 81, 79]) + seeds("vae", vae, **options)))
    assert [entry for row in table.rows for entry in row if isinstance(entry, Best)] == best


def test_a_published_bound_stands_under_the_bound():
    table = perplexity(of_records(seeds("tgvae", [70])))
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


def test_a_borrowed_spread_seldom_tells_equal_models_apart():
    random, wrong = np.random.default_rng(0), []
    for _ in range(300):
        first, second = random.normal(size=(2, 1, 1)) + random.normal(0, 0.01, (2, 1, 5))
        low, high = borrowed_interval(first, second, pooled_spread(random.normal(size=(2, 3))))
        wrong.append(not low < 0 < high)
    assert 0.01 < np.mean(wrong) < 0.1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles(tmp_path):
    published = sorted(ROOT.glob("results/reference/*/tables/*.tex"))
    body = AWKWARD.latex("a") + "".join(rf"\input{{{path}}}\clearpage " for path in published)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx,color}\begin{document}"
    (tmp_path / "all.tex").write_text(preamble + body + r"\end{document}", "utf-8")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout
