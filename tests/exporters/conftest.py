import socket

# It reads HF_HUB_OFFLINE once, and must not take this folder's value for other tests' too.
import huggingface_hub.constants  # noqa: F401
import pytest

from rumorgraph import Workspace
from rumorgraph.sandbox import World


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """Several readers download their dataset when a file is missing."""

    def refuse(*arguments, **options):
        pytest.fail("a reader tried to use the network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("DGLBACKEND", "pytorch")
    monkeypatch.delenv("DGL_REPO", raising=False)


@pytest.fixture(scope="session")
def small_world(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("small_world"))
    workspace.recipe_path.write_text('[labels]\nstance = "cues"\n')  # needs no download
    World(seed=0, stories=16, posts=130).fill(workspace.store)
    return workspace
