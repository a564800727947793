"""Workspaces filled from the sandbox's simulated world."""

from rumorgraph import Workspace
from rumorgraph.sandbox import World


def simulated(folder, build=None, **world):
    """A workspace with the graph set `propagation`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "rumorgraph.toml").touch()
    workspace = Workspace(folder)
    World(**world).fill(workspace.store)
    workspace.build("propagation", **build or {})
    return workspace
