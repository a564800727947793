"""The verb `forget`, and the purge of what was deleted at its source."""

import json
import shutil
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

from rumorgraph.errors import InputError, RumorgraphError
from rumorgraph.schema import TABLES
from rumorgraph.schema.ids import REPOST
from rumorgraph.store import forgetting as stored
from rumorgraph.workspace import building, collecting, exporting, reviewing
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace

PATIENCE = 10  # seconds to wait for a reader of the journal


def forget(ws: "Workspace", *ids: str, patience: float = PATIENCE) -> Result:
    """Remove these users and posts from everything, and never store them again.

    Each is an id, a link to a post, or a handle with its platform, as in `x:@name`. With
    none, this purges what sources have deleted and finishes an interrupted purge.
    """
    ws.recipe()
    with ws.store.writing("forget"):
        collecting.recover(ws)  # replies that a crash left unparsed may hold more of theirs
        named = _resolve(ws, ids)
        done = _redact(ws, named) if named else None
        deleted = _redact(ws, *_deleted(ws))
        return (done or deleted) | _finish_purge(ws, patience)


def _resolve(ws: "Workspace", names: Iterable[str]) -> list[str]:
    from rumorgraph.urls import post_id

    ids = []
    with ws.store.reading() as db:

        def by_handle(platform: str, handle: str) -> str:
            query = """SELECT user_id FROM users
                       WHERE starts_with(user_id, ? || ':') AND lower(handle) = lower(?)"""
            found = db.execute(query, [platform, handle]).fetchall()
            if len(found) != 1:
                raise InputError(
                    f"{len(found)} accounts here have the handle {handle!r} on {platform}, so "
                    "nothing was forgotten. Give the account's id."
                )
            return str(found[0][0])

        for name in map(str.strip, names):
            linked = post_id(name) if name.startswith(("http:", "https:")) else name
            platform, _, rest = (linked or "").partition(":")
            if rest.startswith("@"):
                linked = by_handle(platform, rest[1:])
            elif rest.startswith("at://") and not rest.startswith("at://did:"):
                handle, _, path = rest.removeprefix("at://").partition("/")
                linked = f"{platform}:at://{by_handle(platform, handle).partition(':')[2]}/{path}"
            elif not rest:
                raise InputError(
                    f"{name!r} is not an id with its platform (x:123), a handle (x:@name) or "
                    "a link to a post, so nothing was forgotten."
                )
            ids.append(str(linked))
    return ids


def _deleted(ws: "Workspace") -> tuple[list[str], set[str]]:
    """The users and posts that have a tombstone, and those of them that can come back."""
    with ws.store.snapshot() as snapshot, snapshot.connect() as db:
        found = db.sql(f"""
            WITH hidden AS (
                SELECT subject FROM fetches
                WHERE outcome IN ('deactivated', 'suspended', 'protected'))
            SELECT id, coalesce(id IN (FROM hidden) OR user_id IN (FROM hidden), false)
                OR contains(id, '{REPOST}')
            FROM (
                SELECT post_id AS id, user_id, deleted FROM ({snapshot.merged(TABLES["posts"])})
                UNION ALL
                SELECT user_id, user_id, deleted FROM ({snapshot.merged(TABLES["users"])}))
            WHERE deleted
        """).fetchall()
    return [id_ for id_, _ in found], {id_ for id_, reversible in found if reversible}


def _redact(ws: "Workspace", ids: list[str], may_return: set[str] | None = None) -> Result:
    """One commit takes them out of the tables, every version and the journal's replies.

    Without `may_return` this is a request, and all that goes is suppressed.
    """
    from rumorgraph.labelers.alignment.excerpts import every_excerpt
    from rumorgraph.text import cache

    if not ids:
        return {"users": 0, "posts": 0, "exports": []}
    with ws.store.transaction("forget") as change, ws.store.journal() as journal:
        found = stored.find(change, ids)
        # Before the commit, since the texts are needed to find what was made from them.
        cache.forget(ws.cache, [t for text in found.texts for t in (text, *every_excerpt(text))])
        reviewing.redact_sheets(ws, found.ids)
        exports = [
            {key: each[key] for key in ("out", "name", "format", "written_at")}
            for each in exporting.exports_holding(ws, found.ids)
        ]
        if may_return is None:
            stored.forget(change, journal, found, "a request", found.ids, exports)
        else:
            for_good = [id_ for id_ in ids if id_ not in may_return]
            stored.forget(change, journal, found, "deleted at the source", for_good, exports)
    return {"users": found.users, "posts": found.posts, "exports": exports}


def _finish_purge(ws: "Workspace", patience: float) -> Result:
    """Clear what was made from redacted rows. Every step can be repeated after a crash."""
    with ws.store.journal() as journal:
        query = "SELECT exports FROM redactions WHERE NOT finished"
        pending = [json.loads(exports) for (exports,) in journal.execute(query)]
    removed, rebuilt, obstacle = [], [], None
    if pending:
        # A trained model cannot unlearn a post, and a report quotes texts.
        made = [*ws.path.glob("validation/*/"), *ws.cache.glob("draft-*")]
        inside = {Path(each["out"]) for exports in pending for each in exports}
        made += [out for out in inside if out.is_relative_to(ws.path) and out.exists()]
        for folder in made:
            if _remove_made(ws, folder):
                removed.append(str(folder.relative_to(ws.path)))
        for folder in sorted(ws.path.glob("graphs/*/parts")):
            name = folder.parent.name
            try:
                if not building.rebuild(ws, name):
                    obstacle = f"a reader still holds the old graphs of {name}"
                rebuilt.append(name)
            except (RumorgraphError, FileNotFoundError):  # it cannot be built any more
                shutil.rmtree(folder.parent)
                removed.append(f"graphs/{name}")
    obstacle = stored.scrub(ws.store, patience) or obstacle
    if pending and not obstacle:
        with ws.store.journal() as journal:
            journal.execute("UPDATE redactions SET finished = 1")
    return {"rebuilt": rebuilt, "removed": sorted(removed), "unfinished": obstacle}


def _remove_made(ws: "Workspace", folder: Path) -> bool:
    """Remove what this program wrote there. Files that the user added to an export stay."""
    manifest = folder / "manifest.json"
    if folder.parent not in (ws.path / "validation", ws.cache):
        if not manifest.is_file():
            return False
        written = json.loads(manifest.read_bytes())
        for path in [p for p in folder.rglob("*") if p.is_file()]:
            name = path.relative_to(folder).as_posix()
            if name in written["files"] or any(fnmatch(name, c) for c in written["caches"]):
                path.unlink()
        manifest.unlink()
        if any(path.is_file() for path in folder.rglob("*")):
            return True
    shutil.rmtree(folder)
    return True
