import json
from datetime import UTC, datetime, timedelta

import pytest

from rumorgraph.errors import CredentialsError, RecipeError, ServiceError
from rumorgraph.sandbox.server import Reply
from tests.facts.samples import DATA_COMMONS, FEED, check_page, feed, review, tagged

GOOGLE = "factchecktools.googleapis.com/v1alpha1/claims:search"
KEY = "a-secret-key-0123456789"


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days)).isoformat()


def test_the_feed_gives_claims_rulings_and_labelled_stories(web):
    story = "http://www.news.example/2024/moon?utm_source=x"
    content = feed(review("moon", "False", [story]), review("sun", "True", ["x.com/a/status/5"]))
    content["dataFeedElement"] += [{"item": None}, {"item": [None]}, None]
    web.pages[FEED] = content
    web.recipe(DATA_COMMONS)
    assert web.workspace.collect("claims")["added"]["factchecks"] == 2
    assert web.labelled() == {story: "false", "https://x.com/a/status/5": "true"}
    assert web.column("SELECT DISTINCT publisher FROM factchecks") == ["checker.example"]
    assert web.column("SELECT post_id FROM stories WHERE kind = 'post'") == ["x:5"]


def test_what_is_no_story_takes_no_verdict(web):
    wrong = [
        "https://web.archive.org/web/2024/https://checker.example/checks/moon",
        "https://img.checker.example/screenshot.png",
        "https://www.snopes.com/fact-check/moon/",
        "https://news.example/fact-check/moon",
        "https://twitter.com/snopes/status/1",
        "https://news.example/",
        "https://www.facebook.com/somebody",
        "https://x.com/search?q=moon",
        "https://en.wikipedia.org/wiki/Moon",
        "https://twitter.com/intent/tweet?url=a",
        "Facebook",
    ]
    web.pages[FEED] = feed(review("moon", appearances=[*wrong, "https://bit.ly/unopened"]))
    web.recipe(DATA_COMMONS)
    skipped = web.workspace.collect("claims")["services"]["datacommons"]["skipped"]
    assert sum(skipped.values()) == len(wrong)
    assert web.column("SELECT url FROM stories") == ["https://bit.ly/unopened"]
    assert web.labelled() == {}


def test_recent_claims_by_default_and_a_wider_recipe_asks_again(web):
    web.pages[FEED] = feed(review("new", date=days_ago(10)), review("old", date=days_ago(400)))
    web.recipe(DATA_COMMONS, claims={"since": None})
    assert web.workspace.collect("claims")["tables"]["claims"] == 1
    web.workspace.collect("claims")
    assert len(web.log) == 1
    web.recipe(DATA_COMMONS, claims={"since": None, "max_age_days": 500})
    assert web.workspace.collect("claims")["tables"]["claims"] == 2


@pytest.mark.parametrize(
    ("choice", "kept"),
    [
        ({"publishers": ["https://www.Other.example/"]}, ["es"]),
        ({"exclude_publishers": ["other.example"]}, ["de", "en"]),
        ({"languages": ["ES", "de"]}, ["de", "es"]),
        ({"until": "2024-04-30"}, ["de"]),
    ],
)
def test_the_recipe_chooses_rulings(web, choice, kept):
    spanish = "El gobierno ha prohibido la venta de bicicletas en todas las ciudades del país"
    web.pages[FEED] = feed(
        review("en", claimReviewed="The government has banned the sale of bicycles in every city"),
        review("de", date="2024-04-30T23:00:00Z", inLanguage="de-AT"),
        review("es", url="https://es.other.example/es", claimReviewed=spanish),
    )
    web.recipe(DATA_COMMONS, claims=choice)
    web.workspace.collect("claims")
    assert web.column("SELECT url[-2:] FROM factchecks ORDER BY 1") == kept


