from datetime import UTC, datetime

import pytest

from rumorgraph.sandbox import World


@pytest.fixture
def world():
    return World(seed=3, stories=60, weeks=4, weekly=10)


@pytest.fixture
def filled(workspace, world):
    """A labelled workspace of simulated stories."""
    workspace.recipe_path.write_text("[labels]\nalign = false\nbalance = false\n")
    world.fill(workspace.store)
    workspace.label()
    return workspace


@pytest.fixture
def observe(workspace):
    def observe(table, rows):
        with workspace.store.transaction("test") as change:
            change.observe(table, rows, datetime.now(UTC))

    return observe
