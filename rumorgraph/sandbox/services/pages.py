"""The markup of the simulated sites. All text in it is the world's own, and needs no escaping."""

import json
from email.utils import formatdate
from typing import Any, NamedTuple

import numpy as np

from rumorgraph.sandbox.services.base import iso
from rumorgraph.sandbox.world import World, words


class Story(NamedTuple):
    slug: str
    outlet: str
    url: str
    check_url: str
    headline: str
    claim: str
    text: str
    topic: str
    published: int
    checked: int
    modified: int
    false: bool
    searched: bool


class Entry(NamedTuple):
    url: str
    title: str
    time: int


def stories(world: World) -> list[Story]:
    texts, facts = world.texts, world.stories
    modified = np.where(facts.corrected <= world.clock, facts.corrected, facts.checked)
    columns = (
        *(texts.slugs, texts.outlets, texts.urls, texts.check_urls),
        *(texts.headlines, texts.claims, texts.articles, texts.topics),
        *(facts.published, facts.checked, modified, world.ruled_false(), facts.searched),
    )
    return [Story(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def claim_review(story: Story) -> dict[str, Any]:
    claim: dict[str, Any] = {
        "@type": "Claim",
        "author": {"@type": "Organization", "name": story.outlet},
        "datePublished": iso(story.published),
    }
    if not story.searched:
        claim["appearance"] = [{"@type": "CreativeWork", "url": story.url}]
    return {
        "@context": "http://schema.org",
        "@type": "ClaimReview",
        "url": story.check_url,
        "author": {
            "@type": "Organization",
            "name": words.CHECKER_NAME,
            "url": f"https://{words.CHECKER}/",
        },
        "datePublished": iso(story.checked),
        "dateModified": iso(story.modified),
        "inLanguage": "en",
        "claimReviewed": story.claim,
        "itemReviewed": claim,
        "reviewRating": {
            "@type": "Rating",
            "alternateName": "False" if story.false else "True",
            "ratingValue": 1 if story.false else 5,
            "bestRating": 5,
            "worstRating": 1,
        },
        "sdLicense": "https://creativecommons.org/publicdomain/zero/1.0/",
    }


def fact_check(story: Story) -> str:
    finding = "found no record of it" if story.false else "found it in the town's records"
    link = "An article" if story.searched else f'<a href="{story.url}">An article</a>'
    body = [f"{link} says: {story.claim}", f"We {finding}.", words.NOTICE]
    return _page(f"Fact check: {story.headline}", story.check_url, claim_review(story), body)


def article(story: Story) -> str:
    markup = {
        "@context": "http://schema.org",
        "@type": "NewsArticle",
        "headline": story.headline,
        "datePublished": iso(story.published),
        "articleSection": story.topic,
        "publisher": {"@type": "Organization", "name": story.outlet},
    }
    return _page(story.headline, story.url, markup, story.text.splitlines())


def listing(host: str, entries: list[Entry], more: str | None) -> str:
    links = [f'<a href="{entry.url}">{entry.title}</a>' for entry in entries]
    links += [f'<a rel="next" href="{more}">Older</a>'] if more else []
    return _page(f"{host} (simulated)", f"https://{host}/", {"@type": "WebSite"}, links)


def sitemap(entries: list[Entry]) -> str:
    urls = "".join(
        f"<url><loc>{entry.url}</loc><lastmod>{iso(entry.time)}</lastmod></url>"
        for entry in entries
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>'
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'
    )


def rss(host: str, entries: list[Entry]) -> str:
    items = "".join(
        f"<item><title>{entry.title}</title><link>{entry.url}</link>"
        f"<pubDate>{formatdate(entry.time, usegmt=True)}</pubDate></item>"
        for entry in entries
    )
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel><title>{host}</title>'
        f"<link>https://{host}/</link><description>Simulated</description>{items}</channel></rss>"
    )


def _page(title: str, url: str, markup: dict[str, Any], paragraphs: list[str]) -> str:
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        f'<link rel="canonical" href="{url}">'
        f'<script type="application/ld+json">{json.dumps(markup)}</script></head>'
        f'<body><nav><a href="/">Home</a></nav><article><h1>{title}</h1>{body}</article>'
        "</body></html>"
    )
