import json
import re
from collections import Counter

import pytest

from benchmarks.data import real_urls
from benchmarks.factcheck_pages import markup_scores, saved_pages, wall_counts
from rumorgraph.collectors.factchecks.pages import page_rulings
from rumorgraph.collectors.http import Reply
from rumorgraph.collectors.stories.articles import NoArticle, read_article
from rumorgraph.collectors.web.indexes import read_index
from rumorgraph.collectors.web.parsing import parse_html
from rumorgraph.urls import canonical_url, link_kind, post_id, unwrap

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def pages():
    return saved_pages()


def test_every_page_with_markup_is_read_whole(pages):
    assert len(pages) == 74
    assert markup_scores(pages) == dict.fromkeys(
        ("pages", "claim", "rating", "date", "appearances"), 28
    )


@pytest.mark.parametrize(
    ("page", "claim", "rating", "day", "link"),
    [
        ("politifact.com/finfact_politifact", "Roseanne Barr", "False", "2023-05-31", "tiktok.com"),
        (
            "politifact.com/aeb_9e8c9f08",
            "$53 million",
            "Mostly True",
            "2019-11-18",
            "intelligencer",
        ),
        (
            "snopes.com/finfact_snopes_search",
            "Biden",
            "Correct Attribution",
            "2021-06-24",
            "bestpics",
        ),
    ],
)
def test_pages_without_markup(pages, page, claim, rating, day, link):
    (ruling,) = pages[f"pages/www.{page}.html"]
    assert (ruling.rating, str(ruling.published_at.date())) == (rating, day)
    assert claim in ruling.claim
    assert link in ruling.cited[0]
    assert ruling.appearances == []  # nothing in these pages tells the rumour from the evidence


def test_listings_give_the_ratings_that_their_class_names_give(pages, data):
    folder = data("facts/factcheck-pages")
    listings = [name for name in pages if "politifact_list" in name]
    for name in listings:
        classes = re.findall(r"is-medium m-statement--([\w-]+)", (folder / name).read_text("utf-8"))
        ratings = [ruling.rating.lower().replace(" ", "-") for ruling in pages[name]]
        assert [rating.replace("pants-on-", "") for rating in ratings] == classes
        assert all(ruling.published_at and "/factchecks/20" in ruling.url for ruling in pages[name])
    assert sum(len(pages[name]) for name in listings) == 330
    assert pages["pages/www.politifact.com/aeb_b6906ca0.html"] == []


def test_snopes_microdata(data):
    records = json.loads(
        (data("facts/factcheck-records") / "snopes-2018/snopes_update.json").read_bytes()
    )
    agreed = Counter()
    for record in records:
        root = parse_html("".join(record["detailed_description"]).encode())
        for ruling in page_rulings(root, record["url"]):
            agreed[ruling.rating == record["veracity"]] += 1
    assert agreed == {True: 187}


def test_saved_feeds_and_pages_import_and_only_named_appearances_take_labels(web, data):
    web.recipe({})
    feeds = data("facts/factcheck-feeds") / "claimreview"
    assert web.workspace.import_("claimreview", feeds)["tables"]["factchecks"] == 34
    web.workspace.import_("claimreview", data("facts/factcheck-pages") / "pages")
    web.workspace.label()
    assert web.column("SELECT count(*) FROM factchecks WHERE url LIKE '%killing-in-the%'") == [1]
    labelled = web.labelled()
    assert len(labelled) >= 12
    assert set(labelled) <= set(
        web.column("SELECT url FROM stories WHERE discovery = 'appearance'")
    )


def test_the_crawler_turns_politifacts_real_listing_back_to_the_recipes_date(web, data):
    folder = data("facts/factcheck-pages") / "pages/www.politifact.com"
    listing = "www.politifact.com/factchecks/list/"
    web.pages[listing] = lambda request: (
        folder / f"politifact_list_2021_page_{request.get('page', '1')}.html"
    ).read_bytes()
    web.recipe({"politifact": {"delay": 0, "max_pages": 3}}, claims={"since": "2021-03-21"})
    web.workspace.collect("claims")
    assert len(web.asked(listing)) == 4
    assert web.column("SELECT min(published_at)::DATE::TEXT FROM factchecks")[0] >= "2021-03-21"
    assert web.column("SELECT count(*) FROM factchecks")[0] > 60
    assert len(web.asked("/factchecks/2021/apr/02/")) == 3


def test_real_sitemaps_and_feeds(data):
    folder = data("facts/factcheck-feeds")
    sizes = {}
    for path in [*folder.glob("sitemaps/*"), *folder.glob("feeds/*")]:
        index = read_index(path.read_bytes(), "https://site.example/")
        sizes[path.stem] = len(index.pages + index.indexes)
        if path.parent.name == "feeds":
            assert sizes.pop(path.stem) == len(re.findall(rb"<(?:item|entry)>", path.read_bytes()))
    assert sorted(sizes.values()) == [23, 169, 736, 896]


def test_extracted_text_matches_the_reference(data):
    folder = data("facts/factcheck-pages")
    name = "pages/www.politifact.com/aeb_b6906ca0.html"
    reference = json.loads((folder / "article-bodies.json").read_bytes())
    url = "https://news.example/2019/tariffs"
    reply = Reply(url, body=(folder / name).read_bytes())
    found = set(read_article(reply, url, url)["text"].split())
    expected = set(reference.pop(name)["articleBody"].split())
    assert len(found & expected) / len(found | expected) > 0.9
    for name in reference:  # the others are fact-checks, at whatever address they are met
        with pytest.raises(NoArticle, match="factcheck"):
            read_article(Reply(url, body=(folder / name).read_bytes()), url, url)


def test_no_real_article_is_taken_for_a_wall():
    counts = wall_counts()
    assert counts[None] == counts.total() > 5000


def test_real_and_adversarial_urls(data):
    cases = json.loads((data("facts/urls") / "urltestdata.json").read_bytes())
    cases = [case for case in cases if isinstance(case, dict)]
    for url in real_urls() + [case["input"] for case in cases]:
        assert canonical_url(canonical_url(url)) == canonical_url(url)
    for case in cases:
        if case["input"].startswith(("http://", "https://")):
            assert canonical_url(case["input"]) == canonical_url(case.get("href", case["input"]))
            assert (link_kind(case["input"]) == "invalid") == case.get("failure", False)
    for url in real_urls():
        if tweet := re.match(
            r"https?://(?:\w+\.)?(?:twitter|x)\.com/[^?]*/status/(\d+)", unwrap(url)
        ):
            assert post_id(url) == f"x:{tweet[1]}"
