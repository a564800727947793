"""The many spellings of one social post, reduced to its id and one address."""

import re
from collections.abc import Callable

from rumorgraph.urls.parts import parameter

# Takes the path and the query, and gives the post's id and canonical URL, or None.
Reader = Callable[[str, str], tuple[str, str] | None]


def _by_path(pattern: str, post: str, url: str) -> Reader:
    matches = re.compile(pattern + "(?:/|$)", re.ASCII).match

    def read(path: str, query: str) -> tuple[str, str] | None:
        match = matches(path)
        return (post.format(match[1]), url.format(match[1])) if match else None

    return read


_x = _by_path(
    r"(?:/(?:i/web|@?\w+))?/status(?:es)?/(\d+)[.,)]?", "x:{}", "https://x.com/i/status/{}"
)
_instagram = _by_path(
    r"(?:/(?!share/)[\w.]+)?/(?:p|reels?|tv)/(?!audio/)([\w-]+)",
    "instagram:{}",
    "https://instagram.com/p/{}",
)
_threads = _by_path(r"/(?:@[\w.]+/post|t)/([\w-]+)", "threads:{}", "https://threads.com/t/{}")
_tiktok = _by_path(
    r"/(?:@[\w.]*/(?:video|photo)|embed(?:/v2)?|v)/(\d+)(?:\.html)?",
    "tiktok:{}",
    "https://tiktok.com/@/video/{}",
)
_truth = _by_path(
    r"/(?:@\w+(?:/posts)?|users/\w+/statuses)/(\d+)",
    "truthsocial:{}",
    "https://truthsocial.com/@_/posts/{}",
)

_VIDEO = re.compile(r"[\w-]{11}(?![\w-])", re.ASCII).match
_VIDEO_PATH = re.compile(r"/(?:embed|shorts|live|v|e)/(?!videoseries|live_stream)(.*)").match
_BLUESKY = re.compile(r"/profile/([\w.:%-]+)/post/([\w.:~-]+)").match
_REDDIT = re.compile(r"(?:/(?:r|u|user)/[\w-]+)?/(?:comments|gallery)/(\w+)(?:/[^/]*/(\w+))?").match
_TELEGRAM = re.compile(r"(?:/s)?/(c/\d+|\w{4,})(?:/\d+)?/(\d+)/?$").match
_FACEBOOK = re.compile(
    r"/(?:groups/)?[^/]+/(posts|permalink|photos|videos)/(?:[^/]+/)?(\d+|pfbid\w+)(?::\d+)?/?$"
    r"|/(reel|notes)/(?:[^/]+/[^/]+/)?(\d+)/?$"
).match
_FACEBOOK_ID = re.compile(r"\d+|pfbid\w+", re.ASCII).fullmatch
_FACEBOOK_QUERY = {
    "permalink": "story_fbid",
    "story": "story_fbid",
    "note": "note_id",
    "photo": "fbid",
    "watch": "v",
    "watch/live": "v",
    "video": "v",
    "video/video": "v",
}
_FACEBOOK_PATH = {"photos": "fbid", "videos": "v", "reel": "v"}
_FACEBOOK_PAGE = {"story_fbid": "permalink.php", "fbid": "photo.php", "v": "watch"}
# Mastodon's ids are timestamps of 17 or 18 digits, on any host.
_MASTODON = re.compile(r"/(?:@(\w+)|users/(\w+)/statuses)/(\d{17,18})(?:/embed)?/?$").match


def _video(text: str) -> tuple[str, str] | None:
    match = _VIDEO(text)
    return (f"youtube:{match[0]}", f"https://youtube.com/watch?v={match[0]}") if match else None


def _youtube(path: str, query: str) -> tuple[str, str] | None:
    if path in ("/watch", "/watch/", "/watch_popup"):
        return _video(query[2:] if query.startswith("v=") else parameter(query, "v"))
    match = _VIDEO_PATH(path)
    return _video(match[1]) if match else None


def _bluesky(path: str, query: str) -> tuple[str, str] | None:
    match = _BLUESKY(path)
    if match is None:
        return None
    actor, key = match[1].lower().replace("%3a", ":"), match[2]
    return (
        f"bluesky:at://{actor}/app.bsky.feed.post/{key}",
        f"https://bsky.app/profile/{actor}/post/{key}",
    )


def _reddit(path: str, query: str) -> tuple[str, str] | None:
    match = _REDDIT(path.lower())
    if match is None:
        return None
    url = f"https://reddit.com/comments/{match[1]}"
    if match[2]:
        return f"reddit:t1_{match[2]}", f"{url}/comment/{match[2]}"
    return f"reddit:t3_{match[1]}", url


def _telegram(path: str, query: str) -> tuple[str, str] | None:
    match = _TELEGRAM(path.lower())
    if match is None or "comment=" in query:
        return None
    return f"telegram:{match[1]}/{match[2]}", f"https://t.me/{match[1]}/{match[2]}"


def _facebook(path: str, query: str) -> tuple[str, str] | None:
    if match := _FACEBOOK(path):
        name, key = _FACEBOOK_PATH.get(match[1] or match[3], "story_fbid"), match[2] or match[4]
    else:
        name = _FACEBOOK_QUERY.get(path.strip("/").removesuffix(".php"), "")
        key = parameter(query, name) if name else ""
        name = name.replace("note_id", "story_fbid")
    if not _FACEBOOK_ID(key):
        return None
    url = f"https://facebook.com/{_FACEBOOK_PAGE[name]}?{name}={key}"
    if "comment_id=" in query:  # a comment is someone else's words
        comment = parameter(query, "reply_comment_id") or parameter(query, "comment_id")
        if _FACEBOOK_ID(comment):
            return f"facebook:{key}_{comment}", f"{url}&comment_id={comment}"
    return f"facebook:{key}", url


def mastodon(host: str, path: str) -> tuple[str, str] | None:
    match = _MASTODON(path)
    if match is None:
        return None
    name, key = match[1] or match[2], match[3]
    return f"mastodon:https://{host}/users/{name}/statuses/{key}", f"https://{host}/@{name}/{key}"


READERS: dict[str, Reader] = {
    "x.com": _x,
    "bsky.app": _bluesky,
    "facebook.com": _facebook,
    "instagram.com": _instagram,
    "reddit.com": _reddit,
    "redd.it": lambda path, query: _reddit(f"/comments{path}", query),
    "t.me": _telegram,
    "threads.com": _threads,
    "tiktok.com": _tiktok,
    "truthsocial.com": _truth,
    "youtube.com": _youtube,
    "youtu.be": lambda path, query: _video(path[1:]),
}

_ALIASES = {
    "x.com": "twitter.com fxtwitter.com vxtwitter.com fixupx.com fixvx.com nitter.net xcancel.com",
    "bsky.app": "staging.bsky.app",
    "facebook.com": "fb.com web.facebook.com mbasic.facebook.com business.facebook.com "
    "touch.facebook.com free.facebook.com",
    "instagram.com": "instagr.am",
    "reddit.com": "old.reddit.com new.reddit.com np.reddit.com i.reddit.com sh.reddit.com",
    "t.me": "telegram.me",
    "threads.com": "threads.net",
    "youtube.com": "youtube-nocookie.com music.youtube.com",
}
MAIN_HOST = {alias: host for host, aliases in _ALIASES.items() for alias in aliases.split()}
