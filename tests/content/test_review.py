import random
from datetime import timedelta
from itertools import permutations

import pytest
from scipy.io import loadmat

from rumorgraph.sandbox import World
from tests.builders.worlds import START, text, workspace_of
from tests.content.helpers import only_graph, weights


def reviews(count=60):
    rng = random.Random(0)
    return [
        {
            "post_id": f"y:{n}",
            "kind": "review",
            "user_id": rng.choice([None, *(f"y:u{u}" for u in range(20))]),
            "rating": rng.choice([None, 1, 4, 5]),
            "created_at": rng.choice([None, *[START + timedelta(days=rng.randrange(70))] * 4]),
            "text": rng.choice([None, text(rng)]),
        }
        for n in range(count)
    ]


POSTS = reviews()
PRODUCT = {post["post_id"]: f"y:p{n % 3}" for n, post in enumerate(POSTS)}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    about = {"dataset": "y", "task": "spam", "basis": "source"}
    tables = {
        "posts": POSTS,
        "stories": [{"story_id": story, "kind": "product"} for story in set(PRODUCT.values())],
        "shares": [{"post_id": post, "story_id": story} for post, story in PRODUCT.items()],
        "post_labels": [
            about | {"post_id": post, "label": ("recommended", "filtered")[n % 2]}
            for n, post in enumerate(PRODUCT)
        ],
    }
    workspace = workspace_of(tmp_path_factory.mktemp("shop"), tables)
    workspace.build("review", split="random")
    return workspace


def pairs(key):
    return {
        (a["post_id"], b["post_id"])
        for a, b in permutations(POSTS, 2)
        if None not in key(a) and key(a) == key(b)
    }


KEYS = {
    "same_user": lambda p: (p["user_id"],),
    "same_rating": lambda p: (PRODUCT[p["post_id"]], p["rating"]),
    "same_month": lambda p: (PRODUCT[p["post_id"]], p["created_at"] and p["created_at"].month),
}


@pytest.mark.parametrize("relation", KEYS)
def test_relations_tie_just_the_reviews_that_share_a_known_value(shop, relation):
    found = weights(only_graph(shop, "review"), f"review.{relation}.review")
    assert set(found) == pairs(KEYS[relation])


def test_behaviour_is_counted_by_user_and_product(shop):
    graph = only_graph(shop, "review")
    rows = {row["id"]: row for row in graph["nodes.review"]}
    assert set(weights(graph, "review.about.product")) == set(PRODUCT.items())
    for post in POSTS:
        row, product = rows[post["post_id"]], PRODUCT[post["post_id"]]
        own = sum(other["user_id"] == post["user_id"] for other in POSTS)
        assert row["user_reviews"] == (own if post["user_id"] else None)
        stars = [p["rating"] for p in POSTS if PRODUCT[p["post_id"]] == product and p["rating"]]
        deviation = post["rating"] and abs(post["rating"] - sum(stars) / len(stars))
        assert row["rating_deviation"] == pytest.approx(deviation, abs=1e-5)


def test_a_large_group_has_edges_in_proportion_to_its_size(shop):
    shop.build("review", "capped", max_ties=1)
    found = set(weights(only_graph(shop, "capped"), "review.same_rating.review"))
    assert found < pairs(KEYS["same_rating"]) and len(found) < 2 * len(POSTS)


def test_the_default_graph_fits_care_gnn(shop, tmp_path):
    shop.export("review", "care-gnn", tmp_path / "out")
    stored = loadmat(tmp_path / "out" / "YelpChi.mat")
    sizes = [stored[name].nnz for name in ("net_rur", "net_rsr", "net_rtr")]
    assert sizes == [len(pairs(key)) for key in KEYS.values()]


def test_the_sandboxs_posts_can_stand_for_reviews(workspace):
    World(seed=0, stories=10, posts=200).fill(workspace.store)
    workspace.build("review", every_post=True)
    graph = only_graph(workspace, "review")
    story = dict(weights(graph, "review.about.product").keys())
    month = {row["id"]: row["time"].month for row in graph["nodes.review"]}
    tied = weights(graph, "review.same_month.review")
    assert tied and all(story[a] == story[b] and month[a] == month[b] for a, b in tied)
    assert weights(graph, "review.similar.review")
