"""The tables that every relation is a query over, each within its story's cut-off.

Rows name stories, posts and users by their keys, the hashes of their ids, and carry no text.

- `plots`: the stories, with their `graph` and `time`. Their `turn` breaks ties.
- `told`: a row for each post in each story, with its parent and its stance. A post can be in
  several stories of a graph: `is_first` marks one row of it, `is_first_link` one for each parent.
- `acts`: each time that a user took part in a story, by a post or by a dataset's own edge.
- `cast_list`: each user's first act in each graph. Its `horizon` is that story's cut-off.
"""

from rumorgraph.builders.base import Lookup
from rumorgraph.builders.common.following import FollowsAmongSharers
from rumorgraph.builders.common.spread import SpreadOptions
from rumorgraph.store import Database
from rumorgraph.store.sql import key_of

# What the edges that datasets give from users to stories say of the user's stance.
_GIVEN_STANCES = {
    "support_neutral": "'support'",
    "support_negative": "'support'",
    "deny": "'deny'",
    "report": "NULL",
    "shared": "NULL",
}
_GIVEN_ACTS = f"""
    SELECT shard, position, story_id, source_id AS user_id, relation, weight, delay
    FROM given_edges JOIN chosen ON story_id = target_id WHERE relation IN {tuple(_GIVEN_STANCES)}
"""
_SHARERS = f"""
    SELECT shard, user_key
    FROM (SELECT shard, hash(post_id) AS post_key FROM shares JOIN chosen USING (story_id))
    JOIN (SELECT hash(post_id) AS post_key, {key_of("user_id")} AS user_key FROM posts)
        USING (post_key)
    UNION SELECT shard, hash(user_id) FROM ({_GIVEN_ACTS})
"""
_FOLLOWS = """(
    SELECT follower_id, followee_id, min(created_at) AS created_at FROM (
        SELECT follower_id, followee_id, created_at FROM follows UNION ALL
        SELECT unnest([source_id, target_id]), unnest([target_id, source_id]), NULL
        FROM given_edges WHERE relation = 'knows')
    GROUP BY ALL)
"""
_ELDERS = "(SELECT position, post_key, user_key, stance, score FROM placed)"
_STANCES = """
    SELECT shard, position, hash(post_id) AS post_key, stance, basis, score, to_parent
    FROM stances JOIN chosen USING (story_id)
"""


def scene_inputs(user_columns: list[str], stances: bool) -> dict[str, str]:
    """Besides `spread_inputs`, which has to select `mentioned` and `tags`."""
    selected = ", ".join(["hash(user_id) AS user_key", "description", "created_at", *user_columns])
    return {
        "given_acts": _GIVEN_ACTS,
        "profiles": f"FROM ({_SHARERS}) JOIN (SELECT {selected} FROM users) USING (user_key)",
        "stances": _STANCES if stances else f"{_STANCES} LIMIT 0",
    }


def follows_among_sharers(db: Database, whole: bool) -> str | Lookup:
    """Those of one story, or of any. Where a dataset's users `know` each other, both follow."""
    knows = db.sql("FROM given_edges WHERE relation = 'knows' LIMIT 1").fetchall()
    follows = _FOLLOWS if knows else "follows"
    if not whole:
        return FollowsAmongSharers(follows, "SELECT position, hash(user_id) FROM given_acts")
    return f"""
        WITH sharers AS MATERIALIZED (SELECT user_key FROM ({_SHARERS}))
        FROM (
            SELECT hash(follower_id) AS follower_key, hash(followee_id) AS followee_key, created_at
            FROM {follows} WHERE follower_id != followee_id)
        SEMI JOIN sharers ON follower_key = user_key
        SEMI JOIN sharers AS other ON followee_key = other.user_key
    """


