"""Where things are in a workspace's folder, and how the folder comes to be."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph.errors import InputError, LockedError, WorkspaceError
from rumorgraph.files import replace_file

if TYPE_CHECKING:
    from rumorgraph.store import Store
    from rumorgraph.workspace import Workspace

Result = dict[str, Any]  # what a verb returns, and what `--json` prints


def must_exist(ws: "Workspace") -> None:
    if not ws.recipe_path.is_file():
        raise WorkspaceError(
            f"{ws.path} is not a workspace: it has no {ws.recipe_path.name}. "
            "Make one with `rumorgraph init` or `rumorgraph import`, or name one with -C DIR."
        )


def graph_names(ws: "Workspace") -> list[str]:
    must_exist(ws)
    return sorted(path.parent.name for path in ws.path.glob("graphs/*/manifest.json"))


def graph_folder(ws: "Workspace", name: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise InputError(f"{name!r} cannot name a graph set: use letters, digits, - and _.")
    return ws.path / "graphs" / name


def validation_folder(ws: "Workspace", name: str) -> Path:
    return ws.path / "validation" / graph_folder(ws, name).name


@contextmanager
def creating(ws: "Workspace", verb: str, template: str) -> Iterator["Store"]:
    """Write to the workspace, creating it if there is none. A failure leaves no trace."""
    from importlib.resources import files

    store = ws._store
    if ws.recipe_path.exists():
        ws.recipe()
        with store.writing(verb):
            yield store
        return
    new = [folder for folder in (ws.path, *ws.path.parents) if not folder.exists()]
    had_store = store.folder.exists()
    try:
        with store.writing(verb):
            yield store
            recipe = files("rumorgraph.recipe").joinpath(f"{template}.toml")
            replace_file(ws.recipe_path, recipe.read_bytes())
    except LockedError:
        raise  # what is there is another process's
    except BaseException:
        if not had_store:
            shutil.rmtree(store.folder, ignore_errors=True)
        with suppress(OSError):
            for folder in new:
                folder.rmdir()
        raise
