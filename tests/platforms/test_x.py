from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from rumorgraph.collectors.base import Job, Task
from rumorgraph.collectors.social.x import queries
from rumorgraph.errors import ServiceError
from rumorgraph.sandbox import Faults, World
from rumorgraph.sandbox.server import Reply
from tests.collect.helpers import everything_in, pointed_at, rows
from tests.platforms.helpers import (
    assert_cascades,
    close_some,
    collector,
    name_as_stories,
    outcomes,
    requests_to,
    run_tasks,
)


def on_x(**plan):
    return World(platforms=("x",), **({"stories": 4, "posts": 60} | plan))


def options(**values):
    return {"platforms": {"x": values}}


def test_searches_are_packed_and_dated_and_follows_are_not_bought(serve):
    box, workspace = serve(on_x(stories=40, posts=200))
    result = workspace.collect()
    assert_cascades(workspace, box.world)
    assert result["spent"] == pytest.approx(box.services["x"].billed)
    searches = requests_to(box, "/search/all")
    assert all("start_time" in entry.query for entry in searches)
    assert len([entry for entry in searches if "url:" in entry.query["query"][0]]) <= 4
    assert not requests_to(box, "/following")


@pytest.mark.parametrize(("asked", "answered"), [("tweets", "post"), ("posts", "post")])
@pytest.mark.real
def test_the_newer_names_give_the_same_cascades(serve, asked, answered):
    box, workspace = serve(on_x(), options(vocabulary=asked))
    box.services["x"].word = answered
    assert workspace.collect()["spent"] == pytest.approx(box.services["x"].billed)
    assert_cascades(workspace, box.world)


@pytest.mark.real
def test_recent_search_says_what_it_cannot_reach(serve):
    world = on_x(days=1, now=datetime.now(UTC))
    box, workspace = serve(world, options(archive=False))
    workspace.collect()
    assert_cascades(workspace, world)
    assert not requests_to(box, "/all")
    details = rows(workspace, "SELECT DISTINCT detail FROM fetches WHERE kind = 'cascade'")
    assert details == {("shares: recent search reaches back seven days",)}


def test_without_a_budget_nothing_is_bought(serve):
    box, workspace = serve(on_x())
    pointed_at(box, workspace.path, options(budget=None))
    workspace.collect()
    assert box.services["x"].billed == 0
    assert set(outcomes(workspace, "cascade").values()) == {"over_budget"}


@pytest.mark.parametrize("vocabulary", ["tweets", "posts"])
@pytest.mark.real
def test_the_budget_holds_through_faults_and_runs(serve, vocabulary):
    box, workspace = serve(on_x(stories=6, posts=500), faults=Faults(0.2, stall=0.01))
    for budget in (0.4, 0.4, 3):
        pointed_at(box, workspace.path, options(budget=budget, vocabulary=vocabulary))
        workspace.collect()
        assert box.services["x"].billed <= workspace.status()["collection"]["x"]["spent"] <= budget


@pytest.mark.real
def test_the_budget_is_shared_by_class_and_no_story_eats_it(serve):
    world = on_x(stories=30, posts=4000, largest=2000, false_share=0.8, leaks=("size",))
    box, workspace = serve(world, options(budget=8))
    workspace.collect()
    assert 7.2 < box.services["x"].billed <= 8
    counted = [entry.at for entry in box.log if entry.request.get("granularity") == "day"]
    assert max(counted) < requests_to(box, "search/all")[0].at
    found = workspace.sql("SELECT story_id, label FROM shares JOIN labels USING (story_id)")
    everything = Counter(world.tables()["shares"]["story_id"].to_pylist())
    true = {row["story_id"] for row in found if row["label"] == "true"}
    assert len(true) == 6
    fair = min(sum(everything[story] for story in true), len(found) / 2)
    assert sum(row["label"] == "true" for row in found) >= 0.85 * fair
    assert max(Counter(row["story_id"] for row in found).values()) < len(found) / 3


def test_a_search_that_overflows_a_shared_page_goes_on_alone(serve):
    world = on_x(stories=6, posts=900, largest=700)
    box, workspace = serve(world)
    workspace.collect("claims")
    workspace.label()
    tasks = []
    for row in world.tables()["stories"].to_pylist():
        args = {"url": row["url"], "canonical": row["url"], "since": str(row["published_at"])}
        tasks.append(Task("shares", row["story_id"], args, limit=15))
    run_tasks(workspace, "x", tasks)
    originals = Counter(url for urls in world.tables()["posts"]["urls"].to_pylist() for url in urls)
    found = dict(rows(workspace, "SELECT urls[1], count(*) FROM posts GROUP BY 1"))
    assert max(originals.values()) > 30
    for url, count in originals.items():
        assert found[url] == count or 15 <= found[url] < 25
    counting = 0.01 * len(requests_to(box, "counts/all"))
    assert box.services["x"].billed - counting < 0.0151 * sum(found.values())  # none bought twice


