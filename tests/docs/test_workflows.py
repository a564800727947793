"""The three users follow their pages, and get what those promise."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from rumorgraph import Workspace
from rumorgraph.sandbox import Sandbox, World
from tests.collect.helpers import everything_in, rows
from tests.devnet.fixtures import devnet  # noqa: F401
from tests.docs.files import workbook
from tests.docs.reader import reading

pytestmark = pytest.mark.real

RESEARCHER, MAINTAINER, MODELLER = (
    f"docs/{user}.md" for user in ("researcher", "maintainer", "modeller")
)
LABELS = "SELECT story_id, label FROM labels"


def labels_of(world):
    return {
        (row["story_id"], row["label"]) for row in world.tables()["computed_labels"].to_pylist()
    }


def build_a_dataset(reader, box, tables):
    """From `init` to the report. `tables` are the posts and shares that are there to be found."""
    reader.set(STORY_URL=box.world.story_urls[0])
    reader.follow(RESEARCHER, "Start a workspace")
    estimate = reader.follow(RESEARCHER, "See what it will take")
    assert "requests" in estimate and {entry.service for entry in box.log} == {"web"}
    assert "report.html" in reader.follow(RESEARCHER, "Run it")
    assert "checker.example" in reader.follow(RESEARCHER, "Check the labels")

    workspace = Workspace(".")
    assert rows(workspace, LABELS) == labels_of(box.world)
    chosen = dict(rows(workspace, "SELECT story_id, label FROM selected_stories"))
    sizes = Counter(chosen.values())
    assert sizes["true"] == sizes["false"] >= 4
    shares = {(row["story_id"], row["post_id"]) for row in tables["shares"].to_pylist()}
    assert rows(workspace, "SELECT story_id, post_id FROM shares") == {
        share for share in shares if share[0] in chosen
    }
    assert len(workspace.graphs("propagation").targets) == len(chosen)
    assert Path("validation/propagation/report.html").is_file()
    assert Path("exports/propagation/data.pt").is_file()
    return workspace


def test_the_researcher_collects_from_bluesky_s_own_server(devnet, tmp_path):  # noqa: F811
    world = World(seed=12, stories=16, posts=80, users=30, follows=60)
    seeded, account = devnet.seed(world), devnet.account()
    bluesky = {"service": devnet.pds, "appview": devnet.appview, "plc": devnet.plc}
    with Sandbox(world) as box, reading(box, tmp_path, {"bluesky": bluesky}) as reader:
        reader.set(BLUESKY_HANDLE=account.handle, BLUESKY_APP_PASSWORD=account.password)
        reader.set(RUMORGRAPH_MODELS=str(tmp_path))  # none: labels by rule alone
        workspace = build_a_dataset(reader, box, seeded.tables)
        assert account.password.encode() not in everything_in(workspace)


def as_tweet(post):
    def bare(name):
        return post[name].removeprefix("x:")

    tweet = {
        "id": bare("post_id"),
        "author_id": bare("user_id"),
        "text": post["text"] or "",
        "created_at": post["created_at"].isoformat(),
        "entities": {"urls": [{"expanded_url": url} for url in post["urls"] or []]},
    }
    if kind := {"repost": "retweeted", "reply": "replied_to", "quote": "quoted"}.get(post["kind"]):
        tweet["referenced_tweets"] = [{"type": kind, "id": bare("parent_id")}]
    return json.dumps({"data": [tweet]}) + "\n"


def test_the_researcher_brings_her_own_spreadsheet_and_dump(tmp_path):
    world = World(seed=5, stories=60, posts=600, platforms=("x",))
    tables, truth = world.tables(), dict(labels_of(world))
    verdicts = {"true": "Correct", "false": "Pants on Fire!"}
    claims = [
        (story["title"], verdicts[truth[story["story_id"]]], f"{story['url']}?utm_source=mail")
        for story in tables["stories"].to_pylist()
        if story["story_id"] in truth
    ]
    workbook(tmp_path / "claims.xlsx", [["My claims"], [], ["Claim", "Verdict", "Link"], *claims])
    (tmp_path / "dump.jsonl").write_text("".join(map(as_tweet, tables["posts"].to_pylist())))
    with Sandbox(world) as box, reading(box, tmp_path) as reader:
        reader.follow(RESEARCHER, "Your own claims and posts")
        assert not box.log
    workspace = Workspace(tmp_path / "own")
    assert len(workspace.sql("FROM shares")) == len(tables["shares"])
    built = workspace.graphs("propagation").targets.to_pylist()
    assert {row["target_id"]: row["label"] for row in built if row["label"]} == truth


def test_a_dataset_is_built_kept_for_three_weeks_published_and_restored(tmp_path):
    world = World(seed=8, stories=60, posts=600, weeks=3, weekly=4)
    with Sandbox(world) as box, reading(box, tmp_path) as reader:
        workspace = build_a_dataset(reader, box, world.tables())
        reader.follow(MAINTAINER, "Name the first version")
        first = rows(workspace, LABELS)
        query = "FROM posts JOIN shares USING (post_id) WHERE kind = 'reply' ORDER BY post_id"
        deleted, *_, leaving = workspace.sql(query)

        for week in range(3):
            world.advance(weeks=1)
            if week == 1:
                world.correct(0)
                world.delete(deleted["post_id"])
            reader.follow(MAINTAINER, "Refresh")
            assert rows(workspace, LABELS) == labels_of(world)
        assert (deleted["post_id"],) not in rows(workspace, "SELECT post_id FROM posts")
        ((corrected, _),) = first - labels_of(world)
        assert len(labels_of(world)) > len(first)
        assert corrected in reader.follow(MAINTAINER, "See what changed").partition("Story")[0]

        (user,) = workspace.sql(f"FROM users WHERE user_id = '{leaving['user_id']}'")
        assert user["handle"].encode() in everything_in(workspace)
        reader.set(USER_ID=user["user_id"])
        assert "exports/propagation" in reader.follow(MAINTAINER, "Honour a deletion request")
        assert (user["user_id"],) not in rows(workspace, "SELECT user_id FROM posts")
        assert Path("exports/propagation/data.pt").is_file()

        reader.follow(MAINTAINER, "Publish", "Restore it elsewhere")
        rebuilt = Workspace("../rebuilt")
        for query in (
            "SELECT post_id, user_id, text FROM posts SEMI JOIN shares USING (post_id)",
            """SELECT post_id, parent_id FROM posts SEMI JOIN shares USING (post_id)
               WHERE parent_id IN (SELECT post_id FROM posts)""",
        ):
            assert rows(rebuilt, query) == rows(workspace, query) != set()
        ours, theirs = (
            each.graphs("propagation").targets.select(["target_id", "label", "split"])
            for each in (workspace, rebuilt)
        )
        assert ours.sort_by("target_id") == theirs.sort_by("target_id")


def test_the_modeller_loads_pheme_and_adds_a_graph_kind(tmp_path, monkeypatch):
    with Sandbox(World(stories=4)) as box, reading(box, tmp_path) as reader:
        trained = reader.follow(MODELLER, "From PHEME to graphs", "PyG", "DGL")
        assert "classes: non-rumour rumour" in trained
        dataset, graphs, labels = (reader.names[name] for name in ("dataset", "graphs", "labels"))
        threads = list(Path("all-rnr-annotated-threads").glob("*/*/[0-9]*"))
        assert len(dataset) == len(graphs) == len(threads)
        assert dataset.y.sum() == sum(thread.parent.name == "rumours" for thread in threads)
        assert dataset.y.equal(labels["label"]) and dataset.test_mask.equal(
            labels["test_mask"].bool()
        )
        assert all(a.x.equal(b.ndata["feat"]) for a, b in zip(dataset, graphs, strict=True))

        reader.follow(MODELLER, "A graph kind of your own")
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", "site", "./star"]
        subprocess.run(install, check=True)
        shutil.rmtree("star")
        monkeypatch.syspath_prepend(tmp_path / "site")
        reader.follow(MODELLER, "Use the new kind")
        stars = type(dataset)()
        stars.load("pheme-star/data.pt")
        assert stars.y.equal(dataset.y)
        assert all(
            star.edge_index.tolist() == [[0] * (star.num_nodes - 1), [*range(1, star.num_nodes)]]
            for star in stars
        )
