"""Labelling with the real models."""

import numpy as np
import pytest

from rumorgraph.labelers.alignment.excerpts import every_excerpt
from rumorgraph.text.cache import forget
from rumorgraph.text.embedding import EMBEDDER, embed
from rumorgraph.text.hub import revisions
from tests.labels.world import day

pytestmark = pytest.mark.real

CLAIM = "A shark swam down a flooded highway in Houston"
REPEATS = "Shark swims down flooded highway in Houston"
DENIES = "That shark on a flooded Houston highway is a hoax"
PAGE = "https://news.example/story/shark"
POST = "https://x.com/someone/status/1234567890"


@pytest.fixture
def shark(world):
    # These tests are of what happens to a link, so they do not hang on the default threshold.
    world.recipe("min_confidence = 0.7")
    world.check("The senate raised the minimum wage", "True")
    return world


def test_only_a_story_that_supports_its_claim_takes_the_verdict(shark):
    titles = {
        REPEATS: "supports",
        DENIES: "denies",
        "Shark reportedly swam down flooded Houston highway, rumours claim": "discusses",
        "Ten easy soups for winter": "unrelated",
    }
    pages = {f"{PAGE}{number}": title for number, title in enumerate(titles)}
    shark.check(CLAIM, "False", *pages, role="search")
    for url, title in pages.items():
        shark.story(url, title=title)
    assert shark.labels("label || ' ' || basis") == {f"{PAGE}0": "false model"}
    assert shark.by_url("relation", "links") == {url: titles[title] for url, title in pages.items()}

    shark.recipe('min_confidence = 0.7\npolicy = "monti"')
    assert shark.labels() == {f"{PAGE}0": "false", f"{PAGE}1": "true"}
    shark.recipe("min_confidence = 1")
    assert shark.labels() == {}
    assert shark.workspace.status()["to_review"] >= 1


def test_a_post_is_read_like_a_page_and_can_be_forgotten(shark):
    text = f"{REPEATS} #HurricaneHarvey https://t.co/abc"
    shark.check(CLAIM, "False", POST, role="search")
    shark.rows["posts"] = [{"post_id": "x:1234567890", "text": text}]
    assert shark.labels() == {POST: "false"}
    assert forget(shark.workspace.cache, every_excerpt(text)) == 3  # one for each model


@pytest.mark.parametrize(
    ("url", "columns"),
    [
        ("https://www.noaa.gov/news/shark", {"title": REPEATS}),
        ("https://checker.example/blog/shark", {"title": REPEATS}),
        ("https://www.snopes.com/news/shark", {"title": REPEATS}),
        (PAGE, {"title": REPEATS, "published_at": day(30)}),
        (PAGE, {"title": REPEATS, "text": "So says a viral post. The picture is doctored."}),
        (PAGE, {"title": "Flooded highway in Houston as drivers swim to safety"}),
        (PAGE, {"title": "Shark swims down flooded highway in Queensland"}),
        (PAGE, {"title": "No shark swam down a flooded highway in Houston"}),
    ],
)
def test_what_a_fact_check_cites_as_evidence_is_not_labelled_false(shark, url, columns):
    origin = "https://tabloid.example/2017/shark"
    shark.check(CLAIM, "False", origin, url, role="cited")
    shark.story(origin, title=REPEATS)
    shark.story(url, **columns)
    assert shark.labels() == {origin: "false"}


def test_an_embedding_depends_only_on_its_text(tmp_path):
    together = embed([CLAIM, REPEATS, "Ten easy soups " * 500, ""], cache=tmp_path)
    assert np.array_equal(together[:1], embed([CLAIM]))
    assert np.linalg.norm(together, axis=1) == pytest.approx(1)
    assert together[0] @ together[1] > 0.8 > 0.3 > together[0] @ together[2]
    assert embed([]).shape == (0, 384)
    assert list(revisions(tmp_path)) == [EMBEDDER]
