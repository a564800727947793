"""Reads a fetched page as an article, or says what it is instead."""

from typing import Any

import trafilatura
from lxml.html import HtmlElement

from rumorgraph.collectors.base import Job, Page
from rumorgraph.collectors.factchecks.candidates import CITED
from rumorgraph.collectors.factchecks.pages import page_rulings
from rumorgraph.collectors.http import Reply
from rumorgraph.collectors.stories.moves import went_astray
from rumorgraph.collectors.stories.walls import wall
from rumorgraph.collectors.web import about, markup
from rumorgraph.collectors.web.dates import read_date
from rumorgraph.collectors.web.parsing import parse_html
from rumorgraph.collectors.web.polite import outcome_of
from rumorgraph.urls import LinkKind, link_kind, read_link

MAX_ELEMENTS = 30_000
MAX_NESTED = 32
MAX_TEXT = 200_000  # characters kept

_BLOCK = "*[self::table or self::ul or self::ol or self::dl or self::blockquote or self::q]"
_TOO_NESTED = f"boolean(//{_BLOCK}[ancestor::{_BLOCK}[{MAX_NESTED}]])"
# Without this, a date is guessed from anything, such as the year of a copyright line.
_DATES = {"original_date": True, "extensive_search": False}


class NoArticle(Exception):
    def __init__(self, outcome: str, detail: str = "") -> None:
        super().__init__(outcome)
        self.outcome = outcome
        self.detail = detail
        self.bars_label = outcome in ("factcheck", "profile")  # it never was a story

    def record(self, page: Page, job: Job) -> None:
        page.end(job.task.subject, self.outcome, self.detail)
        if self.bars_label:
            # "cited", so that it is no longer a candidate for a control either.
            barred = {"story_id": job.task.story, "kind": self.outcome, "discovery": CITED}
            page.add("stories", barred)


def read_article(reply: Reply, asked: str, final: str) -> dict[str, Any]:
    """Columns of `stories`. `final` is where the request for `asked` ended, outside any archive."""
    reached = read_link(final)
    if reached.kind == LinkKind.FACTCHECK:
        raise NoArticle("factcheck", f"it leads to {final}")
    if outcome := went_astray(read_link(asked), reached):
        raise NoArticle(outcome, f"it leads to {final}")
    if not reply.ok:
        raise NoArticle(*outcome_of(reply.status))
    content_type = reply.headers.get("content-type", "")
    if "html" not in content_type.lower() and not reply.body[:1000].lstrip().startswith(b"<"):
        raise NoArticle("not_a_page", content_type[:100])
    root = parse_html(reply.body, content_type)
    if root.xpath("count(//*)") > MAX_ELEMENTS:
        raise NoArticle("too_large", f"more than {MAX_ELEMENTS:,} elements")
    if root.xpath(_TOO_NESTED):  # the extractor's time grows with the cube of their depth
        raise NoArticle("too_large", f"tables, lists or quotes over {MAX_NESTED} deep")
    if page_rulings(root, final):
        raise NoArticle("factcheck", "it holds a ruling")
    if markup.value(root, "meta[property='og:type']::attr(content)") == "profile":
        raise NoArticle("profile", "it says that it is a profile")
    return _extract(root, final)


def _extract(root: HtmlElement, url: str) -> dict[str, Any]:
    titles = markup.values(root, "head title")[:1] + markup.values(root, "h1")[:1]
    visible = markup.plain(markup.text_of(root, " "))
    links, published = about.body_links(root, url), about.published_at(root)
    try:
        # Asked for together, these two would also load a language model.
        found = trafilatura.extract_metadata(root, url, dict(_DATES))
        text = trafilatura.extract(root, url, include_comments=False) or ""
    except RecursionError:
        raise NoArticle("too_large", "nested too deeply") from None
    if outcome := wall(titles, text, visible):
        raise NoArticle(outcome, titles[0][:100] if titles else "")
    image = markup.absolute(url, found.image) if found.image else ""
    return {
        "title": _line(found.title or next(reversed(titles), None)),
        "text": text[:MAX_TEXT],
        "author": _line(found.author),
        "published_at": published or read_date(found.date),
        "language": markup.language_code(root.get("lang")),
        "image_url": image if link_kind(image) not in (LinkKind.INVALID, LinkKind.HOME) else None,
        "links": links,
    }


def _line(text: str | None) -> str | None:
    return markup.plain(text or "")[:1000] or None
