"""The verbs, and the only place that wires the stages together.

A verb is a function of the workspace, in the module that `Workspace` names for it below. These
modules import a stage only inside the function that needs it, so that each command starts quickly.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from rumorgraph import resources
from rumorgraph.store import Store
from rumorgraph.workspace import (
    advice,
    building,
    checking,
    collecting,
    content,
    exporting,
    forgetting,
    importing,
    inspecting,
    labelling,
    layout,
    predicting,
    refreshing,
    restoring,
    reviewing,
    running,
    validating,
    versioning,
)

if TYPE_CHECKING:
    from rumorgraph.recipe import Recipe


class Workspace:
    """A folder with a recipe. Each command is a method, and returns what `--json` prints."""

    def __init__(
        self,
        path: str | os.PathLike[str] = ".",
        *,
        memory: str | None = None,
        scheduler: str | None = None,
    ) -> None:
        """`memory` and `scheduler` are the CLI's options, such as "2GB" and "tcp://host:8786".

        Giving either sets both for the whole process, whose memory all workspaces share.
        """
        if memory or scheduler:
            resources.configure(memory, scheduler)
        self.path = Path(path).expanduser().resolve()
        self.recipe_path = self.path / "rumorgraph.toml"
        self.cache = self.path / "cache"  # anything here can be computed again
        self._store = Store(self.path / "store")
        self._recipe: Recipe | None = None  # stands in for the file's

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    @property
    def store(self) -> Store:
        layout.must_exist(self)
        return self._store

    def recipe(self) -> "Recipe":
        """The recipe as it is now. Every key is checked, so call this before changing anything."""
        from rumorgraph.recipe import read_recipe

        layout.must_exist(self)
        recipe = self._recipe or read_recipe(self.recipe_path)
        checking.check_recipe(self, recipe)
        return recipe

    demo = running.demo
    init = running.init
    run = running.run

    collect = collecting.collect
    import_ = importing.import_
    label = labelling.label
    review = reviewing.review

    build = building.build
    graphs = building.graphs
    validate = validating.validate
    predict = predicting.predict
    export = exporting.export

    refresh = refreshing.refresh
    release = versioning.release
    diff = versioning.diff
    restore = restoring.restore
    forget = forgetting.forget

    status = inspecting.status
    next_step = advice.next_step
    sql = inspecting.sql
    explain = reviewing.explain
    triples = content.triples
    identify = exporting.identify
    exports_holding = exporting.exports_holding
