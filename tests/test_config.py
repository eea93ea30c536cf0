from itertools import product
from pathlib import Path

import pytest
import yaml

from tgvae.config.schema import Config
from tgvae.errors import UserError
from tgvae.pipeline import cost
from tgvae.pipeline.resolving import check, merge, resolve
from tgvae.pipeline.tasks import SUMMARIES, TEXT
from tgvae.report.catalogue import FIGURES, those_for

ROOT = Path(__file__).parent.parent
BUILT_ON_LM = ("lm-cache", "lm-steered")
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
        ("models: {lm: {network: {dropout: [0.1, 2]}}}", "`models.lm.network.dropout` cannot be 2"),
        ("studies: {quick: {settings: {network: {hidden: []}}}}", "network.hidden` is an empty list"),
        ("studies: {quick: {settings: {likelihood: {samples: [2, 4]}}}}", "likelihood.samples` cannot be"),
        ("studies: {quick: {rows: [{model: tgvae, topics: [10, 1]}]}}", "needs `topics`"),
        ("studies: {quick: {settings: {network: {cell: lstm}}}}", "no choice of `network.cell`"),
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
    assert run.architecture.network.model_dump() == {
        "dropout": 0.5,
        "hidden": 2,
        "embedding": 3,
        "length": 4,
        "cell": "gru",
    }
    assert run.learning_rate == 0.01  # YAML reads 1e-2 as a string


def test_the_manual_explains_every_key():
    schema, manual = Config.model_json_schema(), (ROOT / "docs/config.md").read_text()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    assert [key for key in keys if f"{key}`" not in manual] == []


def plans(study, kind):
    """Without the transformers, which are compared with each other."""
    found = resolve(check(SHIPPED), study).plans.values()
    return [plan for plan in found if plan.task is kind and not plan.run.architecture.transformer]


@pytest.mark.parametrize("study", ["laptop", "desktop"])
def test_every_model_gets_the_same_trials(study):
    trials = {tuple((run.learning_rate, run.steps) for run in p.trials.values()) for p in plans(study, TEXT)}
    assert len(trials) == 1
    assert len(trials.pop()) == 3


@pytest.mark.parametrize("study", ["quick", "laptop", "desktop"])
def test_the_controls_take_the_weights_of_lm(study):
    resolved = resolve(check(SHIPPED), study)
    controls = {name: plan.cell for name, plan in resolved.plans.items() if plan.cell.model in BUILT_ON_LM}
    assert {cell.model for cell in controls.values()} == set(BUILT_ON_LM)
    assert resolved.bases == {name: f"{cell.dataset}_lm_s{cell.seed}" for name, cell in controls.items()}


def study_with(rows):
    overlay = f"studies: {{quick: {{seeds: [1, 2], summaries: {{datasets: []}}, rows: {rows}}}}}"
    return resolve(check(merge(SHIPPED, yaml.safe_load(overlay))), "quick")


def test_each_value_of_a_list_is_a_cell_of_the_models_that_read_it():
    sizes = "settings: {latent: {size: [2, 4]}, training: {learning_rate: [0.1]}}"
    study = study_with(f"[{{model: lm, {sizes}}}, {{model: vae, flows: [0, 1], seeds: [1], {sizes}}}]")
    latents = {name: plan.run.architecture.latent for name, plan in study.plans.items()}
    assert {name: latent and latent.size for name, latent in latents.items()} == {
        "news_lm_learning-rate-0.1_s1": None,
        "news_lm_learning-rate-0.1_s2": None,
        "news_vae_size-2.learning-rate-0.1_s1": 2,
        "news_vae_size-4.learning-rate-0.1_s1": 4,
        "news_vae_size-2.learning-rate-0.1_K1_s1": 2,
        "news_vae_size-4.learning-rate-0.1_K1_s1": 4,
    }


def test_with_trials_learning_rates_are_no_cells_and_seeds_share_them():
    study = study_with("[{model: lm, settings: {training: {learning_rate: [0.1, 0.2], trial_steps: 7}}}]")
    assert list(study.plans) == ["news_lm_s1", "news_lm_s2"]
    assert [(plan.run.learning_rate, plan.run.steps) for plan in study.trials.values()] == [
        (0.1, 7),
        (0.2, 7),
    ]


def test_a_control_with_other_settings_than_lm_trains_by_itself():
    assert study_with("[{model: lm}, {model: lm-cache, settings: {network: {hidden: 9}}}]").bases == {}


@pytest.mark.parametrize(
    ("study", "kind"),
    [("desktop", TEXT), ("open", TEXT), *product(["laptop", "paper"], [TEXT, SUMMARIES])],
)
def test_comparisons_have_equal_budgets_sizes_and_context(study, kind):
    runs = [plan.run for plan in plans(study, kind)]
    assert len({(run.steps, run.batch, run.architecture.network.hidden) for run in runs}) == 1
    assert {run.architecture.network.cell for run in runs} == {"gru"}
    assert len({run.architecture.topic_model.context for run in runs if run.architecture.topic_model}) == 1


@pytest.mark.parametrize("study", ["desktop", "open", "paper"])
def test_the_transformer_differs_from_its_control_only_in_its_topics(study):
    found = resolve(check(SHIPPED), study).plans
    ours, control = (found[f"imdb_tgvae-plus_{row}_s1"].run.model_dump() for row in ("T50", "control"))
    assert ours["architecture"]["network"]["cell"] == "transformer"
    assert control == merge(ours, {"architecture": {"topics": 0}})


def test_quick_gives_the_papers_model_the_budget_of_its_rivals():
    budgets = {plan.cell.name: plan.run.steps * plan.run.batch for plan in plans("quick", TEXT)}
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


@pytest.mark.parametrize("study", SHIPPED["studies"])
def test_every_study_has_a_figure(study):
    assert those_for(resolve(check(SHIPPED), study).report, FIGURES)
