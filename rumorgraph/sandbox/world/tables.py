"""A world as rows of a workspace's tables."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.sandbox.world import words
from rumorgraph.sandbox.world.cascades import KINDS, NONE, POST, QUOTE, REPLY, REPOST, STANCES
from rumorgraph.sandbox.world.history import History
from rumorgraph.sandbox.world.plan import Flags, Ints
from rumorgraph.sandbox.world.words import digits, join
from rumorgraph.schema.labels import COLLECTED
from rumorgraph.schema.table import TIME

Batches = Iterator[tuple[str, pa.Table]]

BIO = "A simulated account."
_BATCH = 500_000


def batches(world: History) -> Batches:
    yield from _facts(world)
    yield from _posts(world)
    yield from _users(world)


def truth(world: History) -> pa.Table:
    posts = world.posts
    return pa.concat_tables(
        _table(
            story_id=world.texts.story_ids.take(posts.story[part]),
            post_id=world.names.post_ids(part),
            parent_id=world.names.post_ids(posts.source[part]),
            stance=pa.array(STANCES).take(posts.stance[part]),
        )
        for part in _parts(_collectable(world))
    )


def _known(world: History) -> Flags:
    """A story is known once it is fact-checked, or for a presumed one, published."""
    return world.ruled() | (world.stories.presumed & (world.stories.published <= world.clock))


def _collectable(world: History) -> Flags:
    return world.visible() & _known(world)[world.posts.story]


def _facts(world: History) -> Batches:
    stories, texts = world.stories, world.texts
    known, ruled, false = _known(world), world.ruled(), world.ruled_false()
    story_id = texts.story_ids
    claim_id = pc.if_else(ruled, join("claim:", texts.slugs), None)
    factcheck_id = pc.if_else(ruled, join("factcheck:", texts.slugs), None)
    role = pc.if_else(stories.searched, "search", "appearance")
    published, checked = _times(stories.published), _times(stories.checked)
    of_claims = {
        "claims": _table(claim_id=claim_id, text=texts.claims, claimed_at=published, language="en"),
        "factchecks": _table(
            factcheck_id=factcheck_id,
            claim_id=claim_id,
            url=texts.check_urls,
            publisher=words.CHECKER,
            rating=pc.if_else(false, "False", "True"),
            published_at=checked,
            source="sandbox",
        ),
        "appearances": _table(
            claim_id=claim_id,
            story_id=story_id,
            role=role,
            url=texts.urls,
            factcheck_id=factcheck_id,
        ),
        "computed_links": _table(
            claim_id=claim_id, story_id=story_id, relation="supports", method="sandbox", score=1.0
        ),
    }
    of_stories = {
        "stories": _table(
            story_id=story_id,
            kind="article",
            url=texts.urls,
            canonical_url=texts.urls,
            title=texts.headlines,
            text=texts.articles,
            publisher=texts.outlets,
            published_at=published,
            language="en",
            topics=_lists(texts.topics, np.ones(len(known), bool)),
            discovery=pc.if_else(stories.presumed, "control", role),
        ),
        "events": _table(story_id=story_id, event=join("event-", digits(stories.event, 3))),
        "computed_labels": _table(
            story_id=story_id,
            dataset=COLLECTED,
            task="veracity",
            label=pc.if_else(false & ruled, "false", "true"),
            basis=pc.if_else(stories.presumed, "presumed", "factcheck"),
            claim_id=claim_id,
            factcheck_id=factcheck_id,
            ruled_at=pc.if_else(ruled, checked, None),
        ),
    }
    yield from ((name, rows.filter(ruled)) for name, rows in of_claims.items())
    yield from ((name, rows.filter(known)) for name, rows in of_stories.items())


def _posts(world: History) -> Batches:
    posts, names, texts = world.posts, world.names, world.texts
    totals = {f"{KINDS[kind]}_count": world.children(kind) for kind in (REPOST, REPLY, QUOTE)}
    for part in _parts(_collectable(world)):
        kind, story, post_id = posts.kind[part], posts.story[part], names.post_ids(part)
        yield "shares", _table(story_id=texts.story_ids.take(story), post_id=post_id)
        yield (
            "posts",
            _table(
                post_id=post_id,
                user_id=names.user_ids.take(posts.user[part]),
                kind=pa.array(KINDS).take(kind),
                parent_id=names.post_ids(posts.parent[part]),
                via_id=names.post_ids(np.where(posts.names_via[part], posts.source[part], NONE)),
                root_id=names.post_ids(np.where(kind == REPLY, posts.root[part], NONE)),
                created_at=_times(posts.time[part]),
                text=texts.of_posts(part),
                urls=_lists(texts.urls.take(story[kind == POST]), kind == POST),
                **{
                    name: pa.array(total[part], mask=kind == REPOST)
                    for name, total in totals.items()
                },
            ),
        )


def _users(world: History) -> Batches:
    users, ids, follows = world.users, world.names.user_ids, world.follows
    followers, following = world.follow_counts()
    active = users.state == 0
    for part in _parts(active):
        yield (
            "users",
            _table(
                user_id=ids.take(part),
                handle=world.names.handles.take(part),
                name=join("Simulated account ", digits(part)),
                description=BIO,
                created_at=_times(users.created[part]),
                has_avatar=users.has_avatar[part],
                follower_count=followers[part],
                following_count=following[part],
                post_count=users.earlier_posts[part],
            ),
        )
    for part in _parts(active[follows.follower] & active[follows.followee]):
        yield (
            "follows",
            _table(
                follower_id=ids.take(follows.follower[part]),
                followee_id=ids.take(follows.followee[part]),
            ),
        )


def _parts(chosen: Flags) -> list[Ints]:
    positions = np.flatnonzero(chosen)
    return np.array_split(positions, len(positions) // _BATCH + 1)


def _table(**columns: object) -> pa.Table:
    """A plain string or number stands for a column of it. The first column is an array."""
    length = len(next(iter(columns.values())))  # type: ignore[arg-type]
    return pa.table(
        {
            name: pa.repeat(value, length) if isinstance(value, str | float) else value
            for name, value in columns.items()
        }
    )


def _times(seconds: Ints) -> pa.Array:
    return pa.array(seconds * 10**6, TIME)


def _lists(values: pa.Array, filled: Flags) -> pa.Array:
    """A list of one value where `filled`, and an empty one elsewhere."""
    return pa.ListArray.from_arrays(np.append(0, np.cumsum(filled)).astype(np.int32), values)
