"""X's query language, as far as the collector uses it, and the time window of a search."""

import re

from rumorgraph.sandbox.server import Request
from rumorgraph.sandbox.services.base import seconds_of
from rumorgraph.sandbox.services.network import Network, Post, terms
from rumorgraph.sandbox.services.x.problems import invalid
from rumorgraph.sandbox.world.cascades import REPLY
from rumorgraph.sandbox.world.plan import DAY

_QUERY = re.compile(r"\((?P<any>.+)\) (?P<filter>-is:retweet|is:reply)")
_OPERATOR = re.compile(r'url:"([^"]+)"|(conversation_id|in_reply_to_tweet_id):(\d+)')
_WORDS = re.compile(r'"[^"]+"(?: "[^"]+")*')


def window(request: Request, now: int) -> tuple[float, float]:
    recent = request.path.endswith("/recent")
    start, end = now - (7 if recent else 30) * DAY + 0.0, now + 1.0
    if request.get("since_id") or request.get("until_id"):
        if request.get("start_time") or request.get("end_time"):
            raise invalid("until_id", "An id cannot be used together with a time.")
        if int(request.get("since_id", "0")) >= int(request.get("until_id", str(2**63))):
            raise invalid("since_id", "'since_id' must be lower than 'until_id'.")
        return start if recent else 0, end
    try:
        if request.get("start_time"):
            start = seconds_of(request.get("start_time"))
        if request.get("end_time"):
            end = seconds_of(request.get("end_time"))
    except ValueError:
        raise invalid("start_time", "Times must be in RFC 3339.") from None
    if recent and start < now - 7 * DAY:
        raise invalid("start_time", "'start_time' must be within the last seven days.")
    if start >= end and request.get("end_time"):
        raise invalid("start_time", "'start_time' must be before 'end_time'.")
    return start, min(end, now + 1)


def matches(network: Network, request: Request) -> list[Post]:
    """Newest first, and never a repost."""
    query = request.get("query")
    if len(query) > (512 if request.path.endswith("/recent") else 1024):
        raise invalid("query", "The query is too long.")
    if not (parts := _QUERY.fullmatch(query)):
        raise invalid("query", "The sandbox reads only: (A OR B ...) FILTER")
    found = {post for clause in parts["any"].split(" OR ") for post in _clause(network, clause)}
    start, end = window(request, network.world.clock)
    first, last = int(request.get("since_id", "0")), int(request.get("until_id", str(2**63)))
    return network.newest(
        post
        for post in found
        if start <= post.time < end
        and first < int(post.key) < last
        and (post.kind == REPLY or parts["filter"] != "is:reply")
    )


def _clause(network: Network, clause: str) -> list[Post]:
    if _WORDS.fullmatch(clause):
        return network.saying(clause)
    if not (operator := _OPERATOR.fullmatch(clause)):
        raise invalid("query", f"Cannot read {clause!r}.")
    if operator[1]:  # a run of tokens, wherever in the link it stands
        wanted = f" {' '.join(terms(operator[1]))} "
        urls = [url for url, tokens in network.url_tokens.items() if wanted in tokens]
        return [post for url in urls for post in network.sharing(url)]
    if not (post := network.posts.get(operator[3])):
        return []
    if operator[2] == "in_reply_to_tweet_id":
        return network.children(post, REPLY)
    return [post, *post.descendants()] if post.root is post else []
