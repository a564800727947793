import threading
import time

import pytest

from rumorgraph import resources
from rumorgraph.builders.pipeline import sharding
from rumorgraph.sandbox import World


@pytest.fixture(autouse=True)
def local_again():
    yield
    resources.configure()


@pytest.mark.real
def test_two_workers_give_the_tables_of_one_process_even_if_one_is_killed(
    cli, workspace, monkeypatch
):
    from benchmarks.cluster import cluster

    monkeypatch.setattr(sharding, "SHARD_POSTS", 1000)
    World(seed=4, stories=300, posts=20_000).fill(workspace.store)
    build = ("-C", workspace.path, "build", "propagation", "--set", "add=['style']", "--name")
    cli(*build, "here")

    def tables(name):
        graphs = workspace.graphs(name)
        return [shard.parts(graphs.spec) for shard in graphs.shards()], graphs.targets

    with cluster(2) as (address, workers):
        cli(*build, "there", "--scheduler", address)
        assert tables("there") == tables("here")

        def kill_midway():
            while len(done := list(workspace.path.glob("graphs/killed/parts/shard-*"))) < 3:
                time.sleep(0.005)
            workers[0].kill()
            built_by_then.append(len(done))

        built_by_then = []
        threading.Thread(target=kill_midway, daemon=True).start()
        cli(*build, "killed", "--scheduler", address)
        assert built_by_then[0] < len(tables("here")[0])
        assert tables("killed") == tables("here")

        export = ("-C", workspace.path, "export", "here", "--format", "pyg-sharded", "--out")
        cli(*export, workspace.path / "remote", "--scheduler", address)
    cli(*export, workspace.path / "local")
    manifests = [
        (workspace.path / out / "manifest.json").read_text() for out in ("remote", "local")
    ]
    assert manifests[0] == manifests[1]


@pytest.mark.parametrize("size", ["lots", "200MB", "4"])
def test_a_memory_setting_that_cannot_work_is_refused(cli, workspace, size):
    assert "1GB or more" in cli.fails("-C", workspace.path, "label", "--memory", size)


def test_the_memory_setting_reaches_the_database(cli, workspace):
    cli("-C", workspace.path, "label", "--memory", "2 gb")
    assert workspace.sql("SELECT current_setting('memory_limit') AS m") == [{"m": "1.0 GiB"}]
