"""One definition of a current result, which the workflow and the audit both follow."""

import json
import os
import random
import shutil

import pandas as pd
import pytest

from tests import synthetic
from tests.project import LM, PLUS, Project
from tgvae.files import sha256

NEWS = {"config": ["datasets=news"]}
SMALL = {
    "corpora": {
        "mine": {"source": {"path": "mine.txt"}, "vocabulary": {"min_count": 2, "topic_min_documents": 2}}
    },
    "external": {"own": {"python": "own:run"}, "given": {"log_probs": "given.csv"}},
    "studies": {
        "tiny": {"datasets": ["mine"], "rows": [{"model": "lm"}, {"model": "own"}, {"model": "given"}]}
    },
}
OWN_MODEL = """
from helper import NATS

def run(splits, seed):
    return {"log_probs": [s | {"log_prob": -NATS * s["tokens"]} for s in splits["test"]]}
"""


class Small:
    """A project on a user's own text, with a language model and two outside ones."""

    def __init__(self, project):
        self.project = project
        self.folder = project.folder
        self.results = project.folder / "results/tiny"
        self.config = json.loads(json.dumps(SMALL))

    def copy(self, folder, with_results=True):
        twin = Small(self.project.copy(folder) if with_results else Project(folder))
        twin.config = json.loads(json.dumps(self.config))
        for name in ("mine.txt", "own.py", "helper.py", "given.csv"):
            if (self.folder / name).exists():
                shutil.copy2(self.folder / name, folder)
        return twin

    def run(self, *arguments):
        return self.project.snakemake(*arguments, overlay=json.dumps(self.config))

    def is_done(self):
        """By the workflow's own account, which the audit must share."""
        nothing_to_do = "Nothing to be done" in self.run("-n").stdout
        assert self.project.passes_audit() == nothing_to_do
        return nothing_to_do

    def give(self, nats):
        assert self.run("export").returncode == 0
        text = pd.read_json(self.results / "export/mine.jsonl", lines=True).query("split == 'test'")
        text.assign(log_prob=-nats * text.tokens).to_csv(self.folder / "given.csv", index=False)
        os.utime(self.folder / "given.csv", (1, 1))

    def perplexities(self):
        scores = pd.read_csv(self.results / "metrics.csv").query("metric == 'ppl' and split == 'test'")
        return scores.set_index("model").value.round(1).to_dict()


@pytest.fixture(scope="module")
def finished(tmp_path_factory, warm_server):
    small = Small(Project(tmp_path_factory.mktemp("small")))
    (small.folder / "mine.txt").write_text("\n".join(synthetic.texts(60)))
    (small.folder / "own.py").write_text(OWN_MODEL)
    (small.folder / "helper.py").write_text("NATS = 1")
    small.give(2)
    run = small.run()
    assert run.returncode == 0, run.stdout
    return small


@pytest.fixture
def small(finished, tmp_path):
    return finished.copy(tmp_path / "copy")


def test_a_killed_job_is_done_again_after_a_change_of_its_settings(twin):
    overlay = "studies: {tiny: {rows: [{model: lm}], settings: {likelihood: {documents: 2}}}}"
    twin.set_traps("die", f"{LM}/likelihood.json")
    assert twin.snakemake(**NEWS, overlay=overlay).returncode
    assert f"perplexity/{LM}" in twin.planned(overlay)


def test_a_deleted_record_is_made_again(twin):
    (twin.folder / f"results/tiny/records/{LM}.json").unlink()
    assert twin.planned() == {f"record/{LM}", "tables/study", "figures/study", "page/study"}


def test_times_and_snakemakes_own_memory_count_for_nothing(twin):
    shutil.rmtree(twin.folder / "results/tiny/.snakemake")
    for age, path in enumerate(sorted((twin.folder / "results").rglob("*"))):
        os.utime(path, (4e9 - age, 4e9 - age))
    with twin.edited("workflow/rules/steps.smk", lambda rules: rules.replace(b" -m tgvae", b" -u -m tgvae")):
        assert twin.planned() == set()
        assert twin.passes_audit()
    with twin.edited(f"results/tiny/cells/{LM}/samples.json", lambda samples: samples + b" "):
        assert f"generate/{LM}" in twin.planned()


