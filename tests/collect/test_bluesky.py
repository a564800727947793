from rumorgraph.sandbox import World
from tests.collect.helpers import asked, assert_recovered


def test_a_world_comes_back_exactly_and_nothing_is_asked_twice(serve, cli):
    world = World(stories=8, posts=250)
    box, workspace = serve(world)
    result = cli.json("-C", workspace.path, "collect")
    assert_recovered(workspace, world.tables())
    assert result["added"]["posts"] == 250
    assert len({asked(entry) for entry in box.log}) == len(box.log)
    cascades = workspace.sql("FROM fetches WHERE kind = 'cascade'")
    assert len(cascades) == 8
    assert all(row["complete"] and row["collected"] == row["reported"] for row in cascades)

    commit = workspace.status()["commit"]
    assert workspace.collect()["requests"] == 0
    assert workspace.status()["commit"] == commit
