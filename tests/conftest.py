import pytest
import torch

from tests import synthetic

torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def corpus():
    return synthetic.corpus()
