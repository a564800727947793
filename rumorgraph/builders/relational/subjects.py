"""What stories and posts are tied to: claims, publishers, speakers, topics and hashtags.

Each input has a row for each `story_id` and the `id` and `name` of what it is tied to.
"""


def _named(kind: str, rows: str) -> str:
    """Names that differ only in case or in the space around them are one."""
    return f"""
        SELECT shard, story_id, '{kind}:' || lower(trim(name)) AS id, min(trim(name)) AS name
        FROM ({rows}) WHERE trim(name) != '' GROUP BY ALL
    """


_STORIES = "chosen JOIN stories USING (story_id)"
_GIVEN_PUBLISHERS = """
    SELECT shard, story_id, source_id AS id, source_id AS name
    FROM given_edges JOIN chosen ON story_id = target_id WHERE relation = 'publishes'
"""
_OWN_PUBLISHERS = _named("publisher", f"SELECT shard, story_id, publisher AS name FROM {_STORIES}")
_CLAIMED = """
    SELECT shard, story_id, claim_id AS id, text FROM (
        SELECT story_id, claim_id FROM links WHERE relation IN ('supports', 'denies', 'discusses')
        UNION
        SELECT story_id, claim_id FROM appearances ANTI JOIN links USING (story_id, claim_id)
        WHERE role = 'appearance')
    JOIN chosen USING (story_id) LEFT JOIN claims USING (claim_id)
"""

INPUTS = {
    "publishers": f"""
        SELECT DISTINCT *, 'dataset' AS basis FROM ({_GIVEN_PUBLISHERS}) UNION ALL
        SELECT *, 'story' FROM ({_OWN_PUBLISHERS}) ANTI JOIN ({_GIVEN_PUBLISHERS}) USING (story_id)
    """,
    # An article's byline can list several people.
    "speakers": _named(
        "speaker",
        f"""
        SELECT shard, story_id,
            unnest(if(kind = 'article', regexp_split_to_array(author, '[,;]'), [author])) AS name
        FROM {_STORIES}
        """,
    ),
    "topics": _named("topic", f"SELECT shard, story_id, unnest(topics) AS name FROM {_STORIES}"),
    # Only checked stories have claims, and which were checked tells much about the label.
    # So where any story has one, each of the others stands for a claim of its own.
    "story_claims": f"""
        WITH claimed AS ({_CLAIMED})
        SELECT *, 'link' AS basis FROM claimed UNION ALL
        SELECT shard, story_id, 'claim:' || story_id, coalesce(title, text), 'story'
        FROM {_STORIES} ANTI JOIN claimed USING (story_id) WHERE EXISTS (FROM claimed)
    """,
    "story_links": f"""
        SELECT DISTINCT shard, story_id,
            'publisher:' || regexp_extract(lower(link), '^\\w+://(?:www\\.)?([^/:?#]+)', 1) AS id
        FROM (SELECT shard, story_id, unnest(links) AS link FROM {_STORIES})
    """,
    "given_citations": """
        SELECT source_id, target_id, weight FROM given_edges WHERE relation = 'cites'
    """,
}

TAGGED = """(
    SELECT DISTINCT graph, story_id, post_key, user_key, time, lower(ltrim(tag, '#')) AS name,
        'hashtag:' || name AS id
    FROM (SELECT position, post_key, story_id, unnest(tags) AS tag FROM posts)
    JOIN told USING (position, post_key) WHERE is_first AND name != '')
"""


def tied(table: str) -> str:
    """An input's rows with the `graph` and `time` of their stories."""
    return (
        f"(FROM {table} JOIN (SELECT story_id, story_key, graph, time FROM plots) USING (story_id))"
    )
