"""Tweets and users of X's API v1.1, the form of most published datasets."""

from functools import lru_cache
from html import unescape

import msgspec

from rumorgraph.collectors.social.x.parsed import Parsed, unescaped

_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTHS = {name: f"{number:02}" for number, name in enumerate(_NAMES, 1)}


class _Link(msgspec.Struct, gc=False):
    url: str | None = None
    expanded_url: str | None = None


class _Identified(msgspec.Struct, gc=False):
    # Files that went through JavaScript or pandas have a rounded `id`, so `id_str` comes first.
    id_str: str | None = None
    id: int | float | str | None = None


class _Hashtag(msgspec.Struct, gc=False):
    text: str


class _Entities(msgspec.Struct, gc=False):
    urls: tuple[_Link, ...] = ()
    user_mentions: tuple[_Identified, ...] = ()
    hashtags: tuple[_Hashtag, ...] = ()


class _Extended(msgspec.Struct, gc=False):
    full_text: str | None = None
    entities: _Entities | None = None


class User(_Identified, gc=False):
    screen_name: str | None = None
    name: str | None = None
    description: str | None = None
    location: str | None = None
    lang: str | None = None
    created_at: str | None = None
    verified: bool | None = None
    protected: bool | None = None
    geo_enabled: bool | None = None
    default_profile_image: bool | None = None
    followers_count: int | None = None
    friends_count: int | None = None
    statuses_count: int | None = None
    favourites_count: int | None = None
    listed_count: int | None = None


class Tweet(_Identified, gc=False):
    user: User | None = None
    created_at: str | None = None
    text: str | None = None
    full_text: str | None = None
    extended_tweet: _Extended | None = None
    entities: _Entities | None = None
    lang: str | None = None
    source: str | None = None
    in_reply_to_status_id_str: str | None = None
    in_reply_to_status_id: int | float | str | None = None
    quoted_status_id_str: str | None = None
    quoted_status: "Tweet | None" = None
    retweeted_status: "Tweet | None" = None
    favorite_count: int | None = None
    retweet_count: int | str | None = None  # "100+" until 2012
    reply_count: int | None = None
    quote_count: int | None = None


decode_tweet = msgspec.json.Decoder(Tweet).decode


def add_tweet(parsed: Parsed, tweet: Tweet, *, embedded: bool = True) -> str:
    """Add a tweet, its author and, if `embedded`, what it reposts or quotes. Returns its id.

    A v1.1 tweet does not say when it was fetched, so it counts as observed when it was made.
    Raises ValueError for an object that is no tweet.
    """
    return _add(parsed, tweet, _iso(tweet.created_at), embedded)


def add_line(parsed: Parsed, line: bytes) -> None:
    """Add a dump's line, which is a tweet or a profile."""
    tweet = decode_tweet(line)
    if not tweet.user and (user := msgspec.json.decode(line, type=User)).screen_name:
        add_user(parsed, user, _iso(user.created_at))
    else:
        add_tweet(parsed, tweet)


def add_user(parsed: Parsed, user: User, seen: str | None) -> str:
    """Add a profile as it was at `seen`, an ISO 8601 time. Returns its id."""
    user_id = _id(user.id_str, user.id)
    default_image = user.default_profile_image
    parsed.add_user((
        user_id, user.screen_name, user.name, user.description, user.location, user.lang,
        _iso(user.created_at), user.verified, user.protected, user.geo_enabled,
        None if default_image is None else not default_image, user.followers_count,
        user.friends_count, user.statuses_count, user.favourites_count, user.listed_count, seen,
    ))  # fmt: skip
    return user_id


def _add(parsed: Parsed, tweet: Tweet, seen: str | None, embedded: bool) -> str:
    post_id = _id(tweet.id_str, tweet.id)
    original, quoted, longer = tweet.retweeted_status, tweet.quoted_status, tweet.extended_tweet
    text = (longer and longer.full_text) or tweet.full_text or tweet.text
    if text is None:
        raise ValueError("it has no text, so it is not a tweet")
    likes, reposts = tweet.favorite_count, tweet.retweet_count
    quoted_id = tweet.quoted_status_id_str and f"x:{tweet.quoted_status_id_str}"
    if original:
        kind, parent = "repost", _id(original.id_str, original.id)
        likes = reposts = None  # a retweet shows its original's
    elif tweet.in_reply_to_status_id_str or tweet.in_reply_to_status_id:
        kind, parent = "reply", _id(tweet.in_reply_to_status_id_str, tweet.in_reply_to_status_id)
    elif quoted_id:
        kind, parent = "quote", quoted_id
    else:
        kind, parent = "post", None
    urls = mentions = hashtags = None
    if entities := (longer and longer.entities) or tweet.entities:
        urls = [url for link in entities.urls if (url := link.expanded_url or link.url)]
        mentions = [_id(m.id_str, m.id) for m in entities.user_mentions if m.id_str or m.id]
        hashtags = [hashtag.text for hashtag in entities.hashtags]
    parsed.add_post((
        post_id, tweet.user and add_user(parsed, tweet.user, seen), kind, parent,
        quoted_id if kind == "reply" else None, None,
        _iso(tweet.created_at), unescaped(text), tweet.lang, urls, mentions, hashtags,
        _client(tweet.source), likes, None if isinstance(reposts, str) else reposts,
        tweet.reply_count, tweet.quote_count, seen,
    ))  # fmt: skip
    if embedded:
        for inner in filter(None, (original, quoted)):
            _add(parsed, inner, seen, embedded)
    return post_id


def _id(text: str | None, number: int | float | str | None) -> str:
    if text:
        return f"x:{text}"
    if number is None:
        raise ValueError("it has no id")
    if isinstance(number, float):
        raise ValueError(f"the id {number} has been rounded")
    return f"x:{number}"


def _iso(time: str | None) -> str | None:
    """From "Sun Aug 10 01:30:14 +0000 2014", many times faster than strptime."""
    if time is None:
        return None
    if len(time) != 30 or time[4:7] not in _MONTHS:
        raise ValueError(f"{time!r} is not a time as X writes it")
    return f"{time[26:]}-{_MONTHS[time[4:7]]}-{time[8:10]}T{time[11:19]}{time[20:25]}"


@lru_cache(maxsize=4096)
def _client(source: str | None) -> str | None:
    """The name in '<a href="...">TweetDeck</a>'."""
    return source and unescape(source.removesuffix("</a>").rpartition(">")[2])
