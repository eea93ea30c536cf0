"""DVC with a real remote, from one clone to another."""

import json
import os
import re
import shutil

import yaml

from tests.project import ROOT, WARM, Project


def do(project, *command):
    run = project.run(*command)
    assert run.returncode == 0, run.stdout
    return run.stdout


def commit(project):
    do(project, "git", "add", "--all", "--", ".", ":!my data")
    do(project, "git", "-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "-m", "A run")


def test_results_travel_with_dvc(tmp_path, warm_server):
    home = Project(tmp_path / "home")
    for name in ("dvc.yaml", ".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore"):
        (home.folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, home.folder / name)
    config, tiny = (yaml.safe_load((home.folder / name).read_text()) for name in ("config.yaml", "tiny.yaml"))
    config["corpora"]["news"]["vocabulary"] |= tiny["corpora"]["news"]["vocabulary"]
    config["corpora"]["news"]["npmi_reference"] = None
    config["studies"]["quick"] = tiny["studies"]["tiny"] | {"datasets": ["news"], "rows": [{"model": "lm"}]}
    (home.folder / "config.yaml").write_text(yaml.dump(config))
    do(home, "git", "init")
    do(home, "dvc", "remote", "add", "--default", "shelf", tmp_path / "remote")
    do(home, "dvc", "repro", "quick")
    commit(home)

    config["studies"]["quick"]["settings"]["likelihood"]["documents"] = 2
    (home.folder / "config.yaml").write_text(yaml.dump(config))
    assert "rule train" not in do(home, "dvc", "repro", "quick")
    params, metrics = (
        json.loads(re.search("{.*}", do(home, "dvc", kind, "diff", "--json"))[0])
        for kind in ("params", "metrics")
    )
    assert params == {"config.yaml": {"studies.quick.settings.likelihood.documents": {"old": None, "new": 2}}}
    assert list(metrics["results/quick/metrics.json"]) == ["news.lm.ppl"]
    commit(home)
    do(home, "dvc", "push")

    do(home, "git", "clone", ".", tmp_path / "away")
    away = home
    away.folder = tmp_path / "away"
    away.environment |= {"PYTHONPATH": f"{away.folder}{os.pathsep}{WARM}", "TGVAE_DATA": None}
    do(away, "dvc", "pull", "--allow-missing")
    assert "the audit passed" in do(away, "python", "-m", "tgvae", "audit")
    assert "Nothing to be done" in do(away, "snakemake", "--cores", "all")
    assert "up to date" in do(away, "dvc", "status", "quick")
