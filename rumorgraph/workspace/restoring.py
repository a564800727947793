"""The verb `restore`."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import closing
from datetime import UTC, datetime
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph.errors import InputError
from rumorgraph.files import replace_file
from rumorgraph.recipe import Recipe
from rumorgraph.schema.ids import REPOST, content_id
from rumorgraph.store.sql import arrow, database
from rumorgraph.store.tasks import tables
from rumorgraph.store.tasks.work import PASSING
from rumorgraph.workspace import checking, collecting, layout, running
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    import pyarrow as pa

    from rumorgraph.workspace import Workspace

_MARK = "restored"
# Someone else wrote the release's recipe, so no table that names a server or a path is taken.
_TAKEN = ("graphs", "validation")
# Earlier than any reply, so that whatever a platform says now wins.
_NAMED_AT = datetime(1970, 1, 2, tzinfo=UTC)

_LOSS = f"""
    WITH back AS (
        SELECT post_id FROM posts WHERE text IS NOT NULL OR (kind = 'repost' AND (
            created_at IS NOT NULL OR (contains(post_id, '{REPOST}')
                AND user_id IN (SELECT user_id FROM users)
                AND parent_id IN (SELECT post_id FROM posts WHERE text IS NOT NULL))))),
    classes AS (SELECT story_id, min(label) AS label FROM released_labels GROUP BY ALL)
    SELECT coalesce(label, 'unlabelled') AS class,
        count(DISTINCT story_id) AS stories,
        count(DISTINCT story_id) - count(DISTINCT story_id) FILTER (back.post_id IS NOT NULL)
            AS stories_lost,
        count(*) AS posts, count(*) - count(back.post_id) AS posts_lost
    FROM released_shares LEFT JOIN classes USING (story_id) LEFT JOIN back USING (post_id)
    GROUP BY ALL ORDER BY ALL
"""


def restore(ws: "Workspace", release: str | os.PathLike[str], *, estimate: bool = False) -> Result:
    """Rebuild a shareable release here, fetching its posts and profiles with your credentials.

    A recipe that is here already keeps its tables, such as a budget. `estimate` changes and
    sends nothing. A second call goes on from where the first stopped.
    """
    from rumorgraph.collectors.base import Scope
    from rumorgraph.collectors.session import Session
    from rumorgraph.schema import TABLES

    manifest, shared = _read_release(Path(release).expanduser())
    left_out: list[str] = []
    text = _restored_recipe(ws, manifest["recipe"], shared, left_out)
    recipe = Recipe.parse(tomllib.loads(text), f"The recipe of {release}")
    checking.check_recipe(ws, recipe)
    session = Session(recipe, ws.path, ws._store)
    if estimate:
        with closing(session):
            return {"version": manifest["version"]} | _estimate(session.platforms, shared)
    with layout.creating(ws, "restore", "imported"):
        _load(ws, shared, content_id("release", json.dumps(manifest["files"], sort_keys=True)))
    replace_file(ws.recipe_path, text.encode())
    before = collecting.table_sizes(ws)
    with session.running("restore"):
        with ws.store.reading() as db:
            query = """SELECT story_id, coalesce(min(label), '') FROM stories
                       LEFT JOIN labels USING (story_id) GROUP BY ALL ORDER BY story_id"""
            stories = dict(db.execute(query).fetchall())
        session.run(session.platforms, Scope("restore", stories))
        ws.forget()
        collected = session.result() | collecting.changes_since(ws, before)
        with ws.store.reading() as db:
            for name, table in (("labels", "given_labels"), ("shares", "shares")):
                rows = shared.get(table, TABLES[table].schema.empty_table())
                db.register(f"released_{name}", rows)
            loss = {row.pop("class"): row for row in arrow(db, _LOSS).to_pylist()}
        left = sum(
            service["outcomes"].get(outcome, 0)
            for service in collected["services"].values()
            for outcome in PASSING
        )
        made = {} if left else running.make_outputs(ws, recipe)
    return {
        "version": manifest["version"],
        "collect": collected,
        "loss": loss,
        "left": left,
        "keys_left_out": left_out,
    } | made


def _restored_recipe(
    ws: "Workspace", released: Mapping[str, Any], shared: Mapping[str, Any], left_out: list[str]
) -> str:
    """The recipe that is here, with those of the release's tables that it lacks."""
    import tomli_w

    from rumorgraph.collectors.social import PLATFORMS

    text = ""
    if ws.recipe_path.exists():
        ws.recipe()
        text = ws.recipe_path.read_text("utf-8-sig")
    own = tomllib.loads(text)
    added = {key: _harmless(released[key], key, left_out) for key in _TAKEN if released.get(key)}
    posts = shared["posts"]["post_id"].to_pylist() if "posts" in shared else []
    names = {post.partition(":")[0] for post in posts}.intersection(PLATFORMS.names())
    added["platforms"] = {name: {} for name in sorted(names)}
    added = {
        key: lacking
        for key, named in added.items()
        if (lacking := {n: t for n, t in named.items() if n not in own.get(key, {})})
    }
    return "\n".join(filter(None, [text, tomli_w.dumps(added)]))


