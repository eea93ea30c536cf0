"""What `tgvae publish` takes, refuses and withholds."""

import hashlib
import json
import shutil

import pytest

from tests.project import LM, PLUS, TGVAE
from tests.test_stored import STORED
from tgvae.audit.published import audit_published
from tgvae.audit.records import alterations
from tgvae.config.validation import read_yaml
from tgvae.errors import UserError
from tgvae.files import json_text, read_json, write_json
from tgvae.lineage.graph import parts_of
from tgvae.pipeline.resolving import check, merge, resolve
from tgvae.publish import publish


@pytest.fixture
def published(project, study, tmp_path, monkeypatch):
    """Publishes from a copy of the tiny study, in `tmp_path / "run"`, to `tmp_path / "reference"`."""
    monkeypatch.setenv("TGVAE_DATA", str(project.data))
    shutil.copytree(study, tmp_path / "run")
    config = merge(*(read_yaml(project.folder / name) for name in ("config.yaml", "tiny.yaml")))

    def run(overlay=None, records="run/records", **options):
        run.study = resolve(check(merge(config, overlay or {})), "tiny")
        return publish(run.study, tmp_path / records, tmp_path / "reference", **options)

    return run


def brought(tmp_path, change):
    """The record of `lm` alone, as from another machine, after `change`."""
    record = read_json(tmp_path / f"run/records/{LM}.json")
    change(record)
    (tmp_path / "brought/records").mkdir(parents=True, exist_ok=True)
    write_json(tmp_path / f"brought/records/{LM}.json", record)
    return "brought/records"


def cut_short(record):
    """As `tgvae cell --minutes` would have written it, at an earlier commit."""
    record["training"] |= {"ended": "time limit", "steps": 1}
    (entry,) = (entry for entry in record["lineage"] if entry["step"] == "train")
    entry |= {"code": "earlier", "commit": "a" * 40, "dirty": False}
    entry["settings"]["seconds"] = 9.0
    curve = json_text({"training": record["training"]}).encode()
    entry["outputs"][parts_of(record["lineage"])[0][0]] = hashlib.sha256(curve).hexdigest()


def test_it_adds_and_replaces_but_never_drops(published, study, tmp_path):
    published()
    assert (tmp_path / "reference/metrics.csv").read_text() == (study / "metrics.csv").read_text()
    with pytest.raises(UserError, match="larger training budget"):
        published(records=brought(tmp_path, cut_short))
    outcome = published(records="brought/records", force=True)
    assert outcome["replaced"] == [LM] and {TGVAE, PLUS} < set(outcome["kept"])
    assert (tmp_path / "reference/metrics.csv").read_text() == (study / "metrics.csv").read_text()
    assert "A short run" in (tmp_path / "reference/tables/table3.md").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda record: record["scores"][0].update(value=1.0), "altered: it differs from .*likelihood"),
        (lambda record: record["scores"].pop(), "altered: it differs from .*scores"),
        (lambda record: record["training"].update(steps=99), "altered: it differs from .*training"),
        (lambda record: record.update(withheld=True, scores=[]), "without its text"),
        (lambda record: record["lineage"][2].update(commit="a" * 40, dirty=True), "with uncommitted edits"),
    ],
)
def test_a_record_that_was_altered_or_names_no_commit_is_refused(change, message, published, tmp_path):
    with pytest.raises(UserError, match=message):
        published(records=brought(tmp_path, change), force=True)
    assert not (tmp_path / "reference").exists()


def test_a_record_of_other_settings_sources_or_weights_is_refused(published, project, tmp_path):
    with pytest.raises(UserError, match="`min_count` of `filter_vocabulary` changed"):
        published({"corpora": {"news": {"vocabulary": {"min_count": 3}}}})
    with pytest.raises(UserError, match=r"external/tiny\.yaml is no longer as it was"):
        source = {"file": "", "path": str(project.folder / "tiny.yaml")}
        published({"corpora": {"news": {"source": source}}})
    (tmp_path / f"run/models/{LM}/weights.safetensors").write_bytes(b"other")
    with pytest.raises(UserError, match=r"weights\.safetensors is no longer as it was"):
        published()


def test_rows_on_different_tokens_never_share_a_table(published, tmp_path):
    published()
    earlier = read_json(tmp_path / f"reference/records/{TGVAE}.json")
    earlier["corpus"]["fingerprint"] = "of another vocabulary"
    write_json(tmp_path / f"reference/records/{TGVAE}.json", earlier)
    with pytest.raises(UserError, match=f"different tokens.*{TGVAE}"):
        published(records=brought(tmp_path, lambda record: None))
    assert TGVAE in published()["replaced"]


def test_rows_of_another_config_are_named_and_keep_their_order(published, tmp_path):
    def models():
        lines = (tmp_path / "reference/metrics.csv").read_text().splitlines()[1:]
        return list(dict.fromkeys(line.split(",")[1] for line in lines))

    without_plus = {
        "studies": {"tiny": {"rows": [{"model": "lm"}, {"model": "tgvae", "topics": 3, "flows": 2}]}}
    }
    assert published(without_plus)["unknown"] == [PLUS]
    published({"studies": {"tiny": {"rows": [{"model": "tgvae-plus", "topics": 3}]}}})
    assert models() == ["lm", "tgvae", "tgvae-plus", "real-text"]


@pytest.mark.parametrize("place", ["path", "licensed_from"])
def test_a_users_own_text_is_published_only_on_request(place, published, project, tmp_path):
    def holds_text():
        files = (path for path in (tmp_path / "reference").rglob("*") if path.is_file())
        return any(stem in path.read_bytes() for path in files for stem in (b"fisha", b"rocka", b"treea"))

    own = {"file": "", "path": str(next(project.data.glob("*.whl")))}
    private = {"corpora": {"news": {"source": own if place == "path" else {"licensed_from": "a shop"}}}}
    assert LM in published(private)["withheld"]
    assert not holds_text()
    assert not any(
        finding.fails for finding in audit_published(published.study, tmp_path / "reference", False)
    )
    published(private, with_text=True)
    assert holds_text()


def test_a_record_of_the_first_release_equals_its_parts():
    (path,) = STORED.glob("study/records/*.json")
    record = json.loads(path.read_text())
    assert list(alterations(record)) == []
    record["topics"][0].reverse()
    assert list(alterations(record))
