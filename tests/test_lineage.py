"""What a job writes of itself, what its code's digest follows, and how the packages depend on each other."""

import ast
import hashlib
import json
import shutil
from graphlib import TopologicalSorter

import pytest

from tests.project import ROOT, job
from tgvae.config.corpus import Source, Vocabulary
from tgvae.errors import UserError
from tgvae.lineage import code
from tgvae.lineage.graph import Graph
from tgvae.pipeline.running import run


def test_a_step_describes_itself_without_paths(tmp_path):
    (tmp_path / "remote").write_bytes(b"text")
    run(
        job("download", Source(file="x", url=(tmp_path / "remote").as_uri()), {}, {"source": "data/x"}),
        tmp_path,
    )
    (tmp_path / "lineage/download/vanished.json").symlink_to("nowhere")  # listed, but gone when it is read
    graph, file = Graph.around(tmp_path / "data/x")
    (entry,) = graph.entries([file])
    assert entry["outputs"] == {"data/x": hashlib.sha256(b"text").hexdigest()}
    assert {"settings", "seed", "code", "commit", "dirty", "packages", "hardware", "seconds"} < set(entry)
    assert str(tmp_path) not in json.dumps(entry)

    (tmp_path / "data/x").write_bytes(b"altered")
    with pytest.raises(UserError, match="No step wrote"):
        Graph.around(tmp_path / "data/x")


def test_secrets_in_a_url_and_a_users_stop_words_stay_out_of_lineage():
    source = Source(file="x", url="https://me:p@ss@example.org/x.zip?token=secret")
    assert job("download", source, {}, {}).public_settings["url"] == "https://example.org/x.zip"
    first, second = (job("filter_vocabulary", Vocabulary(stop_words=[w]), {}, {}) for w in ("acme", "apex"))
    assert "acme" not in str(first.public_settings)
    assert first.public_settings != second.public_settings


@pytest.mark.parametrize(
    ("step", "later"),
    [
        ("tokenise", ("models", "training", "decoding", "metrics", "report", "corpus.readers.")),
        ("train", ("decoding", "metrics", "report", "corpus.encode", "models.catalogue", "config.layouts")),
        ("generate", ("training", "metrics", "report")),
        ("perplexity", ("models.tgvae", "training", "report")),
        ("score", ("models", "report")),
        ("tables", ("models.base",)),
    ],
)
def test_a_step_does_not_depend_on_code_that_should_not_rerun_it(step, later):
    reached = code.reach(f"tgvae.pipeline.steps.{step}")
    assert len(reached) > 5
    assert [name for name in reached if name.removeprefix("tgvae.").startswith(later)] == []


@pytest.fixture
def digest_after(tmp_path, monkeypatch):
    """The digest of training `lm`, once a copy of the package has been edited."""
    shutil.copytree(ROOT / "tgvae", tmp_path / "tgvae")
    monkeypatch.setattr(code, "PACKAGE", tmp_path / "tgvae")
    caches = (code.code_digest, code._own_imports, code._normal_form)

    def digest(name="errors.py", old="", new=""):
        text = (tmp_path / "tgvae" / name).read_text()
        assert old in text
        (tmp_path / "tgvae" / name).write_text(text.replace(old, new))
        for cache in caches:
            cache.cache_clear()
        return code.code_digest("tgvae.pipeline.steps.train", "tgvae.models.lm")

    yield digest
    for cache in caches:
        cache.cache_clear()


def test_a_digest_ignores_a_fields_docstring_and_a_steps_resources(digest_after):
    before = digest_after()
    assert digest_after("config/model.py", "Longer sentences", "Long sentences") == before
    assert digest_after("pipeline/steps/train.py", "resources=TRAINING", "resources=SCORING") == before
    assert digest_after("config/model.py", "dropout: Share", "dropout: float") != before


def test_a_digest_follows_a_relative_import(digest_after):
    before = digest_after("models/lm.py", "import torch\n", "import torch\nfrom .parts import varimax\n")
    assert digest_after("models/parts/varimax.py", "ITERATIONS = 100", "ITERATIONS = 99") != before


def test_no_package_imports_one_that_imports_it_and_algorithms_know_nothing_of_steps():
    imports = {}
    for path in ROOT.glob("tgvae/**/*.py"):
        package = path.relative_to(ROOT).with_suffix("").parts[1]
        nodes = ast.walk(ast.parse(path.read_bytes()))
        names = [f"{n.module}.{a.name}" for n in nodes if isinstance(n, ast.ImportFrom) for a in n.names]
        ours = {name.split(".")[1] for name in names if name.startswith("tgvae.")}
        imports[package] = imports.get(package, set()) | ours - {package}
    TopologicalSorter(imports).prepare()  # raises on a cycle
    assert {name for name in imports if "pipeline" in imports[name]} == {
        "api",
        "audit",
        "cli",
        "cluster",
        "doctor",
        "publish",
    }
