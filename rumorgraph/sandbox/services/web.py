"""The simulated web: a ClaimReview feed, a fact-checker's site and news outlets."""

from hashlib import sha256

from rumorgraph.sandbox.server import Reply, Request
from rumorgraph.sandbox.services import pages
from rumorgraph.sandbox.services.base import Service, iso
from rumorgraph.sandbox.services.pages import Entry, Story
from rumorgraph.sandbox.world import World, words

FEED_PATH = "/claimreview/data.json"
_PER_PAGE = 20
_IN_RSS = 50


class Web(Service):
    """Sites are told apart by the Host header."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._seen: tuple[int, dict[str, dict[str, Story]]] = -1, {}

    def __call__(self, request: Request) -> Reply:
        reply = self._feed() if request.path == FEED_PATH else self._site(request)
        if reply.status == 200:
            tag = f'"{sha256(reply.encode()).hexdigest()[:16]}"'
            if request.headers.get("if-none-match") == tag:
                return Reply(b"", 304, {"ETag": tag})
            reply.headers["ETag"] = tag
        return reply

    def _feed(self) -> Reply:
        elements = [
            {
                "@type": "DataFeedItem",
                "dateCreated": iso(story.checked),
                "dateModified": iso(story.modified),
                "item": [pages.claim_review(story)],
                "url": story.check_url,
            }
            for story in self._sites().get(words.CHECKER, {}).values()
        ]
        feed = {"@context": "http://schema.org", "@type": "DataFeed", "dataFeedElement": elements}
        return Reply(feed)

    def _site(self, request: Request) -> Reply:
        host, path = request.host.removeprefix("www."), request.path
        stories, checker = self._sites().get(host, {}), host == words.CHECKER
        section = "/checks/" if checker else "/news/"
        if story := stories.get(path.removeprefix(section)):
            return Reply(pages.fact_check(story) if checker else pages.article(story))
        if path == "/robots.txt":
            rules = f"User-agent: *\nDisallow: /private/\nSitemap: https://{host}/sitemap.xml\n"
            return Reply(rules, headers={"Content-Type": "text/plain"})
        entries = [
            Entry(story.check_url, f"Fact check: {story.headline}", story.modified)
            if checker
            else Entry(story.url, story.headline, story.published)
            for story in stories.values()
        ]
        entries.sort(key=lambda entry: -entry.time)
        if path == "/sitemap.xml":
            return Reply(pages.sitemap(entries), headers={"Content-Type": "application/xml"})
        if path == "/feed.xml":
            feed = pages.rss(host, entries[:_IN_RSS])
            return Reply(feed, headers={"Content-Type": "application/rss+xml"})
        if stories and path in ("/", section) and (number := request.get("page", "1")).isdecimal():
            start = max(int(number) - 1, 0) * _PER_PAGE
            more = f"{section}?page={int(number) + 1}" if start + _PER_PAGE < len(entries) else None
            return Reply(pages.listing(host, entries[start : start + _PER_PAGE], more))
        return Reply("<h1>Not found</h1>", 404)

    def _sites(self) -> dict[str, dict[str, Story]]:
        """Each host's stories by their slugs, as of the world's clock."""
        if self._seen[0] != (changes := self.world.changes):
            sites: dict[str, dict[str, Story]] = {}
            for story, ruled in zip(pages.stories(self.world), self.world.ruled(), strict=True):
                if story.published <= self.world.clock:
                    sites.setdefault(story.outlet, {})[story.slug] = story
                if ruled:
                    sites.setdefault(words.CHECKER, {})[story.slug] = story
            self._seen = changes, sites
        return self._seen[1]
