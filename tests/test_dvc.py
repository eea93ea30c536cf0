"""DVC with a real remote, from one clone to another."""

import json
import re

import yaml

from tests import synthetic
from tests.project import ROOT, Project


def do(project, *command):
    run = project.run(*command)
    assert run.returncode == 0, run.stdout
    return run.stdout


def commit(project):
    do(project, "git", "add", "--all", "--", ".", ":!my data")
    do(project, "git", "-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "-m", "A run")


def dvc(project, *arguments):
    said = do(project, "dvc", *arguments)
    assert not re.search(r"(?m)^(WARNING|ERROR)", said), said
    return said


def test_a_users_project_travels_with_dvc(tmp_path, warm_server):
    home = Project(tmp_path / "tools")
    corpus = tmp_path / "articles.txt"
    corpus.write_text("\n".join(synthetic.texts(60)))
    do(home, "python", "-m", "tgvae", "init", tmp_path / "home", "--corpus", corpus)
    home.folder = tmp_path / "home"
    assert (home.folder / "dvc.yaml").read_text() == (ROOT / "dvc.yaml").read_text().replace("quick", "mine")
    config = yaml.safe_load((home.folder / "config.yaml").read_text())
    tiny = yaml.safe_load((ROOT / "tests/tiny.yaml").read_text())["studies"]["tiny"]
    study = config["studies"]["mine"] = tiny | {"datasets": ["articles"], "rows": [{"model": "lm"}]}
    (home.folder / "config.yaml").write_text(yaml.dump(config))
    do(home, "git", "init")
    dvc(home, "init")
    for command in (["repro"], ["pull"], ["status"], ["metrics", "show"]):
        dvc(home, *command)
    dvc(home, "remote", "add", "--default", "shelf", tmp_path / "remote")
    commit(home)

    study["settings"]["likelihood"]["documents"] = 2
    (home.folder / "config.yaml").write_text(yaml.dump(config))
    assert "rule train" not in dvc(home, "repro")
    params, metrics = (
        json.loads(re.search("{.*}", dvc(home, kind, "diff", "--json"))[0]) for kind in ("params", "metrics")
    )
    assert params == {"config.yaml": {"studies.mine.settings.likelihood.documents": {"old": None, "new": 2}}}
    assert {file: list(changed) for file, changed in metrics.items()} == {
        "results/_scores/mine/articles_lm.main.json": ["ppl"]
    }

    corpus.write_text("\n".join(synthetic.texts(61)))
    said = dvc(home, "repro")
    assert "rule train" in said and "Read 61 documents" in said
    commit(home)
    dvc(home, "push")

    do(home, "git", "clone", ".", tmp_path / "away")
    away = home
    away.folder = tmp_path / "away"
    dvc(away, "pull")
    assert "the audit passed" in do(away, "python", "-m", "tgvae", "audit")
    assert "Nothing to be done" in dvc(away, "repro")
    assert not do(away, "git", "status", "--porcelain")
    assert "modified" not in dvc(away, "status")
    table = dvc(away, "metrics", "show").splitlines()
    assert table[0].split() == ["Path", "ppl", "test_bleu3"] and max(map(len, table)) < 80
