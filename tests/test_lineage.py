import hashlib
import json

import pytest

from tgvae.config.corpus import Source
from tgvae.corpus.download import download
from tgvae.errors import UserError
from tgvae.lineage.code import reach
from tgvae.lineage.graph import Graph
from tgvae.lineage.step import public_settings


def test_a_step_describes_itself_without_paths(tmp_path):
    (tmp_path / "remote").write_bytes(b"text")
    download(
        Source(file="x", url=(tmp_path / "remote").as_uri()), tmp_path, "lineage/a/x.json", source="data/x"
    )
    (tmp_path / "lineage/a/vanished.json").symlink_to("nowhere")  # listed, but gone when it is read
    graph, file = Graph.around(tmp_path / "data/x")
    (entry,) = graph.entries([file])
    assert entry["outputs"] == {"data/x": hashlib.sha256(b"text").hexdigest()}
    assert {"settings", "seed", "code", "commit", "dirty", "packages", "hardware", "seconds"} < set(entry)
    assert str(tmp_path) not in json.dumps(entry)

    (tmp_path / "data/x").write_bytes(b"altered")
    with pytest.raises(UserError, match="No step wrote"):
        Graph.around(tmp_path / "data/x")


def test_secrets_in_a_url_are_dropped():
    settings = Source(file="x", url="https://me:p@ss@example.org/x.zip?token=secret")
    assert public_settings(settings)["url"] == "https://example.org/x.zip"


@pytest.mark.parametrize(
    ("module", "later"),
    [
        ("tgvae.corpus.tokenise", ("models", "training", "decoding", "metrics", "report", "config.study")),
        ("tgvae.training.trainer", ("decoding", "metrics", "report", "corpus.tokenise", "config.study")),
        ("tgvae.decoding.generate", ("training", "metrics", "report")),
        ("tgvae.metrics.perplexity", ("models.vae", "models.parts.mixture", "training", "report")),
        ("tgvae.metrics.samples", ("models", "report")),
        ("tgvae.report.tables", ("models",)),
    ],
)
def test_a_stage_does_not_depend_on_code_that_should_not_rerun_it(module, later):
    assert [name for name in reach(module) if name.removeprefix("tgvae.").startswith(later)] == []
