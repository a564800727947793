from contextlib import ExitStack

import pytest

from rumorgraph.sandbox import Sandbox, World
from rumorgraph.sandbox.server import Listener
from tests.collect.helpers import pointed_at


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """serve(world, recipe, **sandbox options) gives a running sandbox and a workspace for it."""
    with ExitStack() as stack:

        def start(world=None, recipe=None, **options):
            box = stack.enter_context(Sandbox(world or World(stories=4, posts=60), **options))
            for name, value in box.env.items():
                monkeypatch.setenv(name, value)
            return box, pointed_at(box, tmp_path / "workspace", recipe)

        yield start


@pytest.fixture
def site():
    """site(handler) serves handler(request) on a port of its own; `.seen` lists the requests."""
    listeners = []

    def start(handler):
        seen = []
        listeners.append(Listener("site", lambda request: seen.append(request) or handler(request)))
        listeners[-1].seen = seen
        return listeners[-1]

    yield start
    for listener in listeners:
        listener.close()
