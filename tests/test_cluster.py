"""GPUs, threads, and what jobs ask of Slurm. Tests marked `slurm` run under `make test-slurm`."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import torch
import yaml

from tests.project import CELLS, LM, ROOT
from tgvae.cluster.needs import Needs
from tgvae.cluster.site import Site, read_site
from tgvae.config.schema import DEFAULTS
from tgvae.config.validation import read_yaml
from tgvae.doctor import graphs
from tgvae.gpus import INSTALL, diagnosis, gpus
from tgvae.pipeline import cost
from tgvae.pipeline.measured import Measured
from tgvae.pipeline.resolving import check, merge, read_config, resolve


def program(folder, name, script):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    return str(folder) + os.pathsep


def three_gpus(folder):
    return program(
        folder / "bin", "nvidia-smi", 'for n in 0 1 2; do echo "GPU $n: Card (UUID: GPU-a$n)"; done'
    )


@pytest.mark.parametrize(
    ("visible", "expected"),
    [(None, ["GPU-a0", "GPU-a1", "GPU-a2"]), ("2, 0", ["2", "0"]), ("1,-1,2", ["1"]), ("", []), ("-1", [])],
)
def test_gpus_honour_cuda_visible_devices(visible, expected, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", three_gpus(tmp_path) + os.environ["PATH"])
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible or "")
    if visible is None:
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    assert gpus() == expected


def test_cells_spread_over_the_gpus(project, tmp_path):
    """The driver is a stand-in and its cards pass for usable, so jobs are given GPUs and run on the CPU."""
    twin = project.copy(tmp_path)
    with (twin.folder / "tgvae/gpus.py").open("a") as file:
        file.write("\n\ndef unusable():\n    return None\n")
    twin.environment |= {
        "PATH": three_gpus(tmp_path) + twin.environment["PATH"],
        "CUDA_VISIBLE_DEVICES": "7,5",
    }
    run = twin.snakemake("--forcerun", "train", "--until", "train", config=["datasets=news"])
    dealt = re.findall(r"on GPU (.*)", run.stdout)
    assert len(dealt) == len(CELLS) and sorted(dealt[:2]) == ["5", "7"]
    assert re.search(r"Provided resources: gpu=\D*2", run.stdout)
    assert "results are kept" not in run.stdout  # what is forced is done again


def test_a_job_keeps_to_its_threads(twin):
    lineage = f"lineage/train/{LM}.json"
    assert twin.with_plain_processes().snakemake(lineage, "--force", config=["datasets=news"]).returncode == 0
    entry = json.loads((twin.folder / "results/tiny" / lineage).read_text())
    assert entry["hardware"]["threads"] == 1
    assert "nltk" not in entry["packages"]  # so it ran again, and in a process of its own


def needs(study, site=None, has_gpu=False, reference=Path("none")):
    resolved = resolve(read_config([ROOT / "config.yaml"]), study)
    return Needs(resolved, site, has_gpu, Measured(resolved, reference))


def test_needs_follow_the_step_and_the_cells_size():
    places = {"partition": "cpu", "gpu_partition": "gpu", "gpu_type": "a100-80gb", "gpu_qos": "high"}
    site = Site(account=123, qos="low", options=["--mail-user=a b"], longest_minutes=60, **places)
    small, large = (needs(name, site, has_gpu=True) for name in ("quick", "open"))
    training = large.of("train", "imdb_lm_s1", attempt=1)
    assert training.items() >= {"slurm_partition": "gpu", "qos": "high", "slurm_account": "123"}.items()
    assert training["slurm_extra"] == "--no-requeue '--mail-user=a b' --gpus-per-node=a100-80gb:1"
    assert all(training[key] > small.of("train", "news_lm_s1", 1)[key] for key in ("mem_mb", "runtime"))
    scoring = large.of("score", "imdb_lm_s1", 1)
    assert (scoring["slurm_partition"], scoring["qos"], "gpu" in scoring["slurm_extra"]) == (
        "cpu",
        "low",
        False,
    )
    assert large.of("train", "imdb_lm_s1", attempt=9)["runtime"] == 60
    on_cpus = needs("open", site)
    assert 60 * on_cpus.training_retries >= on_cpus.minutes("train", "imdb_tgvae_T50_K10_s1") > 600
    asked = [(large, "imdb_lm_s1", False), (large, "imdb_lm_s1", True), (small, "news_lm_s1", False)]
    assert [each.gpu("train", cell, slow) for each, cell, slow in asked] == ["needed", "wanted", "wanted"]


def test_requests_and_costs_come_from_a_published_record_of_the_same_settings(tmp_path):
    graph = needs("open").measured.graph
    lineage = [
        {"step": job.step.name, "settings": job.public_settings, "outputs": dict.fromkeys(job.written)}
        | {"seconds": 600, "peak_mb": 4000, "hardware": {"gpu": "A100"}}
        for job in graph.jobs_of("imdb_lm_s1")
    ]
    (tmp_path / "records").mkdir()
    (tmp_path / "records/a.json").write_text(json.dumps({"lineage": lineage}))
    known = needs("open", has_gpu=True, reference=tmp_path)
    assert known.of("train", "imdb_lm_s2", 1).items() >= {"runtime": 10 + 4 * 10, "mem_mb": 6000}.items()
    described = cost.describe(known.study, [known.study.plans["imdb_lm_s2"]], known.measured)
    assert re.fullmatch(r".*CPU core \(an estimate.*, or 30 min of a GPU \(as measured\)", described)

    lineage[0]["settings"]["steps"] += 1
    (tmp_path / "records/a.json").write_text(json.dumps({"lineage": lineage}))
    guessed = needs("open", has_gpu=True)
    assert needs("open", None, True, tmp_path).of("train", "imdb_lm_s1", 1) == guessed.of(
        "train", "imdb_lm_s1", 1
    )


@pytest.mark.parametrize(
    ("card", "cuda", "said"),
    [
        ("NVIDIA A100, 535.104.05, 8.0", "13.2", "needs driver 580, and this is 535.*whl/cu126"),
        ("Tesla V100, 580.65, 7.0", "13.2", "no code for compute capability 7.0.*whl/cu126"),
        ("NVIDIA H100, 580.65, 9.0", None, "for CPUs only.*whl/cu130"),
        ("NVIDIA B200, 590.1, 10.0", "12.6", "no code for compute capability 10.0.*whl/cu130"),
        ("NVIDIA B200, 570.1, 10.0", "13.2", "No build of PyTorch runs"),
        ("NVIDIA H100, 580.65, 9.0", "13.2", "suits the card: it is busy"),
        ("Field compute_cap is not valid", "13.2", "driver 525 or later"),
    ],
)
def test_a_card_that_torch_cannot_use_gets_its_cause_and_a_build(card, cuda, said):
    assert re.search(said, diagnosis(card, cuda, "it is busy"))


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine on which CUDA fails")
def test_on_such_a_card_a_small_study_goes_on_and_a_large_one_trains_nothing(twin, tmp_path):
    answers = 'case $1 in -L) echo "GPU 0: V100 (UUID: GPU-a)";; *) echo "Tesla V100, 535.1, 7.0";; esac'
    path = program(tmp_path / "bin", "nvidia-smi", answers) + twin.environment["PATH"]
    twin.environment |= {"PATH": path, "CUDA_VISIBLE_DEVICES": None}
    small = twin.snakemake(f"lineage/train/{LM}.json", "--force", config=["datasets=news"])
    assert small.returncode == 0 and "cannot use Tesla V100" in small.stdout and "on the CPU" in small.stdout
    large = twin.snakemake("-n", overlay="study: open")
    assert "make TORCH=cu126" in large.stdout and "trains none of" in large.stdout
    doctor = twin.tgvae("doctor", "paper")
    assert doctor.returncode == 1
    assert re.findall(r"FAULT  (\w+ \w+)", doctor.stdout) == ["PyTorch cannot", *["The corpus"] * 4]


def test_make_takes_the_build_of_torch():
    def commands(*variables):
        asked = ["make", "--dry-run", "--always-make", "all", *variables]
        return subprocess.run(asked, cwd=ROOT, capture_output=True, text=True, check=True).stdout

    assert INSTALL.format("cu126") in commands("TORCH=cu126") and "index-url" not in commands()


def test_the_doctor_compares_each_kind_of_model_and_says_how_to_turn_bad_graphs_off(monkeypatch):
    """On a CPU both runs are eager, so a stepper that ignores its learning rate stands for a bad graph."""
    small = read_yaml(DEFAULTS)
    small["defaults"]["network"] |= {"embedding": 16, "hidden": 16}
    for name, value in {"read_yaml": lambda path: small, "BATCH": 4, "WORDS": 200, "STEPS": 10}.items():
        monkeypatch.setattr(graphs, name, value)
    found = list(graphs.compared(torch.device("cpu")))
    assert len(found) == 15 and all(is_fine for is_fine, _ in found)
    assert not check(
        merge(read_yaml(ROOT / "config.yaml"), yaml.safe_load(graphs.SWITCH))
    ).defaults.training.cuda_graphs

    class Frozen(graphs.Stepper):
        def __init__(self, model, pieces, batch, cuda_graphs):
            super().__init__(model, pieces, batch, False)
            self.factor = 0 if cuda_graphs else 20

        def __call__(self, length, rows, learning_rate, kl_weight):
            super().__call__(length, rows, self.factor * learning_rate, kl_weight)

    first = next(graphs.kinds())
    monkeypatch.setattr(graphs, "kinds", lambda: [first])
    monkeypatch.setattr(graphs, "Stepper", Frozen)
    found = list(graphs.compared(torch.device("cpu")))
    assert not found[0][0] and graphs.SWITCH in found[-1][1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{partiton: cpu, longest_minutes: 60}", "Did you mean `partition`"),
        ("{gpu_qos: high, longest_minutes: 60}", "`gpu_qos` needs a `gpu_partition`"),
        ("{modules: [python], longest_minutes: 60}", "MODULESHOME is not set"),
        ("", "`longest_minutes` is missing.*docs/cluster.md"),
        ("partition: [cpu", "not valid YAML(.|\n)*line 1"),
    ],
)
def test_a_fault_in_the_site_file_is_named(content, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MODULESHOME", raising=False)
    (tmp_path / "site.yaml").write_text(content)
    with pytest.raises(SystemExit, match=rf"site\.yaml.*{message}"):
        read_site()