def test_an_edit_that_leaves_the_weights_alone_still_draws_the_samples_again(twin):
    edit = b"TGVAEPlus.guidance = 1.0"
    with twin.edited("tgvae/models/tgvae_plus.py", lambda code: code + edit):
        assert twin.snakemake(f"records/{PLUS}.json", **NEWS).returncode == 0
    assert json.loads((twin.folder / f"results/tiny/cells/{PLUS}/samples.json").read_text())["guidance"] == 1


def test_a_forged_record_is_made_again_or_keeps_failing(small, finished):
    record = small.results / "records/mine_lm_s1.json"
    honest = sha256(record)
    record.write_text(record.read_text().replace('"value": ', '"value": 1', 1))
    forged = record.read_text()
    assert not small.is_done()
    assert small.run().returncode == 0
    assert sha256(record) == honest

    record.write_text(forged)
    lineage = small.results / "lineage/record/mine_lm_s1.json"
    lineage.write_text(lineage.read_text().replace(honest, sha256(record)))
    assert small.run().returncode == 0
    assert not small.project.passes_audit()


def test_a_source_that_is_missing_or_another_is_never_current(small):
    small.config["corpora"]["mine"]["source"]["path"] = "mnie.txt"
    run = small.run()
    assert run.returncode and "The corpus `mine` is missing" in run.stdout
    assert not small.project.passes_audit()
    (small.folder / "mnie.txt").write_text("\n".join(synthetic.texts(60, seed=5)))
    assert not small.is_done()


def test_an_outside_model_follows_its_helpers_and_its_files(small):
    assert small.perplexities().items() >= {"own": 2.7, "given": 7.4}.items()
    (small.folder / "helper.py").write_text("NATS = 2.0")
    small.give(1)
    assert small.run().returncode == 0
    assert small.perplexities().items() >= {"own": 7.4, "given": 2.7}.items()
    traced = small.project.python("-m", "tgvae", "lineage", small.results / "metrics.csv", "--metric", "ppl")
    assert "external/given.csv" in traced.stdout

    (small.folder / "given.csv").unlink()
    assert small.run().returncode == 0
    assert "given" not in small.perplexities()
    assert small.is_done()


def any_result(small, draw):
    kept = ("data", "models", "cells", "records", "lineage", "tables", "figures")
    files = [path for name in kept for path in sorted((small.results / name).rglob("*.*"))]
    return draw.choice([path for path in files if "export" not in path.parts])


def delete(small, draw):
    any_result(small, draw).unlink()


def forge(small, draw):
    """Its time stays. What a lineage entry says of the machine is anyone's claim, so that is cut short."""
    path = any_result(small, draw)
    times = path.stat()
    content = path.read_bytes()
    path.write_bytes(content[:-9] if "lineage" in path.parts else content.replace(b"1", b"2", 1) + b" ")
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def touch(small, draw):
    any_result(small, draw).touch()


def change_a_setting(small, draw):
    group, key = draw.choice([("likelihood", "documents"), ("sampling", "seed"), ("training", "steps")])
    settings = small.config["studies"]["tiny"].setdefault("settings", {})
    settings.setdefault(group, {})[key] = draw.randint(2, 5)


def edit_the_helper(small, draw):
    (small.folder / "helper.py").write_text(f"NATS = {draw.random()}")


def kill_a_job(small, draw):
    change_a_setting(small, draw)
    small.project.set_traps("die", draw.choice(["mine_lm_s1.json", "metrics.json"]))
    small.run()


@pytest.mark.parametrize("seed", range(int(os.environ.get("TGVAE_TEST_SEEDS", 1))))
def test_after_random_harm_a_run_that_succeeds_equals_one_from_nothing(seed, small, tmp_path):
    draw = random.Random(seed)
    harms = [delete, delete, forge, forge, touch, change_a_setting, edit_the_helper, kill_a_job]
    draw.shuffle(harms)
    for first, second in zip(harms[::2], harms[1::2], strict=True):
        first(small, draw)
        second(small, draw)
        if not small.is_done():
            shutil.rmtree(small.folder / "traps", ignore_errors=True)
            (small.folder / "sitecustomize.py").unlink(missing_ok=True)
            run = small.run()
            assert run.returncode == 0, run.stdout
            assert small.project.passes_audit()
    assert small.is_done()
    fresh = small.copy(tmp_path / "fresh", with_results=False)
    assert fresh.run().returncode == 0
    assert small.project.metrics() == fresh.project.metrics()
