"""GPUs, threads, and what jobs ask of Slurm. Tests marked `slurm` run under `make test-slurm`."""

import json
import os
import re
import shutil

import pytest

from tests.project import CELLS, LM, ROOT, Project
from tgvae.cluster.gpus import gpus
from tgvae.cluster.needs import Needs
from tgvae.cluster.site import Site, read_site
from tgvae.pipeline.resolving import read_config, resolve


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
    """The driver is a stand-in, so the jobs are given GPUs and then run on the CPU."""
    twin = project.copy(tmp_path)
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


def test_needs_follow_the_step_and_the_cells_size():
    config = read_config([ROOT / "config.yaml"])
    site = Site(account=123, partition="cpu", gpu_partition="gpu", gpu_type="a100", longest_minutes=60)
    small, large = (Needs(resolve(config, name), site, has_gpu=True) for name in ("quick", "open"))
    training = large.of("train", "imdb_lm_s1", attempt=1)
    assert training.items() >= {"gpu": 1, "slurm_partition": "gpu", "gpu_model": "a100"}.items()
    assert all(training[key] > small.of("train", "news_lm_s1", 1)[key] for key in ("mem_mb", "runtime"))
    scoring = {"gpu": 0, "slurm_partition": "cpu", "gpu_model": None, "slurm_account": "123"}
    assert large.of("score", "imdb_lm_s1", 1).items() >= scoring.items()
    assert large.of("train", "imdb_lm_s1", attempt=9)["runtime"] == 60
    on_cpus = Needs(large.study, site, has_gpu=False)
    assert 60 * on_cpus.training_retries >= on_cpus.minutes("train", "imdb_tgvae_T50_K10_s1") > 600


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{partiton: cpu, longest_minutes: 60}", "Did you mean `partition`"),
        ("", "`longest_minutes` is missing.*docs/cluster.md"),
        ("partition: [cpu", "not valid YAML(.|\n)*line 1"),
    ],
)
def test_a_fault_in_the_site_file_is_named(content, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "site.yaml").write_text(content)
    with pytest.raises(SystemExit, match=rf"site\.yaml.*{message}"):
        read_site()


@pytest.mark.slurm
def test_a_study_runs_on_slurm_and_a_job_out_of_time_carries_on(tmp_path):
    project = Project(tmp_path).with_plain_processes()
    site = {"partition": "main", "modules": ["python/3.15"], "longest_minutes": 1, "poll_seconds": 2}
    (tmp_path / "site.yaml").write_text(json.dumps(site | {"accounting": False}))
    path = program(tmp_path / "bin", "module", f'echo "$SLURM_JOB_ID $*" >> "{tmp_path}/modules.txt"')
    project.environment |= {"PATH": path + project.environment["PATH"], "TGVAE_DATA": None}
    # The first try is slowed down, so that Slurm has to stop it on a machine of any speed.
    (tmp_path / "sitecustomize.py").write_text(
        "import glob, sys, time\n"
        "if '[\"train\",' in str(sys.orig_argv) and not glob.glob('.work/train/*/*.checkpoint'):\n"
        "    from tgvae.training.stepper import Stepper\n"
        "    Stepper.take_loss = lambda self, real=Stepper.take_loss: time.sleep(5) or real(self)\n"
    )
    source = {"wheel": None, "sha256": None, "url": next(project.data.glob("*.whl")).as_uri()}
    study = {
        "datasets": ["news"],
        "rows": [{"model": "lm", "settings": {"training": {"steps": 1000, "patience": 9}}}],
    }
    overlay = json.dumps({"corpora": {"news": {"source": source}}, "studies": {"tiny": study}})
    run = project.snakemake(overlay=overlay)
    assert run.returncode == 0, run.stdout
    assert "localrule download" in run.stdout and "TIMEOUT" in run.stdout
    assert re.search(
        r"carrying on from step \d", (tmp_path / f"results/tiny/logs/train/{LM}.log").read_text()
    )
    loaded = (tmp_path / "modules.txt").read_text()
    jobs = set(re.findall(r"(\d+) load python/3\.15", loaded))
    assert len(jobs) == 8  # corpus, train twice, perplexity, generate, two of scoring, report
    assert project.passes_audit()

    on_slurm = (tmp_path / "results/tiny/metrics.csv").read_text()
    shutil.rmtree(tmp_path / "results")
    for name in ("site.yaml", "sitecustomize.py"):
        (tmp_path / name).unlink()
    assert project.snakemake(overlay=overlay).returncode == 0
    assert (tmp_path / "results/tiny/metrics.csv").read_text() == on_slurm