@pytest.mark.real
def test_a_story_with_too_many_shares_is_bought_from_its_start(serve):
    world = on_x(stories=1, posts=3000)
    lists = dict.fromkeys(("replies", "reposts", "quotes"), False)
    _, workspace = serve(world, options(max_shares_per_story=70, **lists))
    workspace.collect()
    shares = [row["post_id"] for row in world.tables()["posts"].to_pylist() if row["urls"]]
    found = {post for (post,) in rows(workspace, "SELECT post_id FROM posts")}
    assert set(shares[:35]) <= found <= set(shares[:110])
    assert 70 <= len(found) < 80 < 130 < len(shares)


@pytest.mark.real
def test_an_expired_page_token_resumes_below_the_oldest_post(serve):
    world = on_x(stories=1, posts=700)
    box, workspace = serve(world, options(max_shares_per_story=12, replies=False, reposts=False))
    workspace.collect()
    box.services["x"].tokens_expired = True
    pointed_at(box, workspace.path, options(replies=False, reposts=False))
    workspace.collect()
    assert 400 in {entry.status for entry in box.log}
    found = workspace.sql("FROM posts WHERE kind = 'post'")
    assert len(found) == world.tables()["posts"]["kind"].to_pylist().count("post") > 25


def test_below_a_reply_only_its_own_branch_is_bought(serve):
    world = on_x(stories=1, posts=300, signal=3, false_share=1)
    posts = world.tables()["posts"].to_pylist()

    def below(post):
        replies = [p for p in posts if p["parent_id"] == post["post_id"] and p["kind"] == "reply"]
        return [each for reply in replies for each in (reply, *below(reply))]

    top = max((post for post in posts if post["kind"] == "reply"), key=lambda p: len(below(p)))
    _, workspace = serve(world)
    run_tasks(workspace, "x", [Task("replies", top["post_id"], {"root_id": top["root_id"]})])
    assert rows(workspace, "SELECT post_id FROM posts") == {(p["post_id"],) for p in below(top)}
    assert len(below(top)) > top["reply_count"]


def test_hydration_takes_a_hundred_ids_at_a_time_and_reads_errors_inside_a_200(serve):
    world = on_x(stories=10, posts=250)
    ids = world.tables()["posts"]["post_id"].to_pylist()
    fates = close_some(world) | {"x:12": "deleted", "x:1.23E+18": "not_found"}
    box, workspace = serve(world)
    name_as_stories(workspace, {*ids, *fates})
    workspace.collect("posts")
    ended = outcomes(workspace, "post")
    assert len(ended) == 252
    assert {post: ended[post] for post in fates} == fates
    assert len(requests_to(box, "/2/tweets")) == 3


def test_a_small_budget_buys_part_of_a_batch_of_ids(serve):
    world = on_x()
    box, workspace = serve(world, options(budget=0.3))
    run_tasks(
        workspace,
        "x",
        [Task("post", key) for key in world.tables()["posts"]["post_id"].to_pylist()],
    )
    ended = Counter(outcomes(workspace, "post").values())
    assert ended.keys() == {"ok", "over_budget"}
    assert 0.15 < box.services["x"].billed <= 0.3


def test_posts_without_their_fields_stop_the_buying(serve):
    box, workspace = serve(on_x(), {"collect": {"concurrency": 1}})
    box.on_request = lambda asked: asked.query.update({"tweet.fields": [""], "expansions": [""]})
    with pytest.raises(ServiceError, match="without the fields"):
        run_tasks(
            workspace,
            "x",
            [Task("timeline", user) for user in box.world.tables()["posts"]["user_id"].to_pylist()],
        )
    assert len(box.log) == 1
    assert workspace.status()["collection"]["x"]["spent"] == box.services["x"].billed > 0


@pytest.mark.real
def test_a_refresh_buys_little_more_than_what_is_new(serve):
    world = on_x(stories=1, posts=600)
    world.clock = int(sorted(world.posts.time)[-25])
    world.stories.checked[0] = world.stories.published[0]
    box, workspace = serve(world)
    workspace.collect()
    before = box.services["x"].billed
    world.advance(days=30)
    workspace.refresh()
    assert_cascades(workspace, world)
    assert box.services["x"].billed - before < before / 2


