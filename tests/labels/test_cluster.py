"""The text models on a real Dask cluster."""

import shutil

import pytest

from rumorgraph import Workspace, resources
from rumorgraph.labelers import memo
from rumorgraph.text import cache, embedding, language, pairs
from tests.labels.test_alignment import CLAIM, DENIES, PAGE, REPEATS
from tests.labels.world import day

pytestmark = pytest.mark.real

TABLES = ("computed_links", "computed_labels", "doubts", "computed_stances")
REPLIES = ("Is this true?", "No, that is false.", "lol", "Police say a shark swam down the road")


@pytest.fixture(autouse=True)
def local_again():
    yield
    resources.configure()


def tables(workspace):
    workspace.label()
    workspace.build("stance")
    workspace.build("conceptual")
    graphs = workspace.graphs("conceptual")
    found = {name: workspace.sql(f"FROM {name} ORDER BY ALL") for name in TABLES}
    return found | {"concepts": [shard.parts(graphs.spec) for shard in graphs.shards()]}


def test_two_workers_give_the_tables_of_one_process(world, tmp_path, monkeypatch):
    from benchmarks.cluster import cluster

    world.recipe("min_confidence = 0.7")
    titles = {f"{PAGE}{n}": title for n, title in enumerate((REPEATS, DENIES, "Ten easy soups"))}
    world.check(CLAIM, "False", *titles, role="search")
    for url, title in titles.items():
        world.story(url, title=title)
    story = world.rows["stories"][0]["story_id"]
    posts = [
        {"post_id": f"x:{n}", "user_id": "x:u", "text": text, "created_at": day(0)}
        for n, text in enumerate(REPLIES)
    ]
    world.rows |= {
        "posts": posts,
        "shares": [{"post_id": p["post_id"], "story_id": story} for p in posts],
    }
    monkeypatch.setattr(memo, "BATCH", 2)
    monkeypatch.setattr(cache, "_CHUNK", 1)
    world.label()
    here = tables(world.workspace)
    assert len(here["computed_labels"]) == 1 and len(here["computed_stances"]) == len(REPLIES)

    folder = shutil.copytree(world.workspace.path, tmp_path / "there")
    for made in ("cache", "graphs"):
        shutil.rmtree(folder / made)
    # The workers have no such patch: from here on, only they can run a model.
    for module, loader in ((embedding, "_encoder"), (pairs, "_load"), (language, "_pipeline")):
        monkeypatch.setattr(module, loader, lambda *_: pytest.fail("a model ran here"))
    with cluster(2) as (address, _):
        assert tables(Workspace(folder, scheduler=address)) == here
