"""Every relation, as a query over the tables of `scene`.

A query has a row for each interaction: `graph`, the keys `source` and `target`, `time`, `weight`
and `basis`. Rows whose ends are not both nodes of the graph are dropped.
"""

from dataclasses import dataclass

from rumorgraph.builders.relational.subjects import TAGGED, tied
from rumorgraph.graphs import EdgeType, Feature

_VERBS = {"support": "supports", "deny": "denies", "query": "queries", "comment": "comments"}


@dataclass(frozen=True)
class Tie:
    kind: EdgeType
    doc: str
    query: str
    reads: tuple[str, ...] = ()  # the inputs that it needs besides the scene's own

    @property
    def key(self) -> str:
        return "-".join(self.kind.relation)


def _tie(key: str, doc: str, columns: str, rows: str, *reads: str) -> Tie:
    source, name, target = key.split("-")
    kind = EdgeType(source=source, name=name, target=target)
    return Tie(kind, doc, f"SELECT graph, {columns} FROM {rows}", reads)


def _between_users(name: str, doc: str, kinds: str) -> Tie:
    rows = f"told WHERE is_first_link AND kind IN {kinds} AND parent_user != user_key"
    return _tie(f"user-{name}-user", doc, "user_key, parent_user, time, 1, kind", rows)


def _to_parent(name: str, doc: str, kind: str) -> Tie:
    rows = f"told WHERE is_first_link AND kind = '{kind}'"
    return _tie(f"post-{name}-post", doc, "post_key, parent, time, 1, kind", rows)


# What a source or the labeler says of the pair; else what the two posts' stances imply.
_AGREEMENT = """(
    SELECT *,
        CASE WHEN kind = 'repost' THEN 'support'
            WHEN to_parent IS NOT NULL THEN to_parent
            WHEN stance IN ('support', 'deny') AND parent_stance IN ('support', 'deny')
                THEN if(stance = parent_stance, 'support', 'deny') END AS accord,
        CASE WHEN kind = 'repost' THEN 'repost'
            WHEN to_parent IS NOT NULL THEN stance_basis
            WHEN accord IS NOT NULL THEN 'stances' ELSE coalesce(kind, 'reply') END AS why
    FROM told)
"""


def _accord(name: str, doc: str, condition: str) -> Tie:
    rows = f"{_AGREEMENT} WHERE is_first_link AND {condition}"
    return _tie(f"post-{name}-post", doc, "post_key, parent, time, 1, why", rows, "stances")


def _stances(source: str, rows: str, weight: str) -> list[Tie]:
    return [
        _tie(
            f"{source}-{verb}-story",
            f"The {source}'s stance is `{stance}`. Each post weighs the labeler's confidence.",
            f"{source}_key, story_key, time, {weight}, stance_basis",
            f"{rows} WHERE stance = '{stance}'",
            "stances",
        )
        for stance, verb in _VERBS.items()
    ]


_CLOSENESS = Feature(
    name="closeness",
    group="timing",
    doc="1 / (1 + hours between the two users' first posts), in the first story that tied them.",
    encoding="raw",
    instant=True,
)
CO_SHARED = EdgeType(
    source="user", name="co_shared", target="user", symmetric=True, features=(_CLOSENESS,)
)

_FOLLOWS = """(
    SELECT follows.graph, follower_key, followee_key, created_at
    FROM graph_follows AS follows
    JOIN cast_list AS follower ON follower.graph = follows.graph
        AND follower.user_key = follower_key
    JOIN cast_list AS followee ON followee.graph = follows.graph
        AND followee.user_key = followee_key
    WHERE coalesce(created_at <= greatest(follower.horizon, followee.horizon), true))
"""

_MENTIONS = """(
    SELECT graph, post_key, user_key, time, hash(other_id) AS other
    FROM (SELECT position, post_key, unnest(list_distinct(mentioned)) AS other_id FROM posts)
    JOIN told USING (position, post_key) WHERE is_first)
"""
_CITATIONS = f"""(
    SELECT graph, id AS source, cited AS target, time, 1 AS weight, 'link' AS basis
    FROM {tied("publishers")} JOIN (SELECT story_id, id AS cited FROM story_links) USING (story_id)
    UNION ALL SELECT 0, source_id, target_id, NULL, coalesce(weight, 1), 'dataset'
    FROM given_citations) WHERE source != target
"""

