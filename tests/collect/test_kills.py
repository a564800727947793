import random
import signal
from collections import Counter

import pytest

from rumorgraph.sandbox import Faults, World
from tests.collect.helpers import asked, assert_recovered, contents, pointed_at, start, stop_after

CONCURRENCY = 4
RECIPE = {"collect": {"concurrency": CONCURRENCY}}


def test_killed_runs_end_as_an_undisturbed_one_and_repeat_only_what_was_in_flight(serve, tmp_path):
    box, clean = serve(World(stories=4, posts=80), RECIPE)
    clean.run()
    needed = Counter(map(asked, box.log))
    box.log.clear()

    workspace = pointed_at(box, tmp_path / "killed", RECIPE)
    kills = [(2, 0.02), (12, 0), (40, 0)]
    for requests, delay in kills:
        assert stop_after(box, workspace, requests, delay, verb="run").returncode == -signal.SIGKILL
    workspace.run()
    assert contents(workspace) == contents(clean)
    repeated = Counter(map(asked, box.log)) - needed
    again = sum(count for key, count in repeated.items() if "Session" not in key[2])
    assert again <= len(kills) * CONCURRENCY


def test_ctrl_c_saves_what_is_in_flight_and_status_works_meanwhile(serve):
    world = World(stories=4, posts=80)
    box, workspace = serve(world, RECIPE)
    process, seen = None, []

    def on_request(request):
        if request.path.endswith("getPostThread") and not seen:
            seen.append(None)
            seen[0] = workspace.status()
            process.send_signal(signal.SIGINT)

    box.on_request = on_request
    process = start(workspace, "collect")
    errors = process.communicate()[1].decode()
    assert seen[0]["collection"]["bluesky"]["pending"] > 0
    assert process.returncode == 1
    assert "again to go on" in errors
    assert "Traceback" not in errors
    assert workspace.sql("FROM fetches WHERE kind = 'cascade' AND outcome = 'unfinished'")

    workspace.collect()
    assert_recovered(workspace, world.tables())
    requests = [asked(entry) for entry in box.log if "Session" not in entry.path]
    assert len(set(requests)) == len(requests)
    assert workspace.collect(estimate=True)["requests"] == 0


def test_a_fifth_of_replies_failing_changes_nothing(serve, tmp_path):
    box, clean = serve(World(stories=3, posts=150, largest=130), search_cap=7, thread_depth=1)
    clean.collect()
    box.faults = Faults(0.2, stall=0.05)
    workspace = pointed_at(box, tmp_path / "faults")
    workspace.collect()
    assert len({entry.fault for entry in box.log}) >= 8
    assert contents(workspace) == contents(clean)
    assert_recovered(workspace, box.world.tables())


@pytest.mark.real
def test_twenty_kills_among_failing_replies_change_nothing(serve, tmp_path):
    world = World(
        stories=8, posts=320, largest=120, platforms=("bluesky", "x", "mastodon", "reddit")
    )
    recipe = {"collect": {"concurrency": 8, "timeout": 5}}
    box, clean = serve(world, recipe, search_cap=5, thread_depth=2)
    clean.collect()
    share = len(box.log) // 30
    box.faults = Faults(0.2, stall=0.2)
    workspace = pointed_at(box, tmp_path / "killed", recipe)
    dice = random.Random(0)
    for _ in range(20):
        process = stop_after(box, workspace, dice.randint(2, share), dice.random() / 50)
        assert process.returncode == -signal.SIGKILL, process.errors
    workspace.collect()
    assert contents(workspace) == contents(clean)
