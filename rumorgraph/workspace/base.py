"""What every verb needs: the folder, its recipe, its store and its graphs."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph import resources
from rumorgraph.errors import InputError, LockedError, WorkspaceError
from rumorgraph.files import replace_file
from rumorgraph.recipe import FILE_NAME, Recipe, read_recipe
from rumorgraph.registry import unknown_name
from rumorgraph.store import Store

if TYPE_CHECKING:
    from rumorgraph.graphs import GraphSet

Result = dict[str, Any]  # what a verb returns, and what `--json` prints


class Base:
    def __init__(
        self,
        path: str | os.PathLike[str] = ".",
        *,
        memory: str | None = None,
        scheduler: str | None = None,
    ) -> None:
        """`memory` (default "4GB") and a Dask `scheduler`, once given, hold for the process."""
        if memory or scheduler:
            resources.configure(memory, scheduler)
        self.path = Path(path).expanduser().resolve()
        self.recipe_path = self.path / FILE_NAME
        self.cache = self.path / "cache"  # anything here can be computed again
        self._store = Store(self.path / "store")
        self._recipe: Recipe | None = None  # stands in for the file's

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    @property
    def store(self) -> Store:
        self._must_exist()
        return self._store

    def recipe(self) -> Recipe:
        """The recipe as it is now. Every key is checked, so call this before changing anything."""
        self._must_exist()
        recipe = self._recipe or read_recipe(self.recipe_path)
        self._check(recipe)
        return recipe

    def graphs(self, name: str) -> "GraphSet":
        """A GraphSet that `build` made."""
        from rumorgraph.graphs import GraphSet

        if name not in (built := self._graph_names()):
            raise InputError(f"{unknown_name('graph set', name, built)} `build` makes one.")
        graphs = GraphSet.open(self._graph_folder(name))
        with self.store.snapshot() as snapshot:
            if graphs.manifest.redactions < snapshot.redactions:
                raise WorkspaceError(
                    f"The graph set {name} may hold content that has been forgotten. "
                    "Run `rumorgraph forget` to finish the purge."
                )
        return graphs

    def _check(self, recipe: Recipe) -> None:
        """Each group of verbs extends this to check the named tables that it reads."""

    def _status(self) -> Result:
        """Each group of verbs extends this with its own keys."""
        return {}

    def _graph_names(self) -> list[str]:
        self._must_exist()
        return sorted(path.parent.name for path in self.path.glob("graphs/*/manifest.json"))

    def _graph_folder(self, name: str) -> Path:
        if not re.fullmatch(r"\w[\w.-]{0,99}", name):
            raise InputError(f"{name!r} cannot name a graph set: use letters, digits, - and _.")
        return self.path / "graphs" / name

    def _must_exist(self) -> None:
        if not self.recipe_path.is_file():
            raise WorkspaceError(
                f"{self.path} is not a workspace: it has no {FILE_NAME}. "
                "Make one with `rumorgraph init` or `rumorgraph import`, or name one with -C DIR."
            )

    def _write_recipe(self, template: str) -> None:
        text = files("rumorgraph.recipe").joinpath(f"{template}.toml").read_bytes()
        replace_file(self.recipe_path, text)

    @contextmanager
    def _creating(self, verb: str, template: str) -> Iterator[Store]:
        """Write to the workspace, creating it if there is none. A failure leaves no trace."""
        if self.recipe_path.exists():
            self.recipe()
            with self._store.writing(verb):
                yield self._store
            return
        new = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        had_store = self._store.folder.exists()
        try:
            with self._store.writing(verb):
                yield self._store
                self._write_recipe(template)
        except LockedError:
            raise  # what is there is another process's
        except BaseException:
            if not had_store:
                shutil.rmtree(self._store.folder, ignore_errors=True)
            with suppress(OSError):
                for folder in new:
                    folder.rmdir()
            raise
