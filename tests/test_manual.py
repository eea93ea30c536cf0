"""The manual's commands, run from an installed package outside the checkout."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests import synthetic
from tests.project import ROOT, WARM
from tests.warm.warm import SOCKET
from tgvae.cli.main import main
from tgvae.config.corpus import Reading
from tgvae.pipeline import cost
from tgvae.pipeline.resolving import check, merge, resolve
from tgvae.project.advice import config_text
from tgvae.project.survey import Survey

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Laid over what `tgvae init` writes, for speed.
SHRUNK = {"training": {"steps": 20, "validations": 1}, "network": {"embedding": 8, "hidden": 8}}


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


def install(folder, target):
    """Into a new environment that borrows this one's libraries, but cannot see the checkout."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    (folder / "bin/snakemake").write_text('#!/bin/sh\nexec python -m snakemake "$@"\n')
    (folder / "bin/snakemake").chmod(0o755)
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    subprocess.run([folder / "bin/python", "-m", "pip", "install", *options, target], check=True)
    return {
        path.relative_to(packages): path.read_bytes()
        for path in packages.glob("tgvae/**/*.*")
        if path.suffix != ".pyc"
    }


@pytest.fixture(scope="module")
def shell(tmp_path_factory, warm_server):
    """Runs a script where the package is installed. A wheel and a git URL must install the same files."""
    home = tmp_path_factory.mktemp("home")
    for name in ("tgvae", "workflow"):
        shutil.copytree(ROOT / name, home / "source" / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "dvc.yaml", ".dvcignore"):
        shutil.copy(ROOT / name, home / "source")
    commit = "git init -q && git add . && git -c user.name=A -c user.email=a@example.org commit -qm A"
    subprocess.run(
        f"{commit} && {shlex.quote(sys.executable)} -m hatchling build -t wheel",
        shell=True,
        cwd=home / "source",
        check=True,
    )
    from_git = install(home / "other", f"git+{(home / 'source').as_uri()}")
    assert install(home / "venv", next(home.glob("source/dist/*.whl"))) == from_git
    shutil.rmtree(home / "source")

    def run(script, folder="."):
        environment = {"PATH": f"{home}/venv/bin:{os.defpath}", "HOME": str(home), "CUDA_VISIBLE_DEVICES": ""}
        environment |= {"PYTHONPATH": str(WARM), SOCKET: os.environ[SOCKET], "OMP_NUM_THREADS": "1"}
        done = subprocess.run(
            ["bash", "-ec", script], cwd=home / folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, script + done.stdout + done.stderr
        return done.stdout + done.stderr

    run.home = home
    return run


def follow(page, shell):
    """Do as the page says. A block that opens with a file's name is saved, or for the config merged."""
    study = shell.home / "my-study"
    for language, code in blocks(page, "sh", "python", "yaml"):
        named = re.match(r"# (\S+\.\w+)\n", code)
        if "pip install" in code:
            shell(
                next(line for line in code.splitlines() if "tgvae init" in line)
                + " --reference new.txt --summarise"
            )
            shrink = {"settings": SHRUNK, "summaries": {"settings": SHRUNK}}
            named, code = [None, "config.yaml"], json.dumps({"studies": {"mine": shrink}})
        if named and named[1] == "config.yaml":
            merged = merge(yaml.safe_load((study / "config.yaml").read_text()), yaml.safe_load(code))
            (study / "config.yaml").write_text(yaml.dump(merged))
            shell("snakemake --cores all", study)
        elif named:
            (study / named[1]).write_text(code)
        elif language != "yaml":
            shell(code if language == "sh" else f"python - <<'EOF'\n{code}EOF", study)


def test_from_a_table_of_articles_to_a_report_and_an_outside_model(shell):
    texts = [text.replace("fisha", "election").replace("rocka", "football") for text in synthetic.texts(200)]
    frame = pd.DataFrame({"title": [text[:9] for text in texts], "text": texts})
    frame.to_csv(shell.home / "articles.csv", index=False)
    (shell.home / "new.txt").write_text("\n".join(synthetic.texts(30, seed=9)))
    results = shell.home / "my-study/results/mine"

    follow(ROOT / "docs/your-text.md", shell)
    metrics = pd.read_csv(results / "metrics.csv")
    assert set(metrics.model) == {"tgvae-plus", "tgvae", "lm", "real-text", "seq2seq", "lead"}
    assert "Read 200 documents from 1 file" in (results / "logs/tokenise/articles.log").read_text()
    assert "not fit for use" in next(results.glob("logs/score_summaries/*seq2seq*")).read_text()
    assert "<h1>The topics of articles</h1>" in (results / "report.html").read_text()
    assert (results / "figures/map.png").exists()
    assert "reference:npmi-reference" in (results / "report.html").read_text()

    follow(ROOT / "docs/your-model.md", shell)
    outside = pd.read_csv(results / "metrics.csv").query("variant == 'external' and split == 'test'")
    assert outside.set_index("model").value.to_dict() == pytest.approx(
        {"unigram": 22, "uniform": 66}, rel=0.3
    )
    assert re.search(r"unigram \(external\) beats lm.*% to ", (results / "tables/verdicts.md").read_text())
    assert "external/unigram.py" in shell(
        "tgvae lineage results/mine/tables/table3.md --row unigram", "my-study"
    )
    assert "the audit passed" in shell("tgvae audit", "my-study")
    config = (shell.home / "my-study/config.yaml").read_bytes()
    assert "exists, and stays" in shell("! tgvae init my-study --corpus articles.csv")
    assert (shell.home / "my-study/config.yaml").read_bytes() == config


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_name_real_options_and_links_lead_somewhere(page):
    for line in re.findall(
        r"^(?:\$ )?tgvae (.*)", "".join(code for _, code in blocks(page, "sh", "console")), re.MULTILINE
    ):
        words, command = shlex.split(line, comments=True), main
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {option for parameter in command.params for option in parameter.opts}
        assert {word.strip("[]") for word in words if re.match(r"\[?--?[a-z]", word)} <= known
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / link).exists()


def test_the_manuals_lineage_and_audit_commands_work_on_the_published_results():
    for _, code in blocks(ROOT / "docs/lineage.md", "sh"):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
        script = code.replace("tgvae audit", "tgvae audit --reference")
        subprocess.run(["bash", "-ec", script], cwd=ROOT, env={"PATH": path}, check=True, capture_output=True)


def test_advice_grows_with_the_corpus_and_never_needs_a_gpu():
    plans = []
    for documents in (200, 20_000, 1_000_000):
        found = Survey(documents, 300 * documents, documents, 8 * documents)
        text = config_text(
            "2024",
            found,
            Reading(),
            None,
            True,
            False,
            corpus='it\'s "here": #1',
            stop_words=None,
            reference=None,
        )
        study = resolve(check(yaml.safe_load(text)), "mine")
        assert study.corpora["2024"].source.path == 'it\'s "here": #1'
        assert not any(cost.needs_gpu(study, plan) for plan in study.plans.values())
        plans.append((next(iter(study.plans.values())), study.corpora["2024"].vocabulary))
    for size in (lambda p, v: p.cell.topics, lambda p, v: p.run.steps, lambda p, v: v.topic_min_documents):
        small, middle, large = (size(*each) for each in plans)
        assert small < middle <= large
