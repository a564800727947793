"""Reads the rulings in a fact-checker's page, and the links in its body."""

from collections.abc import Sequence
from itertools import islice

from lxml.html import HtmlElement

from rumorgraph.collectors.factchecks.records import find_rulings
from rumorgraph.collectors.factchecks.rules import SiteRule, built_in
from rumorgraph.collectors.factchecks.ruling import Ruling
from rumorgraph.collectors.web import about, markup
from rumorgraph.collectors.web.structured import json_ld, microdata
from rumorgraph.urls import LinkKind, canonical_url, link_kind

MAX_RULINGS = 500
MAX_SHARING = 20  # a page with more rulings is a digest, and its links are about none in particular


def page_rulings(
    root: HtmlElement, url: str | None, rules: Sequence[SiteRule] = ()
) -> list[Ruling]:
    """The markup's rulings or, where it has none, those of the first rule that fits the page."""
    url = markup.own_url(root, url) or url
    marked = [*json_ld(root, "claimReviewed"), *microdata(root, "claimReviewed")]
    rulings = [ruling for ruling in islice(find_rulings(marked), MAX_RULINGS) if ruling.claim]
    rule, ruled = _by_rule(root, url, rules)
    if not any(ruling.rated for ruling in rulings):
        rulings = ruled or rulings
    if not rulings:
        return []
    for ruling in rulings:
        named = markup.absolute(url, ruling.url) if ruling.url else ""
        ruling.url = url if link_kind(named) in (LinkKind.INVALID, LinkKind.HOME) else named
    if not (rule and rule.link and rulings is ruled):
        _complete(rulings, root, url, rule, ruled[0] if len(ruled) == 1 else None)
    return rulings


def _by_rule(
    root: HtmlElement, url: str | None, rules: Sequence[SiteRule]
) -> tuple[SiteRule | None, list[Ruling]]:
    for rule in (*rules, *built_in()):
        if rulings := list(rule.rulings(root, url)):
            return rule, rulings
    return None, []


def _complete(
    rulings: list[Ruling],
    root: HtmlElement,
    url: str | None,
    rule: SiteRule | None,
    ruled: Ruling | None,
) -> None:
    """Add what the page around its rulings says."""
    pages = {canonical_url(ruling.url or "") for ruling in rulings}
    if len(pages) > 1:  # a listing with markup: nothing in it is about one ruling
        return
    cited = about.body_links(root, rulings[0].url or url, rule.body if rule else None)
    published = about.published_at(root) or (ruled.published_at if ruled else None)
    modified, title = about.modified_at(root), about.title(root)
    for ruling in rulings:
        ruling.page_read = True
        ruling.cited = ruling.cited + (cited if len(rulings) <= MAX_SHARING else [])
        ruling.published_at = ruling.published_at or published
        ruling.modified_at = ruling.modified_at or modified
        ruling.title = ruling.title or title
        ruling.language = ruling.language or markup.language_code(root.get("lang"))
        ruling.topics = ruling.topics or (ruled.topics if ruled else None)
