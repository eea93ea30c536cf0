from itertools import product
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tgvae.config import cost
from tgvae.config.plan import SummaryPlan, TextPlan
from tgvae.config.schema import Config
from tgvae.config.study import check, merge, resolve
from tgvae.errors import UserError

ROOT = Path(__file__).parent.parent
SHIPPED = yaml.safe_load((ROOT / "config.yaml").read_text())


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("stduy: quick", "unknown key, `stduy`. Did you mean `study`"),
        ("study: quik", "no study named `quik`. Choose from: quick"),
        ("datasets: imdb", "no dataset in the study `quick` named `imdb`"),
        ("defaults: {network: {dropout: 2}}", "`defaults.network.dropout` cannot be 2"),
        (
            "studies: {open: {settings: {training: {setps: 1}}}}",
            "open.settings.training.setps`. Did you mean `steps`",
        ),
        ("variants: {unused: {netwrok: {}}}", "`variants.unused.netwrok`. Did you mean `network`"),
        ("models: {tgvae: {latent: {flow_as_printed: true}}}", "Only a named `variant`"),
        ("studies: {quick: {rows: [{model: gpt}]}}", "no model named `gpt`"),
        ("studies: {quick: {rows: [{model: tgvae}]}}", "needs `topics`"),
        ("studies: {quick: {summaries: {rows: [{model: mm-seq2seq}]}}}", "needs pictures"),
        ("studies: {quick: {datasets: [flickr8k]}}", "wrong place. It is a corpus for captions"),
        ("studies: {quick: {rows: [{model: lm, flows: 1}]}}", "has no `flows`"),
        ("studies: {quick: {rows: [{model: lm}, {model: lm}]}}", "news_lm_s1 twice"),
    ],
)
def test_a_fault_is_named_with_its_fix(overlay, message):
    with pytest.raises(UserError, match=message):
        check(merge(SHIPPED, yaml.safe_load(overlay)))


def test_settings_are_laid_over_each_other_in_order():
    overlay = """
    models: {lm: {network: {hidden: 2, embedding: 2, length: 2}}}
    variants: {v: {network: {embedding: 3, length: 3}, training: {learning_rate: 1e-2}}}
    studies:
      quick:
        settings: {network: {hidden: 1, dropout: 0.5}}
        rows: [{model: lm, variant: v, settings: {network: {length: 4}}}]
    """
    run = resolve(check(merge(SHIPPED, yaml.safe_load(overlay))), "quick").plans["news_lm_v_s1"].run
    assert run.architecture.network.model_dump() == {"dropout": 0.5, "hidden": 2, "embedding": 3, "length": 4}
    assert run.learning_rate == 0.01  # YAML reads 1e-2 as a string


def test_the_manual_explains_every_key():
    schema, manual = Config.model_json_schema(), (ROOT / "docs/config.md").read_text()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    assert [key for key in keys if f"{key}`" not in manual] == []


def plans(study, kind):
    return [plan for plan in resolve(check(SHIPPED), study).plans.values() if isinstance(plan, kind)]


def test_laptop_takes_each_models_best_recorded_trial():
    trials = pd.read_csv(ROOT / "results/reference/tuning/metrics.csv").query(
        "metric == 'ppl' and split == 'valid'"
    )
    groups = trials.groupby(["model", trials.topics > 0])  # the control of tgvae-plus has its own
    assert set(groups.size()) == {3}
    best = groups.value.idxmin().map(trials.variant)
    for plan in plans("laptop", TextPlan):
        assert f"lr-{plan.run.learning_rate}" == best[plan.cell.model, plan.cell.topics > 0]


@pytest.mark.parametrize(
    ("study", "kind"),
    [("desktop", TextPlan), ("open", TextPlan), *product(["laptop", "paper"], [TextPlan, SummaryPlan])],
)
def test_comparisons_have_equal_budgets_sizes_and_context(study, kind):
    runs = [plan.run for plan in plans(study, kind)]
    assert len({(run.steps, run.batch, run.architecture.network.hidden) for run in runs}) == 1
    assert len({run.architecture.topic_model.context for run in runs if run.architecture.topic_model}) == 1


def test_quick_gives_the_papers_model_the_budget_of_its_rivals():
    budgets = {plan.cell.name: plan.run.steps * plan.run.batch for plan in plans("quick", TextPlan)}
    assert budgets["news_tgvae_T10_K10_s1"] == budgets["news_lm_s1"] == budgets["news_tgvae-plus_T10_s1"]


def test_desktop_has_the_papers_grid_and_sizes_and_needs_no_gpu():
    desktop, trained_out = (resolve(check(SHIPPED), name) for name in ("desktop", "open"))
    assert desktop.threads == 1
    assert desktop.plans.keys() == {name for name in trained_out.plans if name.endswith("_s1")}
    for name, plan in desktop.plans.items():
        ours, papers = (p.run.architecture.model_dump() for p in (plan, trained_out.plans[name]))
        del ours["network"]["dropout"], papers["network"]["dropout"]
        assert ours == papers
        assert not cost.needs_gpu(desktop, plan) and cost.needs_gpu(trained_out, trained_out.plans[name])
