"""Invented fact-checks and pages."""

import json

from rumorgraph.sandbox.server import Reply

FEED = "feed.example/data.json"
DATA_COMMONS = {"datacommons": {"url": f"https://{FEED}"}}
PROSE = (
    "The council of {0} met on Tuesday and heard from residents about the new bridge. "
    "Engineers said that the work in {0} would take two years and cost more than planned. "
    "The mayor told reporters that a vote would follow in the spring, after a public hearing. "
)
MICRODATA = """<div itemscope itemtype="https://schema.org/ClaimReview">
    <link itemprop=url href="https://checker.example/checks/moon">
    <time itemprop=datePublished datetime=2024-05-01>May</time>
    <div itemprop=itemReviewed itemscope><meta itemprop=datePublished content=2020-02-02>
      <a itemprop=appearance href="https://news.example/2024/moon">here</a></div>
    <p itemprop=claimReviewed>The <b>moon</b> story is real</p>
    <span itemprop=reviewRating itemscope><b itemprop=alternateName>False</b></span></div>"""


def review(name, rating="False", appearances=(), date="2024-05-01", **more):
    return {
        "@type": "ClaimReview",
        "url": f"https://checker.example/checks/{name}",
        "claimReviewed": f"The {name} story is real",
        "datePublished": date,
        "reviewRating": {"@type": "Rating", "alternateName": rating},
        "itemReviewed": {"appearance": [{"url": url} for url in appearances]},
    } | more


def feed(*reviews):
    return {"@type": "DataFeed", "dataFeedElement": [{"item": [one]} for one in reviews]}


def html(body="", head="", title="A page"):
    return f"<html lang=en><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def check_page(*reviews, body=""):
    scripts = (f'<script type="application/ld+json">{json.dumps(one)}</script>' for one in reviews)
    return html(f"<main>{body}</main>", "".join(scripts))


def article(place, head="", more=""):
    paragraphs = "".join(f"<p>{PROSE.format(f'{place} {side}')}</p>" for side in ("east", "west"))
    title = f"Bridge planned for {place}"
    return html(f"<article><h1>{title}</h1>{paragraphs}{more}</article>", head, title)


def sitemap(entries, root="urlset", tag="url"):
    items = "".join(
        f"<{tag}><loc>{url}</loc><lastmod>{day}</lastmod></{tag}>" for url, day in entries.items()
    )
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'\n<?xml version="1.0"?><{root} xmlns="{namespace}">{items}</{root}>'


def rss(entries):
    items = "".join(
        f"<item><title>{title}</title><link>{url}</link><pubDate>{date}</pubDate></item>"
        for url, (title, date) in entries.items()
    )
    return f'<rss version="2.0"><channel><title>News & views</title>{items}</channel></rss>'


def moved(url):
    return Reply("", 301, {"Location": url})


def tagged(body, tag):
    """A page that answers conditional requests."""
    return lambda request: (
        Reply("", 304)
        if request.headers.get("if-none-match") == tag
        else Reply(body, headers={"ETag": tag})
    )
