"""The columns of the user's tables, with the other names that people give them."""

from rumorgraph.tabular import Column, Layout

_LANGUAGE = Column("word", "lang")
_TOPICS = Column("list", "topic tags subjects subject")
_KINDS = {
    "post": "post", "tweet": "post", "original": "post", "source": "post", "submission": "post",
    "repost": "repost", "retweet": "repost", "retweeted": "repost", "reblog": "repost",
    "share": "repost", "reshare": "repost", "boost": "repost", "quote": "quote", "quoted": "quote",
    "reply": "reply", "replied_to": "reply", "comment": "reply", "review": "review",
}  # fmt: skip
_SIDES = {"train": "train", "training": "train", "test": "test"} | dict.fromkeys(
    ("val", "valid", "validation", "dev"), "val"
)

CLAIMS = Layout(
    {
        "claim_id": Column("id", "id"),
        "text": Column("text", "claim claim_text claim_reviewed statement", required=True),
        "rating": Column("text", "verdict ruling label truth_rating textual_rating veracity"),
        "url": Column("url", "link"),
        "appearance": Column("url", "appearance_url claim_url story_url article_url"),
        "claimant": Column("text", "speaker"),
        "claimed_at": Column("time", "claim_date"),
        "publisher": Column("text", "fact_checker checker reviewer"),
        "factcheck_url": Column("url", "review_url check_url"),
        "published_at": Column("time", "review_date checked_at date_published published date"),
        "language": _LANGUAGE,
        "topics": _TOPICS,
    },
    key="claim_id",
    fixed=("text",),
)

STORIES = Layout(
    {
        "story_id": Column("id", "id article_id news_id"),
        "url": Column("url", "link news_url article_url story_url"),
        "title": Column("text", "headline article_title"),
        "text": Column("text", "content body article article_text full_text statement"),
        "label": Column("word", "class veracity verdict rating"),
        "event": Column("id", "event_id"),
        "split": Column("word", choices=_SIDES),
        "kind": Column("word", choices={k: k for k in ("article", "post", "statement", "product")}),
        "post_id": Column("id", "source_post_id"),
        "author": Column("text", "authors speaker"),
        "publisher": Column("text", "outlet domain site source"),
        "published_at": Column("time", "publish_date date_published published date created_at"),
        "language": _LANGUAGE,
        "topics": _TOPICS,
        "image_url": Column("url", "top_img"),
    },
    one_of=("story_id", "url", "title", "text"),
    key="story_id",
    fixed=("url", "title", "text"),
)

POSTS = Layout(
    {
        "post_id": Column("id", "tweet_id status_id id_str message_id id", required=True),
        "user_id": Column(
            "id", "author_id user_id_str account_id uid user author username screen_name handle"
        ),
        "parent_id": Column(
            "id",
            "parent parent_post_id parent_tweet_id in_reply_to_status_id_str "
            "in_reply_to_status_id in_reply_to_id in_reply_to reply_to_id reply_to",
        ),
        "repost_of": Column("id", "retweet_of retweeted_status_id retweeted_id retweeted_tweet_id"),
        "quoted_id": Column("id", "quote_of quoted_status_id quoted_tweet_id"),
        "root_id": Column("id", "conversation_id"),
        "kind": Column("word", "post_type tweet_type type", choices=_KINDS),
        "created_at": Column("time", "timestamp datetime posted_at created created_utc date time"),
        "text": Column("text", "full_text content body message tweet"),
        "url": Column("url", "story_url article_url news_url expanded_url link"),
        "story_id": Column("id", "article_id news_id product_id"),
        "language": _LANGUAGE,
        "urls": Column("list", "links"),
        "hashtags": Column("list"),
        "client": Column(),
        "rating": Column("number", "stars"),
        "like_count": Column("count", "likes favorite_count favourite_count"),
        "repost_count": Column("count", "reposts retweet_count retweets shares"),
        "reply_count": Column("count", "replies"),
        "quote_count": Column("count", "quotes"),
    },
    key="post_id",
    fixed=("user_id", "parent_id", "created_at"),
)

USERS = Layout({
    "user_id": Column("id", "author_id account_id id_str uid id user", required=True),
    "handle": Column("text", "username screen_name"),
    "name": Column("text", "display_name"),
    "description": Column("text", "bio"),
    "location": Column(),
    "language": _LANGUAGE,
    "created_at": Column("time", "joined joined_at account_created_at created"),
    "verified": Column("flag", "is_verified"),
    "protected": Column("flag", "is_protected private"),
    "geo_enabled": Column("flag"),
    "has_avatar": Column("flag"),
    "follower_count": Column("count", "followers_count followers"),
    "following_count": Column("count", "friends_count follows_count following friends"),
    "post_count": Column("count", "posts_count statuses_count tweet_count posts tweets"),
    "like_count": Column("count", "favourites_count favorites_count likes"),
    "listed_count": Column("count", "listed"),
})  # fmt: skip

# `user_id` alone could be either end, so it is no synonym.
FOLLOWS = Layout({
    "follower_id": Column("id", "follower source source_id src from", required=True),
    "followee_id": Column(
        "id", "followee followed followed_id following_id target target_id dst to", required=True
    ),
    "created_at": Column("time", "followed_at since"),
})  # fmt: skip
