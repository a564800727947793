import duckdb
import networkx as nx
import numpy as np
import pytest
from scipy.stats import chi2_contingency, mannwhitneyu

from rumorgraph.errors import InputError
from rumorgraph.sandbox import World

ALL = ("bluesky", "x", "mastodon", "reddit")


def by_id(table, key):
    return {row[key]: row for row in table.to_pylist()}


@pytest.mark.parametrize("seed", range(6))
def test_cascades_are_trees_that_a_platform_could_hold(seed):
    world = World(seed=seed, stories=12, posts=400, largest=80, platforms=ALL[: seed % 4 + 1])
    tables, truth = world.tables(), by_id(world.truth(), "post_id")
    posts, users = by_id(tables["posts"], "post_id"), by_id(tables["users"], "user_id")
    assert len(posts) == len(truth) == len(tables["shares"]) == 400
    edges = [(row["parent_id"], key) for key, row in truth.items() if row["parent_id"]]
    assert nx.is_branching(nx.DiGraph(edges))
    for key, post in posts.items():
        assert users[post["user_id"]]["created_at"] < post["created_at"]
        assert key.split(":")[0] == post["user_id"].split(":")[0]
        source = posts.get(truth[key]["parent_id"])
        if post["kind"] == "post":
            assert source is None and len(post["urls"]) == 1
            continue
        assert source["created_at"] < post["created_at"]
        assert truth[source["post_id"]]["story_id"] == truth[key]["story_id"]
        original = source["parent_id"] if source["kind"] == "repost" else source["post_id"]
        assert post["parent_id"] == original
        assert post["via_id"] in (None, source["post_id"])
    reposts = [(p["parent_id"], p["user_id"]) for p in posts.values() if p["kind"] == "repost"]
    assert len(reposts) == len(set(reposts)) > 100


def test_a_plan_gives_one_world():
    assert World(seed=1, stories=20).tables() == World(seed=1, stories=20).tables()
    assert World(seed=1, stories=20).tables() != World(seed=2, stories=20).tables()


def test_sizes_are_as_asked():
    sizes = {"posts": 30_000, "users": 20_000, "follows": 80_000}
    world = World(stories=300, largest=10_000, most_follows=5_000, **sizes)
    tables = world.tables()
    assert {name: len(tables[name]) for name in sizes} == pytest.approx(sizes, rel=0.001)
    assert tables["shares"]["story_id"].value_counts().field("counts").to_numpy().max() == 10_000
    assert tables["users"]["following_count"].to_numpy().max() >= 4_999
    assert len(set(tables["claims"]["text"].to_pylist())) == 300


def traits(world):
    """For each story: its class, and what a shortcut or a model could read."""
    with duckdb.connect() as db:
        for name, rows in world.tables().items():
            db.register(name, rows)
        return db.sql("""
            WITH spread AS (FROM shares JOIN posts USING (post_id) JOIN computed_labels USING (story_id)),
            camps AS (SELECT user_id, avg((label = 'false')::INT) AS camp, count(*) AS n FROM spread GROUP BY 1)
            SELECT label = 'false' AS false, epoch(min(created_at)) AS time, count(*) AS size,
                min(regexp_extract(post_id, '[^/:]+$')) FILTER (spread.kind = 'post') AS id,
                event, publisher, split_part(min(post_id), ':', 1) AS platform, basis, discovery,
                coalesce(avg((camp * n - (label = 'false')::INT) / (n - 1)) FILTER (n > 1), 0.5) AS "user",
                title AS duplicate, avg((spread.kind = 'reply')::INT) AS replies
            FROM spread JOIN camps USING (user_id) JOIN stories USING (story_id) JOIN events USING (story_id)
            GROUP BY story_id, label, event, publisher, basis, discovery, title
        """).fetchnumpy()  # noqa: E501


def tells(found, trait):
    """The p-value of the trait's tie to the class."""
    values, false = np.unique(found[trait], return_inverse=True)[1], found["false"]
    if trait in ("time", "id", "size", "user", "replies"):
        return mannwhitneyu(values[false], values[~false]).pvalue
    return chi2_contingency([np.bincount(values, side) for side in (false, ~false)]).pvalue


SHORTCUTS = ("time", "id", "event", "publisher", "platform", "basis", "discovery", "size", "user")


@pytest.mark.parametrize("leak", SHORTCUTS)
def test_a_planted_leak_tells_the_class(leak):
    assert tells(traits(World(leaks=(leak,))), leak) < 1e-8


def test_duplicates_share_their_class():
    found = traits(World(leaks=("duplicate",)))
    texts = found["duplicate"]
    assert len(set(texts)) == 100
    assert not set(texts[found["false"]]) & set(texts[~found["false"]])


@pytest.mark.parametrize("signal", [0, 1])
def test_only_the_signal_tells_the_class_by_default(signal):
    found = traits(World(seed=5, stories=600, signal=signal))
    assert min(tells(found, trait) for trait in SHORTCUTS) > 0.001
    assert (tells(found, "replies") < 0.001) == bool(signal)


def test_the_clock_brings_growth_corrections_and_deletions():
    world = World(stories=60, weeks=8, weekly=5, deletions=0.2, corrections=0.2)
    before = world.tables()
    world.advance(weeks=20)
    after = world.tables()
    assert (len(before["stories"]), len(after["stories"])) == (60, 100)
    old, new = (by_id(tables["computed_labels"], "story_id") for tables in (before, after))
    assert 4 < sum(old[key]["label"] != new[key]["label"] for key in old) < 25
    old, new = (by_id(tables["posts"], "post_id") for tables in (before, after))
    assert 60 < len(old.keys() - new.keys()) < 300
    assert {post["parent_id"] for post in new.values()} <= {None, *new}


def test_single_changes_take_effect_at_once():
    world = World(stories=5)
    before = world.tables()
    reply, other = [p for p in before["posts"].to_pylist() if p["kind"] == "reply"][:2]
    world.delete(reply["post_id"])
    world.close_account(other["user_id"], "suspended")
    world.correct(0)
    after = world.tables()
    assert not {reply["post_id"], other["post_id"]} & set(after["posts"]["post_id"].to_pylist())
    assert other["user_id"] not in after["users"]["user_id"].to_pylist()
    assert before["factchecks"]["rating"][0] != after["factchecks"]["rating"][0]


def test_a_filled_workspace_holds_the_tables(workspace):
    world = World(stories=10, platforms=ALL)
    world.fill(workspace.store)
    for name, rows in world.tables().items():
        assert workspace.sql(f"SELECT count(*) AS n FROM {name}") == [{"n": len(rows)}]


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"leaks": ("tiem",)}, "Did you mean 'time'"),
        ({"stories": 10, "posts": 5}, "a post for each story"),
        ({"largest": 500, "users": 100}, "needs at least"),
    ],
)
def test_an_impossible_plan_is_refused(plan, message):
    with pytest.raises(InputError, match=message):
        World(**plan)
