import os
import shutil
import subprocess
import sys
import tempfile

import pytest
import torch

from tests import synthetic
from tests.project import WARM, Project
from tests.warm.warm import SOCKET

torch.set_num_threads(1)


@pytest.fixture(scope="session")
def warm_server():
    with tempfile.TemporaryDirectory() as folder:  # the address of a socket must be short
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        command = [sys.executable, "-c", "import sys, warm; warm.serve(sys.argv[1])", f"{folder}/socket"]
        environment = os.environ | one_thread
        with subprocess.Popen(command, cwd=WARM, env=environment, stdout=subprocess.PIPE) as server:
            assert server.stdout.readline() == b"listening\n"
            os.environ[SOCKET] = f"{folder}/socket"
            yield
            server.kill()


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def corpus():
    return synthetic.corpus()


@pytest.fixture(scope="session")
def project(tmp_path_factory, warm_server):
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