def set_scene(db: Database, options: SpreadOptions, whole: bool, by_users: bool) -> dict[str, int]:
    """Make the tables in a shard's database, after `cut`, and count what is left out.

    With `by_users`, a story has a graph only if one of its posts has a known author.
    """
    first = f"""
        QUALIFY row_number() OVER (PARTITION BY position ORDER BY delay, user_id, relation)
            <= {options.posts}
    """

    def once(also: str) -> str:
        rank = f"row_number() OVER (PARTITION BY post.post_key {also} ORDER BY time, post.turn)"
        return f"{rank} = 1" if whole else "true"

    stance = " ".join(f"WHEN '{given}' THEN {ours}" for given, ours in _GIVEN_STANCES.items())
    db.execute(f"""
        CREATE TEMP TABLE kept_acts AS
        SELECT position, hash(user_id) AS user_key, relation, delay,
            CASE relation {stance} END AS stance,
            coalesce(published_at, start) + to_microseconds(round(delay * 1e6)::BIGINT) AS time,
            -- A given weight counts the user's later posts too.
            if(is_cut, 1, coalesce(weight, 1)) AS weight
        FROM given_acts JOIN windows USING (position)
        WHERE NOT is_cut OR delay * 1e6 <= coalesce(span, delay * 1e6)
        {first if options.posts else ""};

        CREATE TEMP TABLE plots AS
        SELECT *, {0 if whole else "row_number() OVER (ORDER BY position) - 1"}::INTEGER AS graph,
            {"least" if whole else "coalesce"}(start, published_at) AS time,
            hash(story_id) AS story_key, (row_number() OVER (ORDER BY story_id))::INTEGER AS turn
        FROM windows
        WHERE {whole} OR position IN (
            SELECT position FROM spread WHERE NOT {by_users} OR user_id IS NOT NULL
            UNION SELECT position FROM kept_acts);

        CREATE TEMP TABLE placed AS
        SELECT graph, position, story_key, turn, post_key, {key_of("user_id")} AS user_key, kind,
            is_source, elapsed, start + to_microseconds(elapsed) AS time, parent_key,
            {key_of("coalesce(given_parent, via_id)")} AS passed_key,
            coalesce(given_parent, parent_id) IS NOT NULL AS names_parent,
            stance, basis AS stance_basis, coalesce(score, 1) AS score, to_parent
        FROM spread JOIN plots USING (position) LEFT JOIN stances USING (position, post_key);

        -- A repost with no stance of its own has that of what it reposts.
        CREATE TEMP TABLE told AS
        SELECT post.* EXCLUDE (parent_key, passed_key, inherits) REPLACE (
                if(inherits, named.stance, post.stance) AS stance,
                if(inherits, 'repost', post.stance_basis) AS stance_basis,
                if(inherits, coalesce(named.score, 1), post.score) AS score),
            coalesce(passed.post_key, named.post_key) AS parent,
            if(passed.post_key IS NULL, named.user_key, passed.user_key) AS parent_user,
            if(passed.post_key IS NULL, named.stance, passed.stance) AS parent_stance,
            {once("")} AS is_first,
            {once(", coalesce(passed.post_key, named.post_key)")} AS is_first_link
        FROM (SELECT *, coalesce(kind = 'repost' AND stance IS NULL, false) AS inherits FROM placed)
            AS post
        LEFT JOIN {_ELDERS} AS named ON named.position = post.position
            AND named.post_key = nullif(parent_key, post.post_key)
        LEFT JOIN {_ELDERS} AS passed ON passed.position = post.position
            AND passed.post_key = nullif(passed_key, post.post_key);
        DROP TABLE placed;

        CREATE TEMP VIEW acts AS
        SELECT graph, position, story_key, turn, user_key, time, elapsed / 1e6 AS delay,
            1.0::DOUBLE AS weight, 'post' AS basis, stance, stance_basis, score,
            NULL::VARCHAR AS relation, kind = 'repost' AS is_repost
        FROM told WHERE user_key IS NOT NULL
        UNION ALL
        SELECT graph, position, story_key, turn, user_key, kept_acts.time, delay, weight, 'dataset',
            stance, 'dataset', 1, relation, NULL
        FROM kept_acts JOIN plots USING (position);

        CREATE TEMP TABLE cast_list AS
        SELECT DISTINCT ON (graph, user_key) graph, user_key, position, time, delay,
            coalesce(cutoff, 'infinity') AS horizon
        FROM acts JOIN (SELECT position, cutoff FROM plots) USING (position)
        ORDER BY graph, user_key, time, turn, delay;
    """)
    acts, orphans, empty = db.sql("""
        SELECT (SELECT count(*) FROM given_acts) - (SELECT count(*) FROM kept_acts),
            (SELECT count(*) FROM told WHERE parent IS NULL AND NOT is_source AND names_parent),
            (SELECT count(*) FROM windows) - (SELECT count(*) FROM plots)
    """).fetchall()[0]
    return {
        "a dataset's edges left out: not known to be before the cut-off": acts,
        "posts whose parent is not in the graph": orphans,
        f"stories without a graph: no {'known users' if by_users else 'posts'}": empty,
    }