def test_an_unchanged_feed_is_not_sent_again_and_a_correction_arrives_at_any_age(web):
    story = "https://news.example/moon"
    web.pages[FEED] = tagged(feed(review("moon", "False", [story])), "1")
    web.recipe(DATA_COMMONS)
    web.workspace.collect("claims")
    web.ask_again()
    assert web.log[0].headers["if-none-match"] == "1"
    assert web.labelled() == {story: "false"}
    web.pages[FEED] = tagged(feed(review("moon", "True", [story])), "2")
    web.recipe(DATA_COMMONS, claims={"since": "2025-01-01"})
    web.ask_again()
    assert web.asked(FEED) == [FEED]
    assert web.labelled() == {story: "true"}


def test_a_feed_that_is_cut_short_adds_nothing(web):
    web.pages[FEED] = json.dumps(feed(review("a"), review("b"))).encode()[:-40]
    web.recipe(DATA_COMMONS)
    with pytest.raises(ServiceError, match="not whole, valid JSON"):
        web.workspace.collect("claims")
    assert web.column("FROM claims") == []


def test_a_wrong_feed_address_is_named(web):
    web.recipe(DATA_COMMONS)
    with pytest.raises(ServiceError, match=r"HTTP 404.*sources\.datacommons"):
        web.workspace.collect("claims")


def google_claim(name, text):
    found = {"url": f"http://www.checker.example/checks/{name}/", "textualRating": "False"}
    return {"text": text, "claimReview": [found | {"reviewDate": "2024-05-01T00:00:00Z"}]}


def test_google_pages_on_and_its_ruling_joins_the_feeds(web, monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", KEY)
    pages = {
        "": {"claims": [google_claim("moon", "“The MOON story is real.”")], "nextPageToken": "2"},
        "2": {"claims": [google_claim("sun", "The sun story is real"), {}], "nextPageToken": "3"},
        "3": {},
    }
    story = "https://news.example/2024/sun"
    web.pages = {
        GOOGLE: lambda request: pages[request.get("pageToken")],
        FEED: feed(review("moon", appearances=["https://x.com/a/status/1"])),
        "www.checker.example/checks/sun/": check_page(review("sun", appearances=[story])),
    }
    web.recipe(DATA_COMMONS | {"google": {"publishers": ["checker.example"]}})
    assert web.workspace.collect()["tables"]["factchecks"] == 2
    assert web.labelled()[story] == "false"
    asked = [request.query for request in web.log if request.address == GOOGLE]
    assert [query.pop("pageToken", None) for query in asked] == [None, ["2"], ["3"]]
    assert asked[0] == asked[2]
    assert (asked[0]["key"], asked[0]["reviewPublisherSiteFilter"]) == ([KEY], ["checker.example"])
    files = (path for path in web.workspace.path.rglob("*") if path.is_file())
    assert not any(KEY.encode() in path.read_bytes() for path in files)


def test_google_needs_a_good_key_and_a_question(web, monkeypatch):
    web.pages[GOOGLE] = Reply({"error": {"message": f"API key not valid: {KEY}"}}, 400)
    web.recipe({"google": {}})
    with pytest.raises(RecipeError, match="`publishers` or `queries`"):
        web.workspace.collect("claims")
    web.recipe({"google": {"queries": ["moon"]}})
    monkeypatch.delenv("GOOGLE_API_KEY", raising=False)
    with pytest.raises(CredentialsError, match="GOOGLE_API_KEY"):
        web.workspace.collect("claims")
    monkeypatch.setenv("GOOGLE_API_KEY", KEY)
    with pytest.raises(CredentialsError, match="refused the key") as refusal:
        web.workspace.collect("claims")
    assert KEY not in str(refusal.value)


def test_an_appearance_that_the_publisher_withdraws_loses_its_label(web):
    right, wrong, other = (f"https://news.example/2024/{name}" for name in ("a", "b", "c"))
    second_entry = review("moon", appearances=[other])
    web.pages[FEED] = feed(review("moon", appearances=[right, wrong]), second_entry)
    web.recipe(DATA_COMMONS)
    web.workspace.collect("claims")
    assert len(web.labelled()) == 3
    web.pages[FEED] = feed(review("moon", appearances=[right]), second_entry)
    web.ask_again()
    assert sorted(web.labelled()) == [right, other]
