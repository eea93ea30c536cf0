import shutil

import pytest
import torch

from tests import synthetic
from tests.project import Project
from tgvae.cli.startup import collect_garbage_seldom

torch.set_num_threads(1)
collect_garbage_seldom()


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def corpus():
    return synthetic.corpus()


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """With the tiny study run on `news`."""
    project = Project(tmp_path_factory.mktemp("project"))
    run = project.snakemake(config=["datasets=news"])
    assert run.returncode == 0, run.stdout
    return project


@pytest.fixture
def study(project):
    return project.folder / "results/tiny"


@pytest.fixture
def reference(project):
    """For a test that publishes. Left behind, published records would make the study's report out of date."""
    yield project.folder / "results/reference/tiny"
    shutil.rmtree(project.folder / "results/reference")


@pytest.fixture
def twin(project, tmp_path):
    """A copy of the project with its results, for a test that does them harm."""
    return project.copy(tmp_path)
