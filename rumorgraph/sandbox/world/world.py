"""A world and its clock."""

from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from rumorgraph.errors import InputError
from rumorgraph.sandbox.world import tables
from rumorgraph.sandbox.world.cascades import make_posts
from rumorgraph.sandbox.world.follows import make_follows
from rumorgraph.sandbox.world.history import History
from rumorgraph.sandbox.world.names import Names
from rumorgraph.sandbox.world.plan import Plan
from rumorgraph.sandbox.world.stories import make_stories
from rumorgraph.sandbox.world.texts import Texts
from rumorgraph.sandbox.world.users import STATES, make_users
from rumorgraph.schema import TABLES
from rumorgraph.store import Store


class World(History):
    """Takes the fields of `Plan` as keywords. The same plan always gives the same world."""

    def __init__(self, **choices: Any) -> None:
        plan = Plan(**choices)
        stories = make_stories(plan)
        users = make_users(plan, int(stories.size.max()))
        posts = make_posts(plan, stories, users)
        follows = make_follows(plan, users, posts)
        names, texts = Names(plan, stories, users, posts), Texts(plan.seed, stories, posts)
        super().__init__(plan, stories, users, posts, follows, names, texts, plan.start)
        self.changes = 0  # lets a server know that what it has worked out is stale
        self.closures: list[tuple[int, int, str]] = []  # time, account, its new state

    @property
    def now(self) -> datetime:
        return datetime.fromtimestamp(self.clock, UTC)

    @property
    def story_urls(self) -> list[str]:
        return self.texts.urls.filter(self.stories.published <= self.clock).to_pylist()

    def advance(self, **span: float) -> None:
        """Move the clock on by `weeks`, `days`, `hours` or `seconds`."""
        self.clock += int(timedelta(**span).total_seconds())
        self.changes += 1

    def delete(self, post_id: str) -> None:
        """Its author deletes a post, a second from now. Replies to it stay."""
        self.posts.deleted[_position(self._post_ids, post_id)] = self.clock + 1
        self.advance(seconds=1)

    def close_account(self, user_id: str, state: str = "deactivated") -> None:
        """Hide an account and its posts, a second from now. The state "active" opens it again."""
        user = _position(self.names.user_ids, user_id)
        self.users.state[user] = STATES.index(state)
        self.closures.append((self.clock + 1, user, state))
        self.advance(seconds=1)

    def correct(self, story: int) -> None:
        """The fact-checker reverses its verdict on a story, a second from now."""
        self.stories.first_false[story] = self.ruled_false()[story]
        self.stories.corrected[story] = self.clock + 1
        self.advance(seconds=1)

    def tables(self) -> dict[str, pa.Table]:
        """The rows that a workspace would hold if it had collected and labelled everything."""
        parts: dict[str, list[pa.Table]] = {}
        for name, rows in tables.batches(self):
            parts.setdefault(name, []).append(rows)
        return {name: pa.concat_tables(rows) for name, rows in parts.items()}

    def fill(self, store: Store) -> None:
        """Write `tables()` to a workspace's store as one commit, a batch at a time."""
        with store.transaction("simulate") as change:
            for name, rows in tables.batches(self):
                if TABLES[name].derived:
                    change.replace(name, rows)
                else:
                    change.observe(name, rows, self.now)

    def truth(self) -> pa.Table:
        """The true parent and the stance of each post, which platforms do not show."""
        return tables.truth(self)

    @cached_property
    def _post_ids(self) -> pa.Array:
        return self.names.post_ids(np.arange(len(self.posts.kind)))


def _position(ids: pa.Array, wanted: str) -> int:
    if (position := ids.index(wanted).as_py()) < 0:
        raise InputError(f"{wanted} is not in this world.")
    return position
