"""Small invented inputs in the layouts of the published sets."""

import json
from datetime import UTC, datetime, timedelta

START = datetime(2015, 1, 7, 12, tzinfo=UTC)


def at(minutes):
    return START + timedelta(minutes=minutes)


def snowflake(minutes):
    """The id that X would give a post made so many minutes after START."""
    return (int(at(minutes).timestamp() * 1000) - 1288834974657 << 22) + 1


def tweet(minutes, user, reply_to=None, **more):
    return {
        "id": snowflake(minutes),
        "id_str": str(snowflake(minutes)),
        "text": f"Minute {minutes} &amp; more",
        "created_at": f"{at(minutes):%a %b %d %H:%M:%S +0000 %Y}",
        "in_reply_to_status_id_str": None if reply_to is None else str(snowflake(reply_to)),
        "user": {"id": user, "screen_name": f"user{user}", "followers_count": user * 10},
    } | more


def x(minutes):
    return f"x:{snowflake(minutes)}"


def write(folder, files):
    """Make files from {path: text, bytes or JSON}. Returns the folder."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def pheme(folder):
    """A false rumour with every quirk of the real set, and a lone non-rumour."""
    rumour = f"siege-all-rnr-threads/rumours/{snowflake(0)}"
    structure = {snowflake(0): {snowflake(1): {snowflake(2): {snowflake(3): []}}}}
    other = f"siege-all-rnr-threads/non-rumours/{snowflake(50)}"
    return write(folder, {
        f"{rumour}/source-tweets/{snowflake(0)}.json": tweet(0, 1),
        f"{rumour}/source-tweets/._{snowflake(0)}.json": b"\0\5\x16\7\xff",
        f"{rumour}/reactions/{snowflake(0)}.json": tweet(0, 1),
        f"{rumour}/reactions/{snowflake(1)}.json": tweet(1, 2, reply_to=0),
        f"{rumour}/reactions/{snowflake(3)}.json": tweet(3, 3, reply_to=2),
        f"{rumour}/reactions/{snowflake(4)}.json": tweet(4, 4, reply_to=1),
        f"{rumour}/structure.json": structure,
        f"{rumour}/annotation.json": {"is_rumour": "rumour", "misinformation": "1", "true": 0},
        f"{other}/source-tweets/{snowflake(50)}.json": tweet(50, 2),
        f"{other}/annotation.json": {"is_rumour": "nonrumour"},
        "siege-all-rnr-threads/.DS_Store": b"\0",
    })  # fmt: skip


def twitter15(folder, edges, label="false", end="\n"):
    """One tree from pairs of (user, minute of the tweet id, delay)."""

    def node(user, minutes, delay):
        return str([str(user), str(snowflake(minutes)), str(float(delay))])

    tree = [
        f"{node(*parent) if parent else ['ROOT', 'ROOT', '0.0']}->{node(*child)}"
        for parent, child in edges
    ]
    return write(folder, {
        "label.txt": f"{label}:{snowflake(0)}{end}",
        "source_tweets.txt": f"{snowflake(0)}\tlower-cased URL{end}",
        f"tree/{snowflake(0)}.txt": end.join(tree) + end,
    })  # fmt: skip


def pairs(workspace, query):
    """The first two columns of a query, as a dict."""
    return dict(tuple(row.values()) for row in workspace.sql(query))


def dump(workspace, *tables):
    """The content of tables, without the store's own columns."""
    query = 'SELECT * EXCLUDE ("commit", observed_at) FROM {} ORDER BY ALL'
    return {table: workspace.sql(query.format(table)) for table in tables}
