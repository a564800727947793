import gzip
from itertools import pairwise

import pytest

from rumorgraph.collectors.web.indexes import read_index
from rumorgraph.errors import RecipeError
from rumorgraph.sandbox import Sandbox, World
from rumorgraph.sandbox.server import Reply
from tests.facts.samples import article, check_page, html, moved, review, rss, sitemap, tagged

SITE = "https://checker.example"
MAY = "Wed, 01 May 2024 10:00:00 GMT"


def serve_checks(web, names, host="checker.example"):
    urls = {f"https://{host}/checks/{name}": "2024-05-01" for name in names}
    for name, url in zip(names, urls, strict=True):
        web.pages[url.removeprefix("https://")] = tagged(check_page(review(name, url=url)), name)
    web.pages[f"{host}/sitemap.xml"] = tagged(sitemap(urls), "map")
    return f"https://{host}/sitemap.xml"


def crawl(web, *start, **options):
    web.recipe({"crawl": {"start": start, "delay": 0} | options})
    return web.workspace.collect("claims")


def checked(web):
    return web.column("SELECT split_part(url, '/', -1) FROM factchecks ORDER BY 1")


def test_from_a_home_page_through_robots_and_a_sitemap_index(web):
    serve_checks(web, ["a", "b", "secret"])
    children = {
        f"{SITE}/new.xml.gz": "2024-05-01",
        f"{SITE}/old.xml": "2015-01-01",
        "https://elsewhere.example/map.xml": "2024-05-01",
    }
    pages = {f"{SITE}/checks/{name}": "2024-05-01" for name in ("a", "b", "secret")}
    web.pages |= {
        "checker.example/": html(),
        "checker.example/robots.txt": (
            f"User-agent: rumorgraph\nDisallow: /checks/s\nSitemap: {SITE}/index.xml"
        ),
        "checker.example/index.xml": sitemap(children, "sitemapindex", "sitemap"),
        "checker.example/new.xml.gz": gzip.compress(
            sitemap(pages | {f"{SITE}/checks/ancient": "2012-01-01"}).encode()
        ),
    }
    crawl(web, SITE)
    assert checked(web) == ["a", "b"]
    assert web.outcomes("factcheck")[f"{SITE}/checks/secret"] == "robots"
    assert [web.asked(part) for part in ("secret", "old", "ancient", "elsewhere")] == [[]] * 4
    assert len(web.asked("robots")) == 1


def test_from_rss_atom_and_a_listing(web):
    serve_checks(web, list("abcd"))
    listings = {
        "1": html('<a href="/checks/c">c</a><a href="?page=2">Next »</a><nav><a href=/shop>'),
        "2": html('<a href="/checks/d#top">d</a><a href="https://ads.example/buy-now">ad</a>'),
    }
    web.pages |= {
        "checker.example/rss": rss({f"{SITE}/checks/a": ("A", MAY)}),
        "checker.example/atom": '<feed xmlns="http://www.w3.org/2005/Atom"><entry>'
        '<link href="/checks/b"/><updated>2024-05-01T00:00:00Z</updated></entry></feed>',
        "checker.example/list": lambda request: listings[request.get("page", "1")],
    }
    crawl(web, f"{SITE}/rss", f"{SITE}/atom", f"{SITE}/list")
    assert checked(web) == list("abcd")
    assert web.asked("shop") == web.asked("ads") == []


def test_hosts_go_in_parallel_and_each_keeps_its_pause(web):
    starts = [serve_checks(web, list("abc"), host) for host in ("one.example", "two.example")]
    web.pages["two.example/robots.txt"] = "User-agent: *\nCrawl-delay: 0.3"
    crawl(web, *starts, delay=0.15)
    for host, pause in (("one.example", 0.15), ("two.example", 0.3)):
        times = [request.at for request in web.log if request.host == host]
        assert len(times) == 5
        assert min(later - earlier for earlier, later in pairwise(times)) >= pause - 0.01
    hosts = [request.host for request in web.log if "/checks/" in request.path]
    assert sum(one != other for one, other in pairwise(hosts)) > 1


def test_robots_are_obeyed_on_redirects_and_when_they_fail(web):
    start = serve_checks(web, ["a"])
    web.pages |= {
        "checker.example/checks/a": moved("https://other.example/private"),
        "other.example/robots.txt": "User-agent: *\nDisallow: /",
        "down.example/robots.txt": Reply("", 500),
    }
    crawl(web, start, "https://down.example/sitemap.xml")
    assert web.asked("private") == web.asked("down.example/sitemap") == []


def test_asking_again_is_conditional_and_finds_what_changed(web):
    crawl(web, serve_checks(web, ["a", "b"]))
    web.pages["checker.example/checks/a"] = tagged(check_page(review("a", "True")), "changed")
    web.ask_again()
    assert sorted(request.headers["if-none-match"] for request in web.log) == ["a", "b", "map"]
    assert web.column("SELECT rating FROM factchecks ORDER BY url") == ["True", "False"]


