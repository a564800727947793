import pytest

from rumorgraph.collectors.stories.walls import wall
from rumorgraph.collectors.stories.wayback import may_ask
from rumorgraph.recipe.claims import StorySettings
from rumorgraph.sandbox.server import Listener, Reply
from tests.facts.samples import (
    DATA_COMMONS,
    FEED,
    PROSE,
    article,
    check_page,
    feed,
    html,
    moved,
    review,
)

STORY = "https://news.example/2024/bridge-planned-for-town"
ADDRESS = STORY.removeprefix("https://")
CAPTURE = "wayback.example/web/{}id_/" + STORY


def collect(web, *appearances, **settings):
    web.pages[FEED] = feed(review("bridge", appearances=appearances))
    web.recipe(DATA_COMMONS, claims={"stories": settings})
    web.workspace.collect()


def texts(web):
    return web.pairs("SELECT url, text FROM stories WHERE text IS NOT NULL")


def test_an_article_is_extracted(web):
    head = (
        '<meta name=author content="Ada Byline"><meta property="og:image" content="/lead.png">'
        '<meta property="article:published_time" content="2024-04-02T09:30:00+02:00">'
    )
    more = '<p>See <a href="https://council.example/minutes">the minutes</a>.</p>'
    banner = (
        "<footer>We use cookies. Accept all? <a href='https://ads.example/a'>Log in</a></footer>"
    )
    web.pages[ADDRESS] = article("Zürich", head, more).replace("</body>", f"{banner}</body>")
    web.pages["news.example/lead.png"] = Reply(b"picture", headers={"Content-Type": "image/png"})
    collect(web, STORY, images=True)
    (story,) = web.workspace.sql(
        "SELECT *, strftime(published_at, '%m-%d %H:%M') AS day FROM stories"
    )
    assert (story["title"], story["author"]) == ("Bridge planned for Zürich", "Ada Byline")
    assert (story["day"], story["language"]) == ("04-02 07:30", "en")
    assert PROSE.format("Zürich east").strip() in story["text"]
    assert "cookies" not in story["text"]
    assert story["links"] == ["https://council.example/minutes"]
    assert web.column("SELECT decode(image) FROM images") == ["picture"]
    assert web.asked("wayback") == []


TEASERS = "".join(f"<p>{PROSE.format(town)}</p>" for town in "ABCDEFGHIJKLMNOP")
WALLS = {
    "login_wall": [
        html("<form>You must log in to continue.<input type=password></form>"),
        moved("https://news.example/account/login?next=1"),
    ],
    "cookie_notice": [
        html(
            "<main><p>We and our 912 partners use cookies to store and access personal data on "
            "your device. We use it for personalised ads and for measurement. You may change your "
            "mind later. Select Accept all to agree, or Reject all to refuse.</p></main>"
        ),
        moved("https://consent.portal.example/v2/collect"),
    ],
    "parked": [html(f"<main><p>This domain is for sale!</p><p>{PROSE}</p></main>")],
    "soft_404": [
        html(f"<main>{TEASERS}</main>", title="Page not found | The News"),
        html("<h2>Sorry, the page you are looking for doesn’t exist.</h2>"),
    ],
    "home_redirect": [moved("https://news.example/"), moved("https://buyer.example/en/")],
    "redirected": [moved("https://casino.example/best-slots-this-year")],
    "paywall": [html("<p>Subscribe to continue reading.</p>")],
    "blocked": [html("<p>Checking your browser</p>", title="Just a moment..."), Reply("", 403)],
    "not_found": [Reply(article("Nowhere"), 410)],
    "no_text": [html("<div id=app></div>"), ""],
    "not_a_page": [Reply(b"%PDF-1.4", headers={"Content-Type": "application/pdf"})],
}


def test_walls_are_outcomes_and_not_articles(web):
    expected = {}
    for outcome, pages in WALLS.items():
        for page in pages:
            web.pages[f"{ADDRESS}-{len(expected)}"] = page
            expected[f"{STORY}-{len(expected)}"] = outcome
    for address in ("news.example/", "casino.example/best-slots-this-year"):
        web.pages[address] = article("Elsewhere")
    collect(web, *expected, wayback=False)
    assert web.outcomes("page") == expected
    assert texts(web) == {}


def test_articles_about_walls_and_moved_articles_are_articles(web):
    about = "<p>Users saw a 404 and had to log in again. The site says that it uses cookies.</p>"
    web.pages = {
        f"{ADDRESS}-1": article("Town", more=about).replace("Bridge planned", "Error 404: outage"),
        f"{ADDRESS}-2": moved("https://renamed.example/politics/bridge-planned-for-town_n_77"),
        "renamed.example/politics/bridge-planned-for-town_n_77": article("Town"),
    }
    collect(web, f"{STORY}-1", f"{STORY}-2")
    assert set(texts(web)) == set(web.labelled()) == {f"{STORY}-1", f"{STORY}-2"}


def test_short_links_and_snapshots_pass_the_verdict_to_their_page(web):
    refresh = f'<meta http-equiv="refresh" content="0;URL={STORY}-2">'
    web.pages = {
        "t.co/one": moved("https://bit.ly/one"),
        "bit.ly/one": moved(f"{STORY}-1"),
        "t.co/two": html(head=refresh),
        "sh.rt/Ab3": moved(f"{STORY}-3"),
        "archive.is/AbCdE": Reply("", headers={"Link": f'<{STORY}-4>; rel="original"'}),
        **{f"{ADDRESS}-{number}": article("Town") for number in range(1, 5)},
    }
    collect(web, "t.co/one", "t.co/two", "sh.rt/Ab3", "archive.is/AbCdE")
    assert web.labelled() == {f"{STORY}-{number}": "false" for number in range(1, 5)}
    assert set(texts(web)) == set(web.labelled())