_TIES = [
    _tie(
        "user-follows-user",
        "A follow, with its time where the platform gives one.",
        "follower_key, followee_key, created_at, 1, 'follow'",
        _FOLLOWS,
        "follows",
    ),
    _between_users("replied", "Replies to the other's posts, and quotes.", "('reply', 'quote')"),
    _between_users("reposted", "Reposts of the other's posts or reposts.", "('repost')"),
    _tie(
        "user-mentioned-user",
        "Posts that mention the other.",
        "user_key, other, time, 1, 'mention'",
        f"{_MENTIONS} WHERE other != user_key",
    ),
    Tie(
        CO_SHARED,
        "Stories that both took part in, at most `co_sharers` places apart.",
        query="",  # see `co_sharing`
    ),
    _tie(
        "user-shared-story",
        "The user's posts in the story, of any kind.",
        "user_key, story_key, time, weight, basis",
        "acts",
    ),
    *_stances("user", "acts", "weight * score"),
    _tie(
        "user-supports_negatively-story",
        "FANG's own edges of support with a negative tone, which are in `supports` too.",
        "user_key, story_key, time, weight, basis",
        "acts WHERE relation = 'support_negative'",
    ),
    _tie(
        "user-reports-story",
        "The user's posts in the story that have no known stance.",
        "user_key, story_key, time, weight, basis",
        "acts WHERE stance IS NULL",
        "stances",
    ),
    _tie(
        "user-posted-post",
        "Its author.",
        "user_key, post_key, time, 1, 'post'",
        "told WHERE is_first",
    ),
    _tie(
        "user-tagged-hashtag",
        "The user's posts with the hashtag.",
        "user_key, hash(id), time, 1, 'post'",
        TAGGED,
    ),
    _tie(
        "post-discusses-story",
        "The post is in the story's spread.",
        "post_key, story_key, time, 1, 'post'",
        "told",
    ),
    *_stances("post", "told", "score"),
    _tie(
        "post-reports-story",
        "The post has no known stance.",
        "post_key, story_key, time, 1, 'post'",
        "told WHERE stance IS NULL",
        "stances",
    ),
    _accord("agrees", "It agrees with its parent, or reposts it.", "accord = 'support'"),
    _accord("conflicts", "It disagrees with its parent.", "accord = 'deny'"),
    _accord(
        "responds",
        "It answers its parent, and is not known to do either.",
        "coalesce(accord NOT IN ('support', 'deny'), true)",
    ),
    _to_parent("replies", "It is a reply to the other.", "reply"),
    _to_parent("quotes", "It quotes the other.", "quote"),
    _to_parent("reposts", "It is a repost of the other, or came through it.", "repost"),
    _tie(
        "post-mentions-user",
        "It mentions the user.",
        "post_key, other, time, 1, 'mention'",
        _MENTIONS,
    ),
    _tie(
        "post-tagged-hashtag", "It has the hashtag.", "post_key, hash(id), time, 1, 'post'", TAGGED
    ),
    _tie(
        "story-discusses-claim",
        "The story is about the claim, whichever side it takes.",
        "story_key, hash(id), time, 1, basis",
        tied("story_claims"),
    ),
    _tie(
        "story-about-topic",
        "One of the story's topics.",
        "story_key, hash(id), time, 1, 'story'",
        tied("topics"),
    ),
    _tie(
        "speaker-created-story",
        "Who made the statement, or wrote the article.",
        "hash(id), story_key, time, 1, 'story'",
        tied("speakers"),
    ),
    _tie(
        "publisher-published-story",
        "Where the story ran.",
        "hash(id), story_key, time, 1, basis",
        tied("publishers"),
    ),
    _tie(
        "publisher-cites-publisher",
        "Its stories that link to the other's site, or a dataset's own citations.",
        "hash(source), hash(target), time, weight, basis",
        _CITATIONS,
        "story_links",
        "given_citations",
    ),
]
TIES = {tie.key: tie for tie in _TIES}
