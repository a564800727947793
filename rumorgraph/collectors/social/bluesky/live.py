"""Watches Jetstream for the workspace's URLs, what follows from its posts, and deletions."""

import logging
import time
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import orjson
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from rumorgraph.collectors.base import Page, Scope
from rumorgraph.collectors.http.failures import pause
from rumorgraph.collectors.http.guard import Origin
from rumorgraph.collectors.page import UNREADABLE, Row
from rumorgraph.collectors.payloads import MALFORMED, Json, without_half_characters
from rumorgraph.collectors.scheduling.display import status
from rumorgraph.collectors.session import Session, stopping_on_interrupt
from rumorgraph.collectors.social.bluesky.collector import Bluesky
from rumorgraph.collectors.social.bluesky.records import (
    POST,
    PREFIX,
    REPOST,
    post_row,
    repost_row,
    reposted,
)
from rumorgraph.collectors.social.planning import cascades
from rumorgraph.collectors.web.dates import read_epoch
from rumorgraph.errors import RecipeError, ServiceError
from rumorgraph.store import Database
from rumorgraph.store.tasks import tables

SAVE_SECONDS = 15.0
SILENCE = 60.0  # the real stream never pauses, so this long without an event is a dead connection
REPLAY_SECONDS = 36 * 3600

_MARK = "jetstream"
_MICRO = 1_000_000
_GONE = {"takendown": "suspended"} | {s: s for s in ("deleted", "deactivated", "suspended")}
_QUIET = logging.Logger("jetstream", logging.CRITICAL)


class Sieve:
    """Picks out the events that concern the workspace, and turns them into rows."""

    def __init__(self, platform: Bluesky, db: Database, scope: Scope) -> None:
        self.platform = platform
        self.counts: Counter[str] = Counter(events=0, posts=0, reposts=0, deletions=0)
        self._stories: defaultdict[str, set[str]] = defaultdict(set)  # by post
        self._posts: defaultdict[str, set[str]] = defaultdict(set)  # by user
        self._records: dict[str, str] = {}  # a repost's own URI -> its id here
        cascades.load(platform, db, scope)
        query = "SELECT story_id, post_id, user_id, record_id FROM cascade"
        for story, post, user, record in db.execute(query).fetchall():
            self._note({"post_id": post, "user_id": user, "record_id": record}, {story})

    def read(self, event: Json) -> Page:
        page, user = Page(), PREFIX + event["did"]
        self.counts["events"] += 1
        if event["kind"] == "account" and event["account"].get("status") in _GONE:
            if user in self._posts:
                page.remove("users", user_id=user)
                # The reason decides whether the account may come back.
                key = {"subject": user, "kind": "check_users", "service": self.platform.name}
                page.add("fetches", key | {"outcome": _GONE[event["account"]["status"]]})
                for post in self._posts.pop(user):
                    self._remove(page, post)
        elif event["kind"] == "commit":
            commit = event["commit"]
            uri = f"at://{event['did']}/{commit['collection']}/{commit['rkey']}"
            if commit["operation"] == "delete":
                self._remove(page, self._records.pop(uri, PREFIX + uri))
            elif commit["collection"] == POST:
                seen = read_epoch(event["time_us"] / _MICRO)
                self._add(page, post_row(uri, commit["record"], seen), "posts")
            elif commit["collection"] == REPOST and (original := reposted(commit["record"])):
                self._add(page, repost_row(original, user, commit["record"], uri), "reposts")
        page.screen()
        return page

    def _add(self, page: Page, row: Row, what: str) -> None:
        stories = self.platform.carried(row, {})
        for column in ("parent_id", "quoted_id", "root_id"):
            stories.update(self._stories.get(row.get(column) or "", ()))
        if stories:
            self.counts[what] += row["post_id"] not in self._stories
            self._note(row, stories)
            page.add("posts", row)
            page.add("shares", [{"story_id": s, "post_id": row["post_id"]} for s in stories])

    def _note(self, row: Row, stories: set[str]) -> None:
        self._stories[row["post_id"]] |= stories
        self._posts[row["user_id"]].add(row["post_id"])
        if row.get("record_id"):
            self._records[row["record_id"]] = row["post_id"]

    def _remove(self, page: Page, post: str) -> None:
        if post in self._stories:
            self.counts["deletions"] += 1
            page.remove("posts", post_id=post)
            for story in self._stories.pop(post):
                page.remove("shares", story_id=story, post_id=post)