@pytest.mark.parametrize("link", ["t.co/one", "sh.rt/Ab3"])
def test_a_page_loses_its_label_only_with_the_last_link_that_leads_to_it(web, link):
    web.pages = {link: moved(f"{STORY}-1"), "t.co/two": moved(f"{STORY}-2")}
    web.pages |= {"t.co/three": moved(f"{STORY}-3"), "bit.ly/three": moved(f"{STORY}-3")}
    web.pages |= {f"{ADDRESS}-{n}": article("Town") for n in (1, 2, 3)}
    collect(web, link, "t.co/two", f"{STORY}-2", "t.co/three", "bit.ly/three")
    web.ask_again()
    assert set(web.labelled()) == {f"{STORY}-{n}" for n in (1, 2, 3)}
    web.pages[FEED] = feed(review("bridge", appearances=["t.co/two", "bit.ly/three"]))
    web.ask_again()
    assert set(web.labelled()) == {f"{STORY}-2", f"{STORY}-3"}


def test_what_proves_to_be_no_story_takes_no_verdict_even_when_named_again(web):
    web.pages = {
        "bit.ly/home": moved("https://news.example/"),
        "bit.ly/check": moved("https://checker.example/checks/bridge"),
        "bit.ly/profile": moved("https://x.com/somebody"),
        "bit.ly/loop": moved("https://bit.ly/loop"),
        "sh.rt/Ab3": moved("https://news.example/"),
        "news.example/": article("Front"),
        f"{ADDRESS}-1": check_page(review("bridge", url=f"{STORY}-1"), body=PROSE),
        f"{ADDRESS}-2": moved("https://www.snopes.com/fact-check/bridge/"),
        f"{ADDRESS}-3": article("Me", '<meta property="og:type" content="profile">'),
    }
    named = [address for address in web.pages if address != "news.example/"]
    collect(web, *named, "bit.ly/dead")
    assert web.labelled() == texts(web) == {}
    web.ask_again()
    assert web.labelled() == {}


def test_a_page_that_is_gone_comes_from_the_capture_nearest_the_ruling(web):
    web.pages = {
        CAPTURE.format("20240501"): moved(f"https://{CAPTURE.format('20240429120000')}"),
        CAPTURE.format("20240429120000"): article("Archive"),
    }
    collect(web, STORY, f"{STORY}-never")
    assert "Archive east" in texts(web)[STORY]
    assert web.outcomes("page")[STORY] == "not_found"
    assert web.outcomes("archive") == {STORY: "ok", f"{STORY}-never": "not_archived"}
    assert web.asked("cdx") == []


def test_captures_of_walls_are_passed_over(web):
    rows = [["urlkey", "timestamp"], ["k", "20240101000000"], ["k", "20240202000000"]]
    web.pages = {
        ADDRESS: Reply("", 500),
        CAPTURE.format("2023"): moved("https://wayback.example/web/2023id_/https://news.example/"),
        "wayback.example/web/2023id_/https://news.example/": article("Front"),
        "wayback.example/cdx/search/cdx": rows,
        CAPTURE.format("20240101000000"): html("<p>Please sign in</p>"),
        CAPTURE.format("20240202000000"): article("Archive"),
    }
    collect(web, f"https://web.archive.org/web/2023/{STORY}")
    assert "Archive east" in texts(web)[STORY]
    assert web.outcomes("archive") == {STORY: "ok"}


def test_disallowed_and_private_pages_are_asked_of_nobody(web):
    asked = []
    private = Listener("private", lambda request: asked.append(request) or Reply(article("LAN")))
    web.pages = {
        "news.example/robots.txt": "User-agent: *\nDisallow: /2024/",
        "bit.ly/inside": moved(f"{private.origin}/admin/page"),
    }
    collect(web, STORY, "bit.ly/inside")
    private.close()
    assert sorted(web.outcomes("page").values()) == ["private_address", "robots"]
    assert asked == web.asked("wayback") == web.asked("2024") == []


@pytest.mark.parametrize("url", [STORY, "http://127.0.0.1:81/a", "http://intranet/a"])
def test_the_public_archive_is_told_only_public_addresses(url):
    assert not may_ask(url, StorySettings())
    assert may_ask("https://example.org/a", StorySettings())


def test_links_in_the_fact_checks_body_are_candidates_without_a_verdict(web, monkeypatch):
    links = [f"{STORY}-{number}" for number in range(3)]
    body = "".join(f'<p><a href="{url}">a</a></p>' for url in ["/about-us", *links])
    body += '<aside><p><a href="https://ads.example/buy-now">ad</a></p></aside>'
    web.pages = {"checker.example/checks/bridge": check_page(review("bridge"), body=body)}
    web.pages |= {url.removeprefix("https://"): article("Town") for url in links}
    web.pages[FEED] = feed(review("bridge"))
    web.recipe(DATA_COMMONS)
    web.workspace.collect("claims")
    web.recipe(DATA_COMMONS, claims={"stories": {"max_cited": 2}}, labels={"align": True})
    monkeypatch.setattr(web.workspace, "label", lambda: None)  # alignment would load models
    web.workspace.collect("stories")
    assert web.pairs("SELECT url, role FROM appearances") == dict.fromkeys(links, "cited")
    assert sorted(texts(web)) == links[:2]


def test_a_count_of_404_is_no_missing_page():
    text = "The city has bought 404 bicycles for its staff to ride between its offices. " * 6
    assert wall(["City buys bicycles"], text, text) is None
    assert wall([], "", "Sorry, 404 not there") == wall([], "", "404 Gone") == "soft_404"
