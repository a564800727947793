"""Finds rulings in decoded JSON: ClaimReview, and the layouts that services repackage it in."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from rumorgraph.collectors.factchecks.ruling import MAX_LINKS, MAX_TEXT, Ruling
from rumorgraph.collectors.payloads import Json
from rumorgraph.collectors.web.dates import read_date
from rumorgraph.collectors.web.markup import language_code, plain

MAX_DEPTH = 64
MAX_REPEATS = 100  # rulings that may each repeat what a record holds once

# A separator ends a URL only where the next one begins: archive links hold a second "http".
_BETWEEN_URLS = re.compile(r"[,;|](?=https?://)")


def find_rulings(value: Any, created: Any = None, depth: int = 0) -> Iterator[Ruling]:
    """Every ruling in a value, at any depth. `created` is the time on an enclosing feed item."""
    if depth > MAX_DEPTH:
        return
    if isinstance(value, list):
        children = value
    elif not isinstance(value, dict):
        return
    elif "claimReviewed" in value:
        yield _claim_review(value, created)
        return
    elif "claimReview" in value and "text" in value:
        yield from _google(value)
        return
    elif "claim_text" in value and "review_url" in value:
        yield from _claimreview_data(value)
        return
    elif "ratingName" in value and "link" in value:
        yield _claimskg(value)
        return
    else:
        created = value.get("dateModified") or value.get("dateCreated") or created
        children = _linked(value["@graph"]) if "@graph" in value else list(value.values())
    for child in children:
        if isinstance(child, dict | list):
            yield from find_rulings(child, created, depth + 1)


def _claim_review(review: Json, created: Any) -> Ruling:
    get = review.get
    rating, item = _one(get("reviewRating")), _one(get("itemReviewed"))
    score = rating.get("ratingValue")
    value, best, worst = map(_number, (score, rating.get("bestRating"), rating.get("worstRating")))
    words = _text(rating.get("alternateName") or rating.get("name") or get("reviewRating"))
    if words is None and value is None:
        words = _text(score)
    if value is None or value < 0:  # -1 is the markup's "no number"
        value = best = worst = None
    claimant = item.get("author")
    modified = read_date(get("dateModified") or created)
    return Ruling(
        claim=_text(review["claimReviewed"]),
        rating=words,
        url=_address(get("url")) or _address(get("mainEntityOfPage")),
        rating_value=value,
        rating_best=best,
        rating_worst=worst,
        published_at=read_date(_first(get("datePublished") or get("dateCreated"))) or modified,
        modified_at=modified,
        publisher_name=_text(get("author")),
        title=_text(get("name") or get("headline") or get("title")),
        language=language_code(_text(get("inLanguage"))),
        licence=_address(get("sdLicense")),
        claimant=_text(claimant),
        claimed_at=read_date(_first(item.get("datePublished"))),
        appearances=_urls([item.get("firstAppearance"), item.get("appearance"), item.get("url")]),
        # Publishers put anything in sameAs: the post, the speaker's profile, their own source.
        cited=_urls([item.get("sameAs"), _one(claimant).get("sameAs")]),
    )


def _google(claim: Json) -> Iterator[Ruling]:
    for review in _records(claim["claimReview"])[:MAX_REPEATS]:
        yield Ruling(
            claim=_text(claim["text"]),
            rating=_text(review.get("textualRating")),
            url=_address(review.get("url")),
            published_at=read_date(review.get("reviewDate")),
            publisher_name=_text(review.get("publisher")),
            title=_text(review.get("title")),
            language=language_code(_text(review.get("languageCode"))),
            claimant=_text(claim.get("claimant")),
            claimed_at=read_date(claim.get("claimDate")),
        )


def _claimreview_data(record: Json) -> Iterator[Ruling]:
    """This layout lists a page's claims and ratings apart, so only a lone claim can be paired."""
    claims = record["claim_text"]
    paired = not isinstance(claims, list) or len(claims) == 1
    for review in _records(record.get("reviews"))[:MAX_REPEATS]:
        yield Ruling(
            claim=_text(claims) if paired else None,
            rating=_text(review.get("original_label")),
            url=_address(record["review_url"]),
            published_at=read_date(review.get("date_published")),
            appearances=_urls(record.get("appearances")),
        )


def _claimskg(record: Json) -> Ruling:
    def field(name: str) -> str | None:
        return _text(_one(record.get(name)).get("value"))

    return Ruling(
        claim=field("text"),
        rating=field("ratingName"),
        url=field("link"),
        published_at=read_date(field("date")),
        claimant=field("author"),
        cited=(field("citations") or "").split(";!;"),
    )


def _linked(graph: Any) -> list[Json]:
    """The nodes of a @graph, with references to one another filled in."""
    nodes = _records(graph)
    named = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str)}

    def filled(value: Any) -> Any:
        is_reference = isinstance(value, dict) and isinstance(value.get("@id"), str)
        return named.get(value["@id"], value) if is_reference and len(value) == 1 else value

    rulings = [place for place, node in enumerate(nodes) if "claimReviewed" in node]
    for place in rulings[:MAX_REPEATS]:
        nodes[place] = {key: filled(value) for key, value in nodes[place].items()}
    return nodes


def _first(value: Any) -> Any:
    return next(filter(None, value), None) if isinstance(value, list) else value


def _one(value: Any) -> Json:
    value = _first(value)
    return value if isinstance(value, dict) else {}


def _records(value: Any) -> list[Json]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]


def _text(value: Any) -> str | None:
    if not value:
        return None
    if not isinstance(value, str):
        value = _first(value)
        if isinstance(value, dict):
            value = _first(value.get("@value") or value.get("name"))
        if not isinstance(value, str):
            return None
    if len(value) > MAX_TEXT:  # it is kept too long, so that it is refused and not cut
        return _storable(value[: MAX_TEXT + 1])
    return plain(value) or None


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _address(value: Any) -> str | None:
    if not value:
        return None
    value = _first(value)
    if isinstance(value, dict):
        value = _first(value.get("url") or value.get("@id"))
    if not isinstance(value, str) or len(value) > MAX_TEXT:
        return None
    return _storable(value.strip()) or None


def _number(value: Any) -> float | None:
    if not value and value != 0:
        return None
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and not isinstance(value, bool) else None


def _urls(value: Any) -> list[str]:
    return list(islice(_each_url(value, 0), MAX_LINKS))


def _each_url(value: Any, depth: int) -> Iterator[str]:
    for one in value[:MAX_LINKS] if isinstance(value, list) else [value]:
        if isinstance(one, dict):
            one = one.get("url") or one.get("@id")
        if isinstance(one, str):
            for word in _storable(one[:100_000]).split():
                yield from _BETWEEN_URLS.split(word.rstrip(",;|"))
        elif one and isinstance(one, list) and depth < MAX_DEPTH:
            yield from _each_url(one, depth + 1)