class Watch:
    """Rows and the cursor are committed together, so a kill only repeats some events."""

    def __init__(self, session: Session, platform: Bluesky, scope: Scope) -> None:
        self.platform = platform
        self.scheduler = session.scheduler
        self.service = self.scheduler.service(platform)
        self.scheduler.recover(self.service)
        with session.store.reading() as db:
            self.sieve = Sieve(platform, db, scope)
        self.cursor = self._saved = tables.mark(self.scheduler.journal, _MARK)
        self._saved_at = time.monotonic()

    def run(self, deadline: float) -> None:
        settings, failures = self.service.settings, 0
        stop = self.scheduler.interrupted
        while not stop.is_set() and time.monotonic() < deadline:
            heard = self.sieve.counts["events"]
            with suppress(OSError, WebSocketException):
                self._listen(deadline)
                failures = 0
            self.save()
            failures = 0 if self.sieve.counts["events"] > heard else failures + 1
            if failures > settings.attempts:
                raise ServiceError(
                    f"Cannot reach Jetstream at {self.platform.options.jetstream}. "
                    "All that was heard is kept; run again to go on from there."
                )
            stop.wait(max(0, min(pause(settings, failures), deadline - time.monotonic())))

    def save(self) -> None:
        mark = tables.SET_MARK, [_MARK, self.cursor]
        if self.service.pending.size:
            self.scheduler.commit(self.service, mark)
        elif self.cursor != self._saved:
            self.scheduler.journal.execute(*mark)
        self._saved, self._saved_at = self.cursor, time.monotonic()

    def _listen(self, deadline: float) -> None:
        origin = self.platform.options.jetstream
        url = f"{origin}/subscribe?wantedCollections={POST}&wantedCollections={REPOST}"
        options: dict[str, Any] = {
            "open_timeout": self.service.settings.timeout,
            "close_timeout": 1,
            "max_size": 8 << 20,
            "user_agent_header": self.platform.http.user_agent,
            "proxy": None if Origin.of(origin).is_local else True,
            "logger": _QUIET,
        }
        resume = f"&cursor={self.cursor}" if self.cursor else ""
        with connect(url + resume, **options) as stream, status() as show:
            heard = time.monotonic()
            while not self.scheduler.interrupted.is_set():
                now = time.monotonic()
                if now >= deadline or now - heard > SILENCE:
                    return
                with suppress(TimeoutError):
                    self._hear(stream.recv(timeout=0.2, decode=False))
                    heard = now
                if now - self._saved_at > SAVE_SECONDS:
                    self.save()
                show(self._line)

    def _hear(self, message: bytes) -> None:
        try:
            event = orjson.loads(without_half_characters(message))
            self.service.pending.add(self.sieve.read(event), datetime.now(UTC))
            self.cursor = str(int(event["time_us"]))
        except MALFORMED:
            self.service.tally.skipped[UNREADABLE] += 1

    def _line(self) -> str:
        seen = ", ".join(f"{count:,} {name}" for name, count in self.sieve.counts.items())
        return f"Watching Jetstream: {seen}. Ctrl-C stops."


def watch(session: Session, scope: Scope, seconds: float | None) -> dict[str, int]:
    """Listen until Ctrl-C, or for `seconds`. Returns what was heard."""
    platform = next((each for each in session.platforms if isinstance(each, Bluesky)), None)
    if platform is None:
        raise RecipeError("--live watches Bluesky. Add [platforms.bluesky] to the recipe.")
    if not scope.stories:
        raise RecipeError("There is no labelled story to watch for. Run `collect claims` first.")
    watching = Watch(session, platform, scope)
    if watching.cursor and time.time() - int(watching.cursor) / _MICRO > REPLAY_SECONDS:
        note = "Jetstream replays 36 hours only; `refresh` collects what happened before that"
        watching.service.tally.notes.append(note)
    with stopping_on_interrupt(session.scheduler.interrupted):
        watching.run(time.monotonic() + (seconds or float("inf")))
    session.scheduler.conclude(watching.service, replace(scope, finished=False))
    return dict(watching.sieve.counts)
