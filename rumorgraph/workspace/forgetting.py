"""The verb `forget`, and the purge of what was deleted at its source."""

import json
import os
import re
import shutil
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

from rumorgraph.errors import InputError, RumorgraphError
from rumorgraph.workspace import building, collecting, reviewing
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace

PATIENCE = 10
MAX_LIST_BYTES = 100 << 20

# A handle, or a Bluesky post that is addressed by its author's handle.
_BY_HANDLE = re.compile(r"(\w+):(?:@(.+)|at://(?!did:)([^/]+)/(.+))")
_SPELLINGS = {name: name for name in ("x", "bluesky", "mastodon", "reddit")} | {"twitter": "x"}


def forget(
    ws: "Workspace",
    *ids: str,
    file: str | os.PathLike[str] | None = None,
    patience: float = PATIENCE,
) -> Result:
    """Remove these users and posts from everything, and never store them again.

    Each is an id, a link to a post, or a handle with its platform, as in `x:@name`; `file` lists
    more. With none, this purges what sources have deleted and finishes an interrupted purge.
    `patience` is the seconds to wait for another process that reads the journal.
    """
    from rumorgraph.store.forgetting import tombstones

    ws.recipe()
    names = [*ids, *(_listed(Path(file).expanduser()) if file else ())]
    done: Result = {"users": 0, "posts": 0, "exports": [], "unknown": []}
    with ws.store.writing("forget"):
        collecting.recover(ws)  # replies that a crash left unparsed may hold more of theirs
        if names:
            _redact(ws, done, _resolve(ws, names))
        with ws.store.snapshot() as snapshot:
            deleted = tombstones(snapshot)
        if deleted:
            _redact(ws, done, deleted, deleted)
        return done | _finish_purge(ws, patience)


def _listed(path: Path) -> list[str]:
    """The names in a list, as an editor or a spreadsheet saves one."""
    if path.stat().st_size > MAX_LIST_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_LIST_BYTES >> 20} MB. Cut it in parts.")
    content = path.read_bytes()
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    if not (names := re.findall(r"[^\s,;\"]+", content.decode(encoding, "replace"))):
        raise InputError(f"{path} is empty, so nothing was forgotten. Put one id on each line.")
    return names


def _resolve(ws: "Workspace", names: Iterable[str]) -> list[str]:
    """The ids behind links and handles. One that cannot be told stops the whole request."""
    from rumorgraph.urls import post_id

    ids, handles = [], []
    for name in map(str.strip, names):
        id_ = (post_id(name) if name.lower().startswith(("http:", "https:")) else name) or ""
        if found := _BY_HANDLE.fullmatch(id_):
            handles.append(
                (
                    _SPELLINGS.get(found[1].lower(), found[1]),
                    (found[2] or found[3]).lower(),
                    found[4],
                )
            )
        elif re.fullmatch(r"[\w.-]+:.+", id_):
            platform, _, rest = id_.partition(":")
            ids.append(f"{_SPELLINGS.get(platform.lower(), platform)}:{rest}")
        else:
            raise InputError(
                f"{name!r} is not an id with its platform (x:123), a handle (x:@name) or "
                "a link to a post, so nothing was forgotten."
            )
    if not handles:
        return ids
    with ws.store.reading() as db:
        query = """
            SELECT split_part(user_id, ':', 1) || ':@' || lower(handle) AS asked, list(user_id)
            FROM users WHERE asked IN (SELECT unnest(?)) GROUP BY asked
        """
        asked = [f"{platform}:@{handle}" for platform, handle, _ in handles]
        accounts = dict(db.execute(query, [asked]).fetchall())
    for name, (platform, _, path) in zip(asked, handles, strict=True):
        if len(users := accounts.get(name, [])) != 1:
            raise InputError(
                f"{'Several accounts here have' if users else 'No account here has'} the handle "
                f"{name}, so nothing was forgotten. Give the account's id."
            )
        ids.append(f"{platform}:at://{users[0].partition(':')[2]}/{path}" if path else users[0])
    return ids


def _redact(
    ws: "Workspace", done: Result, ids: Iterable[str], deleted: dict[str, bool] | None = None
) -> None:
    """One commit takes them out of the tables, every version and the journal. Adds to `done`."""
    from rumorgraph.labelers.alignment.excerpts import every_excerpt
    from rumorgraph.store import forgetting
    from rumorgraph.text import cache

    with ws.store.transaction("forget") as change, ws.store.journal() as journal:
        found = forgetting.find(change, ids)
        # Before the commit, since the texts are needed to find what was made from them.
        cache.forget(ws.cache, (t for text in found.texts for t in (text, *every_excerpt(text))))
        reviewing.redact_sheets(ws, found.ids)
        exports = [
            {key: each[key] for key in ("out", "name", "format", "written_at")}
            for each in ws.exports_holding(found.ids)
        ]
        forgetting.forget(change, journal, found, exports, deleted)
    done["users"] += found.users
    done["posts"] += found.posts
    done["unknown"] += found.unknown
    done["exports"] += [each for each in exports if each not in done["exports"]]


def _finish_purge(ws: "Workspace", patience: float) -> Result:
    """Clear what was made from redacted rows. Every step can be repeated after a crash."""
    from rumorgraph.store.forgetting import scrub

    with ws.store.journal() as journal:
        query = "SELECT exports FROM redactions WHERE NOT finished"
        pending = [json.loads(exports) for (exports,) in journal.execute(query)]
        query = 'SELECT version FROM redacted JOIN redactions USING ("commit") WHERE NOT finished'
        versions = sorted({version for (version,) in journal.execute(query)})
    removed, rebuilt, obstacle = [], [], None
    if pending:
        # A trained model cannot unlearn a post, and a report quotes texts.
        made = [*ws.path.glob("validation/*/"), *ws.cache.glob("draft-*")]
        inside = {Path(each["out"]) for exports in pending for each in exports}
        inside |= {ws.path / "releases" / version for version in versions}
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
    obstacle = scrub(ws.store, patience) or obstacle
    if pending and not obstacle:
        with ws.store.journal() as journal:
            journal.execute("UPDATE redactions SET finished = 1")
    return {
        "rebuilt": rebuilt,
        "removed": sorted(removed),
        "versions": versions,
        "unfinished": obstacle,
    }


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
