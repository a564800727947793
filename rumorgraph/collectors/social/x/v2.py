"""Posts and users of X's API v2, in its older vocabulary (tweets) and its newer one (posts)."""

from typing import Any

import msgspec

from rumorgraph.collectors.social.x.parsed import Parsed, unescaped


class _Link(msgspec.Struct, gc=False):
    url: str | None = None
    expanded_url: str | None = None
    unwound_url: str | None = None


class _Mention(msgspec.Struct, gc=False):
    id: str | None = None


class _Hashtag(msgspec.Struct, gc=False):
    tag: str


class _Entities(msgspec.Struct, gc=False):
    urls: tuple[_Link, ...] = ()
    mentions: tuple[_Mention, ...] = ()
    hashtags: tuple[_Hashtag, ...] = ()


class _Note(msgspec.Struct, gc=False):
    text: str | None = None
    entities: _Entities | None = None


class _PostCounts(msgspec.Struct, frozen=True, gc=False):
    like_count: int | None = None
    retweet_count: int | None = None
    repost_count: int | None = None
    reply_count: int | None = None
    quote_count: int | None = None


class _UserCounts(msgspec.Struct, frozen=True, gc=False):
    followers_count: int | None = None
    following_count: int | None = None
    tweet_count: int | None = None
    post_count: int | None = None
    like_count: int | None = None
    listed_count: int | None = None


class User(msgspec.Struct, gc=False):
    id: str | None = None  # twarc flattens an author that it could not find to {}
    username: str | None = None
    name: str | None = None
    description: str | None = None
    location: str | None = None
    created_at: str | None = None
    verified: bool | None = None
    protected: bool | None = None
    profile_image_url: str | None = None
    public_metrics: _UserCounts = _UserCounts()


class Post(msgspec.Struct, gc=False):
    """Also a reference to a post, which twarc's flattened form fills in with the post itself."""

    id: str | None = None
    type: str | None = None  # of a reference: retweeted, replied_to, quoted
    text: str | None = None
    author_id: str | None = None
    author: User | None = None  # only when flattened
    conversation_id: str | None = None
    created_at: str | None = None
    lang: str | None = None
    source: str | None = None
    entities: _Entities | None = None
    note_tweet: _Note | None = None
    note_post: _Note | None = None
    referenced_tweets: "tuple[Post, ...]" = ()
    referenced_posts: "tuple[Post, ...]" = ()
    public_metrics: _PostCounts = _PostCounts()
    username: str | None = None  # set if this is really a user


class Includes(msgspec.Struct, frozen=True):
    users: tuple[User, ...] = ()
    tweets: tuple[Post, ...] = ()
    posts: tuple[Post, ...] = ()


class _Reply(msgspec.Struct):
    includes: Includes = Includes()
    errors: list[dict[str, Any]] = []
    meta: dict[str, Any] = {}


class PostPage(_Reply):
    data: list[Post] | Post | None = None


class UserPage(_Reply):
    data: list[User] | User | None = None


# Each raises ValueError for a body of another shape.
decode_posts = msgspec.json.Decoder(PostPage).decode
decode_users = msgspec.json.Decoder(UserPage).decode


def add_posts(parsed: Parsed, page: PostPage, seen: str | None = None) -> list[str]:
    """Add a reply's posts and what it includes. Returns the ids of those that it lists.

    `seen` is when the reply came, in ISO 8601; None leaves that to the store.
    """
    add_includes(parsed, page.includes, seen)
    posts = [page.data] if isinstance(page.data, Post) else page.data or []
    return [add_post(parsed, post, seen) for post in posts]


def add_users(parsed: Parsed, page: UserPage, seen: str | None = None) -> list[str]:
    """As `add_posts`, for a reply that lists users."""
    add_includes(parsed, page.includes, seen)
    users = [page.data] if isinstance(page.data, User) else page.data or []
    return [add_user(parsed, user, seen) for user in users]


def add_includes(parsed: Parsed, includes: Includes, seen: str | None) -> None:
    for user in includes.users:
        add_user(parsed, user, seen)
    for post in includes.tweets + includes.posts:
        add_post(parsed, post, seen)


def add_user(parsed: Parsed, user: User, seen: str | None) -> str:
    if not user.id:
        raise ValueError("a user has no id")
    user_id, counts, image = "x:" + user.id, user.public_metrics, user.profile_image_url
    parsed.add_user((
        user_id, user.username, user.name, user.description, user.location, None, user.created_at,
        user.verified, user.protected, None,
        None if image is None else "default_profile_images" not in image,
        counts.followers_count, counts.following_count,
        counts.post_count if counts.tweet_count is None else counts.tweet_count,
        counts.like_count, counts.listed_count, seen,
    ))  # fmt: skip
    return user_id


def add_post(parsed: Parsed, post: Post, seen: str | None) -> str:
    if not post.id:
        raise ValueError("a post has no id")
    # References are sent only on request, so having none makes no post of a known reply.
    kind = "post" if post.conversation_id in (None, post.id) else "reply"
    parent = quoted = None
    for reference in post.referenced_tweets or post.referenced_posts:
        if not reference.id:
            raise ValueError("a referenced post has no id")
        if reference.text is not None:
            add_post(parsed, reference, seen)
        if reference.type == "retweeted":
            kind, parent = "repost", f"x:{reference.id}"
        elif reference.type == "replied_to" and kind != "repost":
            kind, parent = "reply", f"x:{reference.id}"
        elif reference.type == "quoted":
            quoted = f"x:{reference.id}"
    if quoted and not parent:
        kind, parent = "quote", quoted
    if (author := post.author) and author.id:
        add_user(parsed, author, seen)

    text, entities, counts = post.text, post.entities, post.public_metrics
    if note := post.note_tweet or post.note_post:
        text, entities = note.text or text, note.entities or entities
    urls = mentions = hashtags = None
    if entities:
        urls = [u for e in entities.urls if (u := e.unwound_url or e.expanded_url or e.url)]
        mentions = ["x:" + mention.id for mention in entities.mentions if mention.id]
        hashtags = [hashtag.tag for hashtag in entities.hashtags]
    likes, reposts = counts.like_count, counts.retweet_count
    if kind == "repost":
        likes = reposts = None  # a repost shows its original's
    elif reposts is None:
        reposts = counts.repost_count
    post_id = "x:" + post.id
    parsed.add_post((
        post_id, post.author_id and "x:" + post.author_id, kind, parent,
        quoted if kind == "reply" else None, post.conversation_id and "x:" + post.conversation_id,
        post.created_at, unescaped(text), post.lang, urls, mentions, hashtags, post.source, likes,
        reposts, counts.reply_count, counts.quote_count, seen,
    ))  # fmt: skip
    return post_id
