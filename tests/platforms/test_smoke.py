"""A small collection from each real service, with your credentials. docs/platforms.md says how."""

import os
from datetime import UTC, datetime

import pytest
import tomli_w

from rumorgraph.sandbox import World
from rumorgraph.sandbox.recipes import merged
from rumorgraph.urls import story_id

SMALL = {"max_posts_per_story": 20, "follows": False, "term_searches": 0}
NEEDS = {
    "bluesky": ["BLUESKY_APP_PASSWORD"],
    "x": ["X_BEARER_TOKEN"],
    "mastodon": ["MASTODON_ACCESS_TOKEN", "MASTODON_SERVER"],
    "reddit": ["REDDIT_CLIENT_SECRET"],
}


def smoke(workspace, name, url, date, recipe):
    small = {"platforms": {name: SMALL | ({"budget": 0.5} if name == "x" else {})}}
    small["labels"] = {"align": False, "balance": False}
    workspace.recipe_path.write_text(tomli_w.dumps(merged(recipe, small)))
    story, claim = {"story_id": story_id(url), "url": url}, {"claim_id": "claim:smoke"}
    ruling = {"factcheck_id": "check:smoke", "url": "https://checker.example/smoke"}
    with workspace.store.transaction("import") as change:
        change.observe("claims", [claim | {"text": "A claim made up for a test"}])
        change.observe("factchecks", [claim | ruling | {"rating": "True", "published_at": date}])
        change.observe("stories", [story | {"kind": "article"}])
        change.observe("appearances", [claim | story | {"role": "appearance"}])
    result = workspace.collect("posts")
    assert not workspace.sql("FROM fetches WHERE outcome = 'failed'")
    assert result["spent"] <= 0.5
    assert workspace.sql(
        "FROM shares JOIN posts USING (post_id) JOIN users USING (user_id)"
        " WHERE posts.created_at IS NOT NULL AND text IS NOT NULL"
    ), f"{name} answered, but has no post that shares {url}"


@pytest.mark.live
@pytest.mark.parametrize("name", NEEDS)
def test_a_real_service(workspace, name):
    if missing := [variable for variable in ["SMOKE_URL", *NEEDS[name]] if not os.getenv(variable)]:
        pytest.skip(f"set {', '.join(missing)}")
    server = {"server": os.getenv("MASTODON_SERVER")} if name == "mastodon" else {}
    smoke(
        workspace, name, os.environ["SMOKE_URL"], datetime.now(UTC), {"platforms": {name: server}}
    )


@pytest.mark.parametrize("name", ["x", "reddit"])
def test_the_smoke_test_passes_on_the_sandbox(serve, name):
    world = World(stories=1, posts=8, days=1, platforms=(name,))
    box, workspace = serve(world)
    smoke(workspace, name, world.story_urls[0], world.now, box.settings())
