"""Inputs past the limits, read under a cap on memory and on CPU time. Prints each refusal."""

import gzip
import io
import json
import resource
import signal
import sys
from pathlib import Path

from rumorgraph.collectors.factchecks import notes
from rumorgraph.collectors.factchecks.pages import page_rulings
from rumorgraph.collectors.factchecks.streaming import json_pieces
from rumorgraph.collectors.http import Http, Reply
from rumorgraph.collectors.stories.articles import NoArticle, read_article
from rumorgraph.collectors.web.indexes import read_index
from rumorgraph.collectors.web.parsing import parse_html
from rumorgraph.recipe import read_recipe
from rumorgraph.recipe.collect import CollectSettings
from rumorgraph.sandbox import server
from rumorgraph.urls import link_kind

MORE_MEMORY, CPU_SECONDS = 400 << 20, 4
URL = "https://news.example/2024/story"
MB = 1 << 20
LAUGHS = b'<!DOCTYPE a [<!ENTITY e0 "ha">%b]>' % b"".join(
    b'<!ENTITY e%d "%b">' % (n + 1, b"&e%d;" % n * 10) for n in range(10)
)


def bomb(start=b""):
    """Unpacks to 4 GB."""
    return gzip.compress(start) + gzip.compress(b"a" * MB) * 4096


def saved(content):
    (path := Path(sys.argv[1], "input")).write_bytes(content)
    return path


def served(reply):
    site = server.Listener("site", lambda _: reply)
    return Http(CollectSettings(allow_origins=[site.origin]), Path(sys.argv[1])).get(site.origin)


def pieces(content):
    return list(json_pieces(io.BytesIO(content)))


def shared_rating():
    rating = {"@id": "r", "name": "a  &amp;" * 100_000}
    rulings = [{"claimReviewed": "A", "reviewRating": {"@id": "r"}}] * 10_000
    page = f"<script type=application/ld+json>{json.dumps({'@graph': [rating, *rulings]})}"
    return f"{len(page_rulings(parse_html(page.encode()), URL))} rulings"


def article(body):
    try:
        return read_article(Reply(URL, body=body), URL, URL)
    except NoArticle as refusal:
        return refusal.detail


# What is read, and what the answer must say.
CASES = {
    "reply": (
        lambda: served(server.Reply(bomb(), headers={"Content-Encoding": "gzip"})),
        "limit of 32 MB",
    ),
    "reply depth": (lambda: Reply(URL, body=b"[" * MB + b"]" * MB).json(), "limit of 1,024 levels"),
    "feed depth": (lambda: pieces(b"[" * MB), "limit of 64 levels"),
    "feed depth behind a comment": (lambda: pieces(b'// "\n' + b"[" * MB), "limit of 64 levels"),
    "feed record": (
        lambda: list(json_pieces(gzip.open(saved(bomb(b'[{"'))))),  # noqa: SIM115
        "limit of 32 MB",
    ),
    "elements": (lambda: parse_html(b"<p>" * (3 * MB)), "limit of 100,000 elements"),
    "attributes": (
        lambda: parse_html(b"<a %b>" % b" ".join(b"a%d" % n for n in range(200_000))),
        "limit of 1,000 attributes",
    ),
    "page depth": (lambda: parse_html(b"<div>" * MB), "add up to over 5,000,000"),
    "declared encoding": (lambda: parse_html(b"<meta " * 200_000 + b"\xff").tag, "html"),
    "xml declaration": (lambda: parse_html(b"<?xml " + b'encoding="a"' * 9000).tag, "html"),
    "nested tables": (lambda: article(b"<table>" * 2000 + b"<td>a"), "over 32 deep"),
    "nested properties": (
        lambda: len(page_rulings(parse_html(b"<b itemprop=claimReviewed>" * 2000), URL)),
        "0",
    ),
    "shared rating": (shared_rating, "500 rulings"),
    "sitemap": (
        lambda: read_index(gzip.compress(b"<urlset>" + b" " * (51 * MB), 1), URL),
        "limit of 50 MB",
    ),
    "sitemap entry": (lambda: read_index(b"<urlset>" + b"<a/>" * (9 * MB), URL), "limit of 1 MB"),
    "sitemap entities": (
        lambda: read_index(LAUGHS + b"<urlset><url><loc>&e10;</loc></url></urlset>", URL).pages,
        "[]",
    ),
    "rss entities": (lambda: read_index(LAUGHS + b"<rss><a>&e10;</a></rss>", URL), "entities"),
    "rss tags": (lambda: read_index(b"<rss>" + b"<a>" * MB, URL), "limit of 300,000 tags"),
    "notes line": (lambda: notes.columns_of(saved(bomb())), "limit of 1,000,000 characters"),
    "url length": (lambda: link_kind(URL + "/a" * 5000), "invalid"),
    "url wrappers": (
        lambda: link_kind("https://" + "href.li/?https://" * 17 + "a.com/b"),
        "invalid",
    ),
    "recipe size": (lambda: read_recipe(saved(b"#" * (MB + 1))), "limit of 1 MB"),
    "recipe key": (lambda: read_recipe(saved(b"a." * 400_000 + b"a = 1")), "limit of 32"),
    "recipe depth": (lambda: read_recipe(saved(b"a = " + b"[" * 400_000)), "limit of 32"),
    "recipe number": (lambda: read_recipe(saved(b"a = " + b"9" * 400_000)), "number over"),
}

if __name__ == "__main__":
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + MORE_MEMORY, resource.RLIM_INFINITY))
    for name, (read, _) in CASES.items():
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)  # its signal ends the process
        try:
            answer = str(read())
        except Exception as error:
            answer = f"{type(error).__name__}: {error}"
        print(json.dumps([name, answer[:300]]), flush=True)
