"""Tables of posts, users and the attempts to fetch them."""

from rumorgraph.schema.table import COUNT, FLAG, NUMBER, TEXT, TEXTS, TIME, Table

TABLES = [
    Table(
        "posts",
        ("post_id",),
        {
            "post_id": TEXT,
            "user_id": TEXT,
            "kind": TEXT,  # post, repost, quote, reply, review
            # What it answers or quotes. For a repost, the original, whatever the path.
            "parent_id": TEXT,
            "via_id": TEXT,  # the repost that a repost came through, where the platform says
            "record_id": TEXT,  # the platform's own id for a repost that is keyed by post and user
            "local_id": TEXT,  # host/id, where a platform's ids hold on one server only
            "quoted_id": TEXT,  # what a reply also quotes
            "root_id": TEXT,  # the top of its thread
            "created_at": TIME,
            "text": TEXT,
            "language": TEXT,
            "urls": TEXTS,
            "mentions": TEXTS,  # user ids
            "hashtags": TEXTS,
            "client": TEXT,
            "rating": NUMBER,  # a review's stars
            # Totals at the time of observation, so usually later than any cut-off.
            "like_count": COUNT,
            "repost_count": COUNT,
            "reply_count": COUNT,
            "quote_count": COUNT,
        },
    ),
    Table(
        "shares",
        ("story_id", "post_id"),
        {
            "story_id": TEXT,
            "post_id": TEXT,
            "parent_id": TEXT,  # the parent that a dataset's own tree gives it in this story
            "delay": NUMBER,  # seconds since the story's first post, where a dataset gives that
            "before_story": FLAG,  # the post is older than the story says it is
        },
    ),
    Table(
        "users",
        ("user_id",),
        {
            "user_id": TEXT,
            "local_id": TEXT,  # host/id, where a platform's ids hold on one server only
            "handle": TEXT,
            "name": TEXT,
            "description": TEXT,
            "location": TEXT,
            "language": TEXT,
            "created_at": TIME,
            "verified": FLAG,
            "protected": FLAG,
            "geo_enabled": FLAG,
            "has_avatar": FLAG,
            "follower_count": COUNT,
            "following_count": COUNT,
            "post_count": COUNT,
            "like_count": COUNT,
            "listed_count": COUNT,
        },
    ),
    Table(
        "follows",
        ("follower_id", "followee_id"),
        {"follower_id": TEXT, "followee_id": TEXT, "created_at": TIME},
    ),
    Table(
        "fetches",
        ("subject", "kind", "service"),
        {
            "subject": TEXT,  # the id or URL asked about
            "kind": TEXT,  # what was asked for: its replies, its profile, its page
            "service": TEXT,
            "outcome": TEXT,
            "detail": TEXT,
            "collected": COUNT,
            "reported": COUNT,  # how many the service says there are
            "complete": FLAG,
        },
    ),
]
