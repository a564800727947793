import time
from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rumorgraph.collectors.base import Job, Task
from rumorgraph.collectors.scheduling.display import Display
from rumorgraph.collectors.scheduling.queue import FairQueue
from rumorgraph.collectors.scheduling.service import Tally
from rumorgraph.collectors.social.bluesky.collector import Bluesky
from rumorgraph.collectors.social.planning.allowance import level
from rumorgraph.collectors.social.planning.follows import _cheaper_listed
from rumorgraph.collectors.social.planning.terms import key_terms
from rumorgraph.store.tasks import spend, tables
from rumorgraph.store.tasks.log import Entry, TaskLog
from rumorgraph.store.tasks.spend import Ledger


@pytest.fixture
def journal(workspace):
    with workspace.store.journal() as connection:
        tables.create(connection)
        yield connection


def drain(queue, now=0.0):
    taken = []
    while entry := queue.take(now, lambda _: 0):
        taken.append(entry.job.task)
        queue.release(queue.lane(entry.job), now)
    return taken


def test_classes_and_stories_take_turns(journal):
    log = TaskLog(journal, "service")
    viral = [Task("list", f"v{n}", story="viral", label="false") for n in range(50)]
    small = [Task("list", story, story=story, label="false") for story in "ab"]
    other = [Task("list", story, story=story, label="true") for story in "cd"]
    log.add([*viral, *small, *other], lambda _: False)
    assert log.add(viral, lambda _: False) == []
    queue = FairQueue(lambda job: job.kind, 1)
    for entry in log.entries():
        queue.put(entry)
    assert [task.story for task in drain(queue)][:6] == ["viral", "c", "a", "d", "b", "viral"]


def test_a_waiting_lane_holds_up_no_other_and_progress_names_it():
    queue, now = FairQueue(lambda job: job.kind, 2), time.time()
    for number, kind in enumerate("aaabb"):
        queue.put(Entry(Job(kind, (Task(kind, str(number)),), number), 0, []))
    queue.pause(queue.lanes["a"], now + 900, "the rate limit of a.example")
    assert [task.kind for task in drain(queue, now)] == ["b", "b"]

    ledger = SimpleNamespace(spent=1_500_000, left=8_500_000)
    service = SimpleNamespace(name="x", queue=queue, tally=Tally(), ledger=ledger, flying=0)
    display = Display("posts", [service])
    service.tally.requests, service.tally.outcomes["ok"] = 2, 2
    line = display.text()
    until = time.strftime("%H:%M:%S", time.localtime(now + 900))
    for part in ("2 done", "3 left", "requests/s", "$1.50 of $10.00", "to go"):
        assert part in line
    assert line.endswith(f"waiting for the rate limit of a.example until {until}")
    assert [task.kind for task in drain(queue, now + 901)] == ["a", "a", "a"]


def test_a_reservation_counts_until_it_is_settled_and_months_start_anew(journal, monkeypatch):
    assert Ledger(journal, "x").left == 0
    ledger = Ledger(journal, "x", total=10, monthly=4)
    ledger.settle(ledger.reserve("false", 1, 3_000_000), 1_000_000)
    ledger.reserve("true", 2, 2_500_000)  # and then the process is killed
    assert Ledger(journal, "x", 10, 4).left == 500_000
    monkeypatch.setattr(spend, "_month", lambda: "2999-01")
    assert Ledger(journal, "x", 10, 4).left == 4_000_000
    assert Ledger(journal, "x", 5, 4).left == 1_500_000


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99)), min_size=1), st.integers(0, 500))
def test_a_budget_is_poured_out_whole_and_no_further(stories, total):
    have, need = zip(*stories, strict=True)
    reached = level(have, need, total)
    poured = sum(min(max(reached - h, 0), n) for h, n in stories)
    assert poured == pytest.approx(min(total, sum(need)), abs=1e-6)


def test_follows_are_listed_only_where_that_takes_fewer_requests():
    platform = SimpleNamespace(
        relations=Bluesky.relations, page_sizes={}, options=Bluesky.Options()
    )
    crowd = dict.fromkeys(map(str, range(300)), 299)
    modest = dict.fromkeys(crowd, 80) | {"0": 4000, "1": None}
    assert _cheaper_listed(platform, crowd, modest) == set(crowd) - {"0", "1"}
    assert _cheaper_listed(platform, crowd, dict.fromkeys(crowd, 800)) == set()
    assert _cheaper_listed(platform, dict.fromkeys("abc", 2), dict.fromkeys("abc", 80)) == set()


def test_key_terms_are_the_rare_words_and_names():
    claim = "Video shows that the government of Norway banned 5000 electric ferries"
    frequency = Counter(government=400, banned=90, electric=9, norway=5, ferries=1)
    assert key_terms(claim, frequency, 1000) == ["norway", "5000", "electric", "ferries"]
