import pytest

from tests.labels.world import World


@pytest.fixture
def world(workspace):
    return World(workspace)
