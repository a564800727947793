"""The tables that every relation is a query over, each within its story's cut-off.

- `plots`: the stories, with their `graph` and `time`.
- `told`: a row for each post in each story, with its parent and its stance. A post can be in
  several stories of a graph: `is_first` marks one row of it, `is_first_link` one for each parent.
- `acts`: each time that a user took part in a story, by a post or by a dataset's own edge.
- `cast_list`: a row for each user in each graph, whose `horizon` is the first story's cut-off.
"""

from rumorgraph.builders.spread import SpreadOptions, cut, follows_input
from rumorgraph.store import Database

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
    SELECT shard, user_id FROM shares JOIN chosen USING (story_id) JOIN posts USING (post_id)
    UNION SELECT shard, user_id FROM ({_GIVEN_ACTS})
"""
_FOLLOWS = """(
    SELECT follower_id, followee_id, min(created_at) AS created_at FROM (
        SELECT follower_id, followee_id, created_at FROM follows UNION ALL
        SELECT unnest([source_id, target_id]), unnest([target_id, source_id]), NULL
        FROM given_edges WHERE relation = 'knows')
    GROUP BY ALL)
"""
_STANCES = """
    SELECT shard, story_id, post_id, stance, basis, score, to_parent
    FROM stances JOIN chosen USING (story_id)
"""


def scene_inputs(user_columns: list[str], stances: bool) -> dict[str, str]:
    """Besides `spread_inputs`, which has to select `mentioned` and `tags`."""
    selected = ", ".join(["shard", "user_id", "description", "created_at", *user_columns])
    return {
        "given_acts": _GIVEN_ACTS,
        "profiles": f"SELECT {selected} FROM ({_SHARERS}) JOIN users USING (user_id)",
        "stances": _STANCES if stances else f"{_STANCES} LIMIT 0",
    }


def follows_among_sharers(db: Database, whole: bool) -> str:
    """Those of one story, or of any. Where a dataset's users `know` each other, both follow."""
    knows = db.sql("FROM given_edges WHERE relation = 'knows' LIMIT 1").fetchall()
    follows = _FOLLOWS if knows else "follows"
    if not whole:
        return follows_input(follows, f"SELECT position, hash(user_id) FROM ({_GIVEN_ACTS})")
    return f"""
        WITH sharers AS MATERIALIZED (SELECT hash(user_id) AS user_key FROM ({_SHARERS}))
        FROM (
            SELECT hash(follower_id) AS follower_key, hash(followee_id) AS followee_key, created_at
            FROM {follows} WHERE follower_id != followee_id)
        SEMI JOIN sharers ON follower_key = user_key
        SEMI JOIN sharers AS other ON followee_key = other.user_key
    """


def set_scene(db: Database, options: SpreadOptions, whole: bool, by_users: bool) -> dict[str, int]:
    """Make the tables in a shard's database, and count what is left out.

    With `by_users`, a story has a graph only if one of its posts has a known author.
    """
    counted = cut(db, options)
    first = f"""
        QUALIFY row_number() OVER (PARTITION BY story_id ORDER BY delay, user_id, relation)
            <= {options.posts}
    """

    def once(also: str) -> str:
        rank = f"row_number() OVER (PARTITION BY post.post_id {also} ORDER BY time, post.story_id)"
        return f"{rank} = 1" if whole else "true"

    stance = " ".join(f"WHEN '{given}' THEN {ours}" for given, ours in _GIVEN_STANCES.items())
    db.execute(f"""
        CREATE TEMP TABLE kept_acts AS
        SELECT story_id, user_id, relation, delay, CASE relation {stance} END AS stance,
            coalesce(published_at, start) + to_microseconds(round(delay * 1e6)::BIGINT) AS time,
            -- A given weight counts the user's later posts too.
            if(is_cut, 1, coalesce(weight, 1)) AS weight
        FROM given_acts JOIN windows USING (story_id)
        WHERE NOT is_cut OR delay * 1e6 <= coalesce(span, delay * 1e6)
        {first if options.posts else ""};

        CREATE TEMP TABLE plots AS
        SELECT *, {0 if whole else "row_number() OVER (ORDER BY position) - 1"}::INTEGER AS graph,
            {"least" if whole else "coalesce"}(start, published_at) AS time
        FROM windows
        WHERE {whole} OR story_id IN (
            SELECT story_id FROM spread WHERE NOT {by_users} OR user_id IS NOT NULL
            UNION SELECT story_id FROM kept_acts);

        CREATE TEMP TABLE placed AS
        SELECT graph, spread.* EXCLUDE (is_cut, span), plots.is_cut, stance,
            basis AS stance_basis, coalesce(score, 1) AS score, to_parent,
            start + to_microseconds(elapsed) AS time
        FROM spread JOIN plots USING (story_id) LEFT JOIN stances USING (story_id, post_id);

        CREATE TEMP VIEW elders AS
        SELECT story_id, post_id, user_id, stance, score FROM placed;

        -- A repost with no stance of its own has that of what it reposts.
        CREATE TEMP TABLE told AS
        SELECT post.* REPLACE (
                if(inherits, named.stance, post.stance) AS stance,
                if(inherits, 'repost', stance_basis) AS stance_basis,
                if(inherits, coalesce(named.score, 1), post.score) AS score),
            coalesce(passed.post_id, named.post_id) AS parent,
            if(passed.post_id IS NULL, named.user_id, passed.user_id) AS parent_user,
            if(passed.post_id IS NULL, named.stance, passed.stance) AS parent_stance,
            {once("")} AS is_first,
            {once(", coalesce(passed.post_id, named.post_id)")} AS is_first_link
        FROM (SELECT *, coalesce(kind = 'repost' AND stance IS NULL, false) AS inherits FROM placed)
            AS post
        LEFT JOIN elders AS named ON named.story_id = post.story_id
            AND named.post_id = nullif(parent_id, post.post_id)
        LEFT JOIN elders AS passed ON passed.story_id = post.story_id
            AND passed.post_id = nullif(coalesce(given_parent, via_id), post.post_id);

        CREATE TEMP VIEW acts AS
        SELECT graph, story_id, user_id, time, elapsed / 1e6 AS delay, 1.0::DOUBLE AS weight,
            'post' AS basis, stance, stance_basis, score, NULL::VARCHAR AS relation,
            kind = 'repost' AS is_repost
        FROM told WHERE user_id IS NOT NULL
        UNION ALL
        SELECT graph, story_id, user_id, kept_acts.time, delay, weight, 'dataset',
            stance, 'dataset', 1, relation, NULL
        FROM kept_acts JOIN plots USING (story_id);

        CREATE TEMP TABLE cast_list AS
        SELECT DISTINCT ON (graph, user_id) graph, user_id, hash(user_id) AS user_key,
            coalesce(cutoff, 'infinity') AS horizon
        FROM acts JOIN (SELECT story_id, cutoff FROM plots) USING (story_id)
        ORDER BY graph, user_id, time, story_id;
    """)
    acts, orphans, empty = db.sql("""
        SELECT (SELECT count(*) FROM given_acts) - (SELECT count(*) FROM kept_acts),
            (SELECT count(*) FROM told
             WHERE parent IS NULL AND NOT is_source
                AND coalesce(given_parent, parent_id) IS NOT NULL),
            (SELECT count(*) FROM windows) - (SELECT count(*) FROM plots)
    """).fetchall()[0]
    return counted | {
        "a dataset's edges left out: not known to be before the cut-off": acts,
        "posts whose parent is not in the graph": orphans,
        f"stories without a graph: no {'known users' if by_users else 'posts'}": empty,
    }