def _load(ws: "Workspace", shared: Mapping[str, "pa.Table"], name: str) -> None:
    with ws._store.journal() as journal:
        tables.create(journal)
        if tables.mark(journal, _MARK) == name:
            return
    with ws._store.transaction("restore") as change:
        if change.before.files:
            raise InputError(f"{ws.path} holds other data. Restore into an empty folder.")
        for table, rows in shared.items():
            try:
                change.observe(table, rows, _NAMED_AT)
            except (ValueError, TypeError, NotImplementedError) as error:
                raise InputError(f"The release's {table} cannot be read: {error}.") from None
        change.execute(tables.SET_MARK, [_MARK, name])


def _read_release(folder: Path) -> tuple[dict[str, Any], dict[str, "pa.Table"]]:
    from rumorgraph.exporters.folder import MANIFEST, checksum
    from rumorgraph.store.sharing import SHARED, read_shared

    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] != "shareable" or not manifest["version"]:
            raise ValueError
        manifest["recipe"] = dict(manifest["recipe"])
        sums = {name: entry["sha256"] for name, entry in manifest["files"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{folder} is not a shareable release. Name the folder that "
            f"`rumorgraph release VERSION --shareable` wrote; it holds {MANIFEST}."
        ) from None
    for path in (folder / f"{name}.parquet" for name in SHARED):
        if (checksum(path) if path.exists() else None) != sums.get(path.name):
            raise InputError(f"{path} is missing or not as it was released. Get the release again.")
    return manifest, read_shared(folder)


def _estimate(platforms: list[Any], shared: Mapping[str, "pa.Table"]) -> Result:
    from rumorgraph.collectors.social.planning.estimate import seconds

    each = {}
    with database() as db:
        for platform in platforms if "posts" in shared else ():
            db.register("posts", shared["posts"])
            posts, users, reposters = db.execute(
                """SELECT count(*) FILTER (NOT contains(post_id, $2)), count(DISTINCT user_id),
                       count(DISTINCT user_id) FILTER (contains(post_id, $2))
                   FROM posts WHERE starts_with(post_id, $1)""",
                [platform.prefix, REPOST],
            ).fetchall()[0]
            items = {"post": posts, "profile": 0 if platform.paid else users}
            calls = {
                kind: ceil(count / platform.batch_sizes.get(kind, 1))
                for kind, count in items.items()
                if platform.does(kind)
            } | {"reposters": reposters * platform.requests_per_reposter}
            each[platform.name] = {
                "posts": posts,
                "requests": sum(calls.values()),
                "hours": round(seconds(platform, calls) / 3600, 3),
                "dollars": round(posts * platform.price("post")[1], 2),
            }
    return {
        "requests": sum(one["requests"] for one in each.values()),
        "hours": max((one["hours"] for one in each.values()), default=0.0),
        "dollars": round(sum(one["dollars"] for one in each.values()), 2),
        "platforms": each,
    }


def _harmless(table: Any, where: str, left_out: list[str]) -> Any:
    """A table of the release's recipe without paths, addresses and models; TOML has no null."""
    if not isinstance(table, dict):
        raise InputError(f"The release's recipe is damaged: {where} is not a table.")
    kept = {}
    for key, value in table.items():
        if isinstance(value, dict):
            kept[key] = _harmless(value, f"{where}.{key}", left_out)
        elif re.search(r"[/\\~]|\.\.", json.dumps(value, ensure_ascii=False)):
            left_out.append(f"{where}.{key}")
        elif value is not None:
            kept[key] = value
    return kept
