"""The verb `restore`."""

import json
import os
import tomllib
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from rumorgraph.errors import InputError
from rumorgraph.files import replace_file
from rumorgraph.schema.ids import content_id
from rumorgraph.store.sql import database
from rumorgraph.store.tasks import tables
from rumorgraph.workspace import checking, collecting, layout, running
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.exporters.shareable import Release
    from rumorgraph.store import Store
    from rumorgraph.workspace import Workspace

_MARK = "restored"
_STORIES = """
    SELECT story_id, coalesce(min(label), '') FROM stories LEFT JOIN labels USING (story_id)
    GROUP BY ALL ORDER BY story_id
"""


def restore(ws: "Workspace", release: str | os.PathLike[str], *, estimate: bool = False) -> Result:
    """Rebuild a shareable release here, fetching its posts and profiles with your credentials.

    A recipe that is here already keeps its tables, such as a budget. `estimate` changes and
    sends nothing. A second call goes on from where the first stopped.
    """
    from rumorgraph.collectors.base import Scope
    from rumorgraph.collectors.session import Session
    from rumorgraph.collectors.social.planning import restoring
    from rumorgraph.exporters import shareable
    from rumorgraph.recipe import Recipe
    from rumorgraph.store import sharing

    shared = shareable.read(Path(release).expanduser())
    with database() as db:
        sharing.attach(db, shared.files)
        text = _recipe_with(ws, shared, sharing.platforms(db))
        recipe = Recipe.parse(tomllib.loads(text), f"The recipe of {release}")
        checking.check_recipe(ws, recipe)
        session = Session(recipe, ws.path, ws._store)
        if estimate:
            with closing(session):
                return {"version": shared.version} | restoring.estimate(session.platforms, db)
    with layout.creating(ws, "restore", "imported") as store:
        _load(store, shared)
    replace_file(ws.recipe_path, text.encode())
    before = collecting.table_sizes(ws)
    with session.running("restore"):
        with ws.store.reading() as db:
            stories = dict(db.execute(_STORIES).fetchall())
        session.run(session.platforms, Scope("restore", stories))
        ws.forget()
        collected = session.result() | collecting.changes_since(ws, before)
        with ws.store.reading() as db:
            sharing.attach(db, shared.files)
            loss = sharing.loss(db)
        left = running.left_undone(collected, session.platforms)
        made = {} if left else running.make_outputs(ws, recipe)
    return {
        "version": shared.version,
        "collect": collected,
        "loss": loss,
        "left": left,
        "keys_left_out": shared.keys_left_out,
    } | made


def _recipe_with(ws: "Workspace", shared: "Release", platforms: set[str]) -> str:
    """The recipe that is here, with those of the release's tables that it lacks."""
    import tomli_w

    from rumorgraph.collectors.social import PLATFORMS

    text = ""
    if ws.recipe_path.exists():
        ws.recipe()
        text = ws.recipe_path.read_text("utf-8-sig")
    own = tomllib.loads(text)
    offered: Result = {"platforms": {name: {} for name in PLATFORMS.names() if name in platforms}}
    offered = shared.tables | offered
    added = {
        key: lacking
        for key, named in offered.items()
        if (lacking := {n: table for n, table in named.items() if n not in own.get(key, {})})
    }
    try:
        text = "\n".join(filter(None, [text, tomli_w.dumps(added)]))
        tomllib.loads(text)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The release's recipe cannot be added to {ws.recipe_path}: {error}. Write each table "
            "there under its own [heading], or get the release again."
        ) from None
    return text


def _load(store: "Store", shared: "Release") -> None:
    from rumorgraph.store import sharing

    name = content_id("release", json.dumps(shared.checksums, sort_keys=True))
    with store.journal() as journal:
        tables.create(journal)
        if tables.mark(journal, _MARK) == name:
            return
    with store.transaction("restore") as change:
        if change.before.files:
            raise InputError(
                f"{store.folder.parent} holds other data. Name a new folder with -C DIR."
            )
        sharing.observe(change, shared.files)
        change.execute(tables.SET_MARK, [_MARK, name])