def test_batch_compliance_removes_what_is_gone_and_buys_nothing(serve):
    box, workspace = serve(on_x())
    workspace.collect()
    billed = box.services["x"].billed
    posts, users = (
        {row[0] for row in rows(workspace, f"SELECT {name}_id FROM {name}s")}
        for name in ("post", "user")
    )
    fates = close_some(box.world)
    box.faults = Faults(0.3, stall=0.01)
    tasks = [Task("check", post) for post in posts] + [Task("check_users", user) for user in users]
    run_tasks(workspace, "x", tasks)
    assert outcomes(workspace, "check").items() >= fates.items()
    assert {"protected", "suspended"} <= set(outcomes(workspace, "check_users").values())
    assert len(workspace.sql("FROM users")) == len(users) - 2
    left = box.world.tables()["posts"]["post_id"].to_pylist()
    assert rows(workspace, "SELECT post_id FROM posts") == set(zip(left))
    assert box.services["x"].billed == billed
    assert {entry.token for entry in box.log if entry.host == "storage.example"} == {None}


def test_an_edited_post_gives_way_to_its_latest_version(serve):
    box, workspace = serve(on_x())
    workspace.collect()
    ((old, story), *_) = sorted(
        rows(workspace, "SELECT post_id, story_id FROM posts JOIN shares USING (post_id)"
             " WHERE kind = 'post'")
    )  # fmt: skip
    history = [old.removeprefix("x:"), "1900000000000000001", "1900000000000000002"]

    def edited(request):
        if (request.host, request.method) == ("storage.example", "GET"):
            return Reply({"id": history[0], "action": "rehydrate", "reason": "tweet_edited"})
        if request.get("ids") == history[0]:
            post = {"id": history[0], "text": "Old words", "edit_history_tweet_ids": history}
            return Reply({"data": [post]})
        if request.get("ids") == history[-1]:
            body = box.services["x"](
                replace(request, query=request.query | {"ids": history[:1]})
            ).body
            body["data"][0] |= {
                "id": history[-1],
                "conversation_id": history[-1],
                "text": "New words",
            }
            return Reply(body)
        return None

    box.on_request = edited
    run_tasks(workspace, "x", [Task("check", old)])
    assert outcomes(workspace, "check") == {old: "edited"}
    found = rows(workspace, "SELECT post_id, story_id, text FROM posts JOIN shares USING (post_id)")
    assert (f"x:{history[-1]}", story, "New words") in found
    assert old not in {post for post, _, _ in found}
    assert b"Old words" not in everything_in(workspace)


@pytest.mark.parametrize(
    ("status", "body", "remedy"),
    [
        (
            402,
            {"title": "CreditsDepleted", "type": "https://api.x.com/2/problems/credits"},
            "Buy more",
        ),
        (402, "<html>Payment Required</html>", "Buy more"),
        (403, {"title": "SpendCapReached", "reset_date": "2027-02-01"}, "wait until 2027-02-01"),
        (403, {"type": "https://api.twitter.com/2/problems/client-forbidden"}, "archive = false"),
        (429, {"type": "https://api.twitter.com/2/problems/usage-capped"}, "its own cap"),
        (400, {"errors": [{"message": "[tweet.fields] is not one of"}]}, 'vocabulary = "posts"'),
    ],
)
def test_a_refusal_names_its_remedy(site, tmp_path, monkeypatch, status, body, remedy):
    monkeypatch.setenv("X_BEARER_TOKEN", "a-token-for-this-test")
    x = collector("x", tmp_path, api=site(lambda _: Reply(body, status)).origin)
    job = Job("post", (Task("post", "x:20"),))
    with pytest.raises(ServiceError, match=remedy):
        x.parse(job, x.fetch(job))


def test_spent_credit_stops_x_at_once_and_keeps_the_progress(serve):
    box, workspace = serve(on_x(), {"collect": {"concurrency": 1}})
    box.services["x"].credit = 0.3
    with pytest.raises(ServiceError, match="credit is spent"):
        workspace.collect()
    assert [entry for entry in box.log if entry.status == 402] == box.log[-1:]
    assert workspace.sql("FROM posts")
    box.services["x"].credit = None
    workspace.collect("posts")
    assert_cascades(workspace, box.world)
    assert workspace.status()["collection"]["x"]["spent"] == pytest.approx(box.services["x"].billed)


@pytest.mark.parametrize(
    ("url", "canonical", "clauses"),
    [
        ("http://www.a.example/b/?utm_source=c", "https://a.example/b", 'url:"a.example/b"'),
        (
            "https://a.example/amp/b",
            "https://a.example/b",
            'url:"a.example/amp/b" OR url:"a.example/b"',
        ),
        (*['https://a.example/") OR (a \\'] * 2, 'url:"a.example/%22%29%20OR%20%28a%20%5C"'),
        (*["https://a.example/" + "word-" * 900] * 2, 'url:"a.example/' + "word-" * 38 + '"'),
    ],
)
def test_a_link_stays_one_operand_of_a_query(url, canonical, clauses):
    task = Task("shares", "story", {"url": url, "canonical": canonical})
    assert queries.query([task]) == f"({clauses}) -is:retweet"
