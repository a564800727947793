"""The verb `forget`, and the purge of what was deleted at its source."""

import json
import shutil
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from rumorgraph.errors import InputError, RumorgraphError
from rumorgraph.schema import TABLES
from rumorgraph.schema.ids import REPOST
from rumorgraph.store.forgetting import find, forget, scrub
from rumorgraph.workspace.base import Result
from rumorgraph.workspace.building import Building
from rumorgraph.workspace.collecting import Collecting
from rumorgraph.workspace.exporting import Exporting
from rumorgraph.workspace.reviewing import Reviewing

PATIENCE = 10  # seconds to wait for a reader of the journal


class Forgetting(Collecting, Reviewing, Exporting, Building):
    def forget(self, *ids: str, patience: float = PATIENCE) -> Result:
        """Remove these users and posts from everything, and never store them again.

        Each is an id, a link to a post, or a handle with its platform, as in `x:@name`. With
        none, this purges what sources have deleted and finishes an interrupted purge.
        """
        self.recipe()
        with self.store.writing("forget"):
            self._recover()  # replies that a crash left unparsed may hold more of theirs
            named = self._resolve(ids)
            done = self._redact(named) if named else None
            deleted = self._redact(*self._deleted())
            return (done or deleted) | self._finish_purge(patience)

    def _resolve(self, names: Iterable[str]) -> list[str]:
        from rumorgraph.urls import post_id

        ids = []
        with self.store.reading() as db:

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
                    linked = (
                        f"{platform}:at://{by_handle(platform, handle).partition(':')[2]}/{path}"
                    )
                elif not rest:
                    raise InputError(
                        f"{name!r} is not an id with its platform (x:123), a handle (x:@name) or "
                        "a link to a post, so nothing was forgotten."
                    )
                ids.append(str(linked))
        return ids

    def _deleted(self) -> tuple[list[str], set[str]]:
        """The users and posts that have a tombstone, and those of them that can come back."""
        with self.store.snapshot() as snapshot, snapshot.connect() as db:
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

    def _redact(self, ids: list[str], may_return: set[str] | None = None) -> Result:
        """One commit takes them out of the tables, every version and the journal's replies.

        Without `may_return` this is a request, and all that goes is suppressed.
        """
        from rumorgraph.labelers.alignment.excerpts import every_excerpt
        from rumorgraph.text import cache

        if not ids:
            return {"users": 0, "posts": 0, "exports": []}
        with self.store.transaction("forget") as change, self.store.journal() as journal:
            found = find(change, ids)
            # Before the commit, since the texts are needed to find what was made from them.
            cache.forget(
                self.cache, [t for text in found.texts for t in (text, *every_excerpt(text))]
            )
            self._redact_sheets(found.ids)
            exports = [
                {key: each[key] for key in ("out", "name", "format", "written_at")}
                for each in self.exports_holding(found.ids)
            ]
            if may_return is None:
                forget(change, journal, found, "a request", found.ids, exports)
            else:
                for_good = [id_ for id_ in ids if id_ not in may_return]
                forget(change, journal, found, "deleted at the source", for_good, exports)
        return {"users": found.users, "posts": found.posts, "exports": exports}

    def _finish_purge(self, patience: float) -> Result:
        """Clear what was made from redacted rows. Every step can be repeated after a crash."""
        with self.store.journal() as journal:
            query = "SELECT exports FROM redactions WHERE NOT finished"
            pending = [json.loads(exports) for (exports,) in journal.execute(query)]
        removed, rebuilt, obstacle = [], [], None
        if pending:
            # A trained model cannot unlearn a post, and a report quotes texts.
            made = [*self.path.glob("validation/*/"), *self.cache.glob("draft-*")]
            inside = {Path(each["out"]) for exports in pending for each in exports}
            made += [out for out in inside if out.is_relative_to(self.path) and out.exists()]
            for folder in made:
                if self._remove_made(folder):
                    removed.append(str(folder.relative_to(self.path)))
            for folder in sorted(self.path.glob("graphs/*/parts")):
                name = folder.parent.name
                try:
                    if not self._rebuild(name):
                        obstacle = f"a reader still holds the old graphs of {name}"
                    rebuilt.append(name)
                except (RumorgraphError, FileNotFoundError):  # it cannot be built any more
                    shutil.rmtree(folder.parent)
                    removed.append(f"graphs/{name}")
        obstacle = scrub(self.store, patience) or obstacle
        if pending and not obstacle:
            with self.store.journal() as journal:
                journal.execute("UPDATE redactions SET finished = 1")
        return {"rebuilt": rebuilt, "removed": sorted(removed), "unfinished": obstacle}

    def _remove_made(self, folder: Path) -> bool:
        """Remove what this program wrote there. Files that the user added to an export stay."""
        manifest = folder / "manifest.json"
        if folder.parent not in (self.path / "validation", self.cache):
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

    def _status(self) -> Result:
        with self.store.journal() as journal:
            query = "SELECT count(*) FROM redactions WHERE NOT finished"
            (pending,) = journal.execute(query).fetchone()
        return super()._status() | {"unfinished_purges": pending}
