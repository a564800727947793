"""What holds for every name in KINDS: no leak of labels or of the future, and one result."""

import random
from datetime import timedelta
from functools import cache, partial

import duckdb
import pytest

from rumorgraph import resources
from rumorgraph.builders import KINDS
from rumorgraph.builders.pipeline import sharding
from rumorgraph.errors import RecipeError
from tests.builders.worlds import START, contents, rich_tables, workspace_of

# Kinds that cannot be built without a downloaded model run with the tests on real data.
NEEDS_A_MODEL = {"knowledge", "conceptual", "similarity"}
VARIANTS = {kind: (kind, {}) for kind in KINDS.names()} | {
    "propagation with labels and text": (
        "propagation",
        {"add": ["credibility", "history", "style"], "text": "tfidf", "parents": "probabilistic"},
    ),
    "review": ("review", {"every_post": True, "text_size": 8}),
    "friendship per story": ("friendship", {"per": "story", "text": "hashing", "text_size": 8}),
    "fang with histories": ("hetero", {"preset": "fang", "add": ["history"], "text_size": 8}),
}
every_variant = pytest.mark.parametrize(
    "variant",
    [
        pytest.param(name, marks=[pytest.mark.real] * (kind in NEEDS_A_MODEL))
        for name, (kind, _) in VARIANTS.items()
    ],
)

TABLES = rich_tables(3)
STORY_OF = {row["post_id"]: row["story_id"] for row in TABLES["shares"]}
SIDES = {row["target_id"]: row["split"] for row in TABLES["published_splits"]}
BEGAN = {STORY_OF.get(p["post_id"]): p["created_at"] for p in reversed(TABLES["posts"])}
HOURS = 20
FLIPPED = "web:003"
MIDDLE = "web:006"
MOMENT = BEGAN[MIDDLE] + timedelta(hours=HOURS)


def relabelled(stories):
    other = {"true": "false", "false": "true"}
    labels = [
        row | {"label": other[row["label"]]} if row["story_id"] in stories else row
        for row in TABLES["given_labels"]
    ]
    return TABLES | {"given_labels": labels}


def truncated(end_of):
    """Without all that is dated after `end_of(story)`, and with other totals of likes."""
    late = {
        post["post_id"]
        for post in TABLES["posts"]
        if post["created_at"] > end_of(STORY_OF.get(post["post_id"]))
    }
    late |= {s["story_id"] for s in TABLES["stories"] if s["published_at"] > end_of(s["story_id"])}
    kept = {
        name: [row for row in rows if not late & {row.get("post_id"), row.get("story_id")}]
        for name, rows in TABLES.items()
    }
    assert len(kept["shares"]) < len(TABLES["shares"])
    return kept | {
        "posts": [post | {"like_count": 999} for post in kept["posts"]],
        "follows": [row for row in kept["follows"] if (row["created_at"] or START) <= end_of(None)],
    }


WORLDS = {
    "base": TABLES,
    "held-out labels changed": relabelled({s for s, side in SIDES.items() if side != "train"}),
    "one training label changed": relabelled({FLIPPED}),
    "each story cut": truncated(
        lambda story: (BEGAN[story] if story else max(BEGAN.values())) + timedelta(hours=HOURS)
    ),
    "all cut at one moment": truncated(lambda story: MOMENT),
    "shuffled": {name: random.Random(0).sample(rows, len(rows)) for name, rows in TABLES.items()},
}


def takes_hours(variant):
    return "hours" in KINDS.load(VARIANTS[variant][0]).Options.model_fields


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    @cache
    def workspace(world):
        return workspace_of(tmp_path_factory.mktemp("world"), WORLDS[world])

    @cache
    def build(variant, world="base", **changes):
        kind, options = VARIANTS[variant]
        cut = {"hours": HOURS} if takes_hours(variant) else {}
        name = f"set{build.cache_info().currsize}"
        workspace(world).build(kind, name, split="published", **options | cut | changes)
        return workspace(world).graphs(name)

    return build


def of_story(graphs, story, encoded=True):
    """The graphs that a model sees when it judges the story."""
    found = contents(graphs, encoded).values()
    chosen = [graph for graph in found if graph["graphs"][0]["story_id"] in (story, None)]
    assert chosen
    return chosen


@every_variant
def test_held_out_labels_change_no_feature_and_no_edge(built, variant):
    base, changed = built(variant), built(variant, "held-out labels changed")
    assert base.targets["split"] == changed.targets["split"]
    assert contents(base) == contents(changed)


@every_variant
def test_a_training_label_does_not_change_its_own_graph(built, variant):
    base, changed = built(variant), built(variant, "one training label changed")
    assert of_story(base, FLIPPED) == of_story(changed, FLIPPED)
    reads_labels = any(f.group == "credibility" for fs in base.spec.parts.values() for f in fs)
    assert (contents(base) != contents(changed)) == reads_labels


@every_variant
def test_deleting_all_after_the_cut_off_changes_nothing(built, variant):
    base = built(variant)
    if base.spec.target and not takes_hours(variant):
        return  # it has no cut-off of its own; its snapshots are tested below
    if base.spec.target:
        assert contents(base) == contents(built(variant, "each story cut"))
        return
    # Later stories go too, so scalers differ: the story is encoded by the first build's.
    cut = built(variant, "all cut at one moment")
    label_free = {key: state for key, state in base.fitted.items() if key[1] != "credibility"}
    cut = cut.with_targets(cut.targets, cut.fitted | label_free)
    assert of_story(base, MIDDLE) == of_story(cut, MIDDLE)


@every_variant
def test_row_order_threads_and_shards_change_nothing(built, variant, monkeypatch):
    base = built(variant)
    connect = duckdb.connect

    def threaded(count, *arguments, **keywords):
        return connect(*arguments, **keywords).execute(f"SET threads = {count}")

    monkeypatch.setattr(duckdb, "connect", partial(threaded, 5))
    monkeypatch.setattr(resources, "cores", lambda: 5)
    shuffled = built(variant, "shuffled")
    assert shuffled.targets == base.targets
    assert [s.parts(base.spec) for s in shuffled.shards()] == [
        s.parts(base.spec) for s in base.shards()
    ]
    assert contents(shuffled) == contents(base)
    if not base.spec.target:
        monkeypatch.setattr(duckdb, "connect", partial(threaded, 1))
        monkeypatch.setattr(sharding, "SHARD_POSTS", 50)
        assert contents(built(variant, "shuffled", refit=True), False) == contents(base, False)


@every_variant
def test_a_snapshot_has_nothing_from_a_later_moment(built, variant):
    rows = next(built(variant).shards()).nodes.values()
    if all(nodes["time"].null_count == len(nodes) for nodes in rows):
        return  # a graph of a text has no times
    later = MOMENT + timedelta(days=30)
    full = contents(built(variant, snapshots=(MOMENT, later)), False)
    past = contents(built(variant, "all cut at one moment", snapshots=(MOMENT,)), False)
    assert past and past == {name: g for name, g in full.items() if name.endswith(" 0")}
    for name, graph in past.items():
        grown = full[name[:-1] + "1"]
        for part in (part for part in graph if part != "graphs"):
            assert all(row["time"] <= MOMENT for row in graph[part])
            if part.startswith("nodes."):
                ids = [row["id"] for row in graph[part]]
                assert ids == [row["id"] for row in grown[part]][: len(ids)]


def test_one_graph_of_all_stories_refuses_values_derived_from_labels(built):
    with pytest.raises(RecipeError, match="cannot have `credibility`"):
        built("friendship", add=("credibility",))
