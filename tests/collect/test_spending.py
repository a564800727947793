import random
from collections import Counter

import pytest

from rumorgraph.collectors.base import Scope
from rumorgraph.sandbox import Faults, World
from rumorgraph.sandbox.server import Reply
from rumorgraph.workspace.collecting import new_session
from tests.collect.helpers import rows, stop_after


def on_x(**plan):
    return World(platforms=("x",), **plan)


@pytest.mark.real
def test_a_pilot_projects_graphs_and_cost(serve, cli):
    world = on_x(seed=20, stories=100)
    box, workspace = serve(world)
    assert "Collecting claims is free" in cli("-C", workspace.path, "collect", "--estimate").stdout
    workspace.collect("claims")
    box.log.clear()
    blind = cli.json("-C", workspace.path, "collect", "--estimate")
    assert blind["platforms"]["x"]["basis"] == "assumed"
    assert min(blind[key] for key in ("requests", "hours", "dollars")) > 0
    assert not box.log

    pilot = cli.json("-C", workspace.path, "collect", "--pilot", 40)["pilot"]
    classes = pilot["platforms"]["x"]["classes"]
    assert [figures["tried"] for figures in classes.values()] == [20, 20]
    assert workspace.collect(estimate=True) == pilot
    before = box.services["x"].billed
    workspace.collect()
    assert pilot["dollars"] == pytest.approx(box.services["x"].billed - before, rel=0.2)
    usable = """SELECT label FROM labels JOIN fetches ON subject = story_id
                WHERE kind = 'cascade' AND collected >= 3"""
    for label, count in Counter(row["label"] for row in workspace.sql(usable)).items():
        assert classes[label]["projected"] == pytest.approx(count, rel=0.2)
    assert workspace.collect(estimate=True)["dollars"] == 0


def test_run_stops_before_buying_one_class_only(serve, cli):
    world = on_x(stories=8, posts=40)
    box, workspace = serve(world, {"collect": {"large_spend": 0.5}})
    labels = {
        row["story_id"]: row["label"] for row in world.tables()["computed_labels"].to_pylist()
    }
    true = [
        story["url"].removeprefix("https://")
        for story in world.tables()["stories"].to_pylist()
        if labels[story["story_id"]] == "true"
    ]
    nothing = Reply({"meta": {"total_tweet_count": 0}})
    box.on_request = lambda r: nothing if any(url in r.get("query") for url in true) else None
    message = cli.fails("-C", workspace.path, "run")
    assert "only stories labelled 'false'" in message
    assert "collect posts" in message


@pytest.mark.real
def test_the_budget_holds_across_kills(serve):
    box, workspace = serve(
        on_x(stories=20, posts=900),
        {"platforms": {"x": {"budget": 6}}},
        faults=Faults(0.1, stall=0.1),
    )
    dice = random.Random(1)
    for _ in range(3):
        stop_after(box, workspace, dice.randint(8, 25), dice.random() / 50)
    workspace.collect()
    assert 1 < box.services["x"].billed <= workspace.status()["collection"]["x"]["spent"] <= 6


def test_claims_without_a_url_are_searched_by_their_terms_up_to_the_cap(serve):
    world = World(stories=4, posts=20)
    recipe = {"labels": {"align": True}, "platforms": {"bluesky": {"term_searches": 2}}}
    box, workspace = serve(world, recipe)
    stories = world.tables()["stories"].to_pylist()
    claims = [
        {"claim_id": f"claim:{n}", "text": story["title"], "claimed_at": story["published_at"]}
        for n, story in enumerate(stories)
    ]
    with workspace.store.transaction("import") as change:
        change.observe("claims", claims)
        change.observe("stories", [{"story_id": "web:a", "discovery": "appearance"}])
        ranked = [{"claim_id": f"claim:{n}", "label": "false", "rank": n} for n in range(3)]
        change.replace("selected_claims", ranked)
        change.replace("selected_stories", [ranked[0] | {"story_id": "web:a"}])
    for _ in range(2):
        session = new_session(workspace)
        with session.running("collect"):
            session.run(session.platforms, Scope("terms"))
    assert sum("searchPosts" in entry.path for entry in box.log) == 2
    found = """SELECT DISTINCT claim_id, role, discovery, links[1] FROM appearances
               JOIN stories USING (story_id) JOIN posts USING (post_id)"""
    assert rows(workspace, found) == {
        (f"claim:{n}", "search", "search", stories[n]["url"]) for n in (1, 2)
    }
    assert not workspace.sql("FROM shares")