def test_a_site_that_stops_giving_verdicts_is_reported_until_a_rule_fits(web, cli):
    start = serve_checks(web, list("abcdef"))
    assert crawl(web, start)["warnings"] == []
    for name in "abcde":
        web.pages[f"checker.example/checks/{name}"] = html(
            f"<p class=said>Claim {name}</p><img class=meter alt=f><time>2 May 2024</time>"
        )
    (warning,) = web.ask_again()["warnings"]
    assert "checker.example gives no verdicts" in warning
    assert cli.json("-C", web.workspace.path, "status")["warnings"] == [warning]

    rule = {"claim": ".said", "rating": ".meter::attr(alt)", "date": "time"}
    assert crawl(web, start, rules=[rule | {"ratings": {"f": "False"}}])["warnings"] == []
    found = "SELECT rating, day(published_at) FROM factchecks JOIN claims USING (claim_id)"
    assert web.pairs(f"{found} WHERE text = 'Claim a'") == {"False": 2}


def test_a_start_that_lists_nothing_is_reported(web):
    web.pages["checker.example/list"] = html("<div id=app></div>")
    assert "lists no page" in crawl(web, f"{SITE}/list")["warnings"][0]


def test_the_newest_pages_come_first_under_a_cap(web):
    start = serve_checks(web, list("abc"))
    days = {f"{SITE}/checks/{name}": f"2024-05-0{day}" for day, name in enumerate("abc", 1)}
    web.pages["checker.example/sitemap.xml"] = sitemap(days)
    crawl(web, start, max_pages=1)
    assert checked(web) == ["c"]
    crawl(web, start, max_pages=2)
    assert checked(web) == ["b", "c"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": ["checker.example"]}, "web address"),
        ({"start": [SITE], "rules": [{"claim": "p[", "rating": "b"}]}, "not a CSS selector"),
    ],
)
def test_bad_options_are_named(web, options, message):
    web.recipe({"crawl": options})
    with pytest.raises(RecipeError, match=message):
        web.workspace.collect("claims")


def test_controls_come_from_feeds_and_sitemaps(web):
    paper, daily = "https://paper.example", "https://daily.example"
    dated = '<meta property="article:published_time" content="{}">'.format
    web.pages = {
        "feeds.example/paper": rss(
            {
                f"{paper}/news/bridge": ("A bridge opens", MAY),
                f"{paper}/opinion/bridge": ("Bridges are bad", MAY),
                f"{paper}/fact-check/bridge": ("No bridge fell", MAY),
                f"{paper}/news/old": ("Old news", "Fri, 01 May 2015 10:00:00 GMT"),
                "https://blog.example/linked-post": ("Someone else's", MAY),
            }
        ),
        "daily.example/map": sitemap(
            {f"{daily}/a/{name}": "2024-05-01" for name in ("new", "touched", "check")}
        ),
        "daily.example/a/new": article("Newton", dated("2024-05-01T08:00:00Z")),
        "daily.example/a/touched": article("Oldham", dated("2011-05-01T08:00:00Z")),
        "daily.example/a/check": check_page(review("bridge")),
    }
    web.recipe(
        {"controls": {"outlets": ["https://feeds.example/paper", f"{daily}/map"], "delay": 0}}
    )
    web.workspace.collect("claims")
    assert web.pairs("SELECT url, title FROM stories WHERE discovery = 'control'") == {
        f"{paper}/news/bridge": "A bridge opens",
        f"{daily}/a/new": "Bridge planned for Newton",
    }
    assert web.column("SELECT count(published_at) FROM stories") == [2]
    assert web.asked("paper.example") == []


def test_the_sandboxs_site_and_its_feed_give_the_same_rulings(workspace):
    with Sandbox(World(seed=3, stories=12)) as box:
        crawled = {"start": ["https://checker.example/checks/"], "delay": 0}
        workspace.recipe_path.write_text(box.recipe({"sources": {"crawl": crawled}}))
        result = workspace.collect("claims")
    assert result["services"]["crawl"]["outcomes"] == {"ok": 13}
    assert result["tables"]["factchecks"] == result["tables"]["claims"] == 12


@pytest.mark.parametrize("reference", ["&#xD83D;", "&#55357;", "&#99999999999;"])
def test_a_reference_to_no_character_costs_a_feed_nothing(reference):
    feed = rss({"https://a.example/1": (f"Caf&#233;{reference}", "0000-00-00")})
    (entry,) = read_index(feed.encode(), "https://a.example/feed").pages
    assert (entry.url, entry.title) == ("https://a.example/1", "Café")
