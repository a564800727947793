"""Features that are one SQL expression over a row of `users` or of `posts`."""

from rumorgraph.graphs import Feature

Columns = list[tuple[Feature, str]]


def _group(group: str, encoding: str, *rows: tuple[str, str, str]) -> Columns:
    instant = group != "totals"
    return [
        (Feature(name=name, group=group, doc=doc, encoding=encoding, instant=instant), sql)
        for name, sql, doc in rows
    ]


# Its encoder reads the columns `user_id`, `story_id`, `time` and `began`: when the story did.
CREDIBILITY = Feature(
    name="credibility",
    group="credibility",
    doc="The share of true less the share of false stories among the earlier training stories"
    " that the user took part in; `credibility_stories` is log(1 + how many).",
    encoding="credibility",
    instant=True,
)

USER = (
    _group(
        "profile",
        "raw",
        ("verified", "users.verified", "The platform verifies the account."),
        ("protected", "users.protected", "The account is private."),
        ("geo_enabled", "users.geo_enabled", "The account shares its location."),
        ("has_avatar", "users.has_avatar", "The account has a picture of its own."),
    )
    + _group(
        "profile",
        "count",
        ("name_length", "length(users.name)", "Characters in the display name."),
        ("description_length", "length(users.description)", "Characters in the description."),
    )
    # Seen when the profile was fetched, which can be long after the story: the audit probes them.
    + _group(
        "profile_counts",
        "count",
        ("user_followers", "users.follower_count", "The account's followers."),
        ("user_following", "users.following_count", "Accounts that it follows."),
        ("user_posts", "users.post_count", "Posts that it has made."),
        ("user_likes", "users.like_count", "Likes that it has given."),
        ("user_lists", "users.listed_count", "Lists that it is on."),
    )
)

POST = (
    _group(
        "profile",
        "count",
        (
            "account_age",
            "(epoch(posts.created_at) - epoch(users.created_at)) / 86400",
            "The account's age in days when it posted.",
        ),
    )
    + _group(
        "activity",
        "raw",
        ("is_repost", "posts.kind = 'repost'", "It is a repost."),
        ("is_reply", "posts.kind = 'reply'", "It is a reply."),
        ("is_quote", "posts.kind = 'quote'", "It quotes another post."),
    )
    + _group(
        "activity",
        "count",
        ("text_length", "length(posts.text)", "Characters in its text."),
        ("links", "len(posts.urls)", "Links in it."),
        ("mentions", "len(posts.mentions)", "Accounts that it mentions."),
        ("hashtags", "len(posts.hashtags)", "Hashtags in it."),
    )
    # Counted at collection, so a graph with a cut-off never has them.
    + _group(
        "totals",
        "count",
        ("likes", "posts.like_count", "Its likes."),
        ("reposts", "posts.repost_count", "Its reposts."),
        ("replies", "posts.reply_count", "Its replies."),
        ("quotes", "posts.quote_count", "Its quotes."),
    )
)
