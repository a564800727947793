"""PHEME, Twitter15 and Twitter16, and what every import promises."""

import random

import pytest

from rumorgraph import Workspace
from rumorgraph.errors import InputError
from tests.imports.samples import at, lines, pairs, pheme, snowflake, tweet, twitter15, write, x

SOURCE = (1, 0, 0)


def repost(user, minutes=0):
    return f"{x(minutes)}/repost/x:{user}"


def test_pheme_keeps_every_post_and_counts_each_quirk(workspace, tmp_path):
    found = workspace.import_("pheme", pheme(tmp_path / "in"))
    assert found["labels"] == {"rumour": {"non-rumour": 1, "rumour": 1}, "veracity": {"false": 1}}
    assert found["counted"] == {
        "copies of the source among its replies dropped": 1,
        "ids in a structure without a file dropped": 1,
        "posts absent from the structure, kept": 1,
    }
    assert pairs(workspace, "SELECT post_id, parent_id FROM shares") == {
        x(0): None, x(1): x(0), x(3): x(1), x(4): None, x(50): None,
    }  # fmt: skip
    assert pairs(workspace, "SELECT post_id, parent_id FROM posts")[x(4)] == x(1)
    assert pairs(workspace, "SELECT story_id, text FROM stories")[x(0)] == "Minute 0 & more"
    assert set(pairs(workspace, "SELECT story_id, event FROM events").values()) == {"siege"}


def test_the_scheme_layout_brings_retweets_follows_and_stance(workspace, tmp_path):
    thread = f"threads/en/siege/{snowflake(0)}"
    mark = {"threadid": str(snowflake(0))}
    write(tmp_path / "in", {
        f"{thread}/source-tweets/0.json": tweet(0, 1),
        f"{thread}/reactions/1.json": tweet(1, 2, reply_to=0),
        f"{thread}/annotation.json": {"is_rumour": "rumour", "misinformation": 0, "true": "1"},
        f"{thread}/retweets.json": lines(tweet(2, 3, retweeted_status=tweet(0, 1))),
        f"{thread}/who-follows-whom.dat": "3\t1\r\n3\t1\r\n2\t2\r\n",
        f"{thread}/urls.dat": "hash\thttp://t.co/a\thttp://news.example/a\n",
        "annotations/en-scheme-annotations.json": "# a comment\n" + lines(
            mark | {"tweetid": str(snowflake(0)), "support": "denying"},
            mark | {"tweetid": str(snowflake(1)), "responsetype-vs-source": "agreed"},
        ),
    })  # fmt: skip
    workspace.import_("pheme", tmp_path / "in")
    assert pairs(workspace, "SELECT follower_id, followee_id FROM follows") == {"x:3": "x:1"}
    assert pairs(workspace, "SELECT post_id, kind FROM posts JOIN shares USING (post_id)") == {
        x(0): "post", x(1): "reply", x(2): "repost",
    }  # fmt: skip
    # Agreeing with a denial denies the rumour.
    assert pairs(workspace, "SELECT post_id, stance FROM stances") == {x(0): "deny", x(1): "deny"}
    assert pairs(workspace, "SELECT task, label FROM labels") == {"veracity": "true"}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_twitter15_is_repaired_into_a_tree(workspace, tmp_path, end):
    early, late, reply = (2, 0, 1), (3, 0, 9), (4, 5, 5)
    edges = [
        (SOURCE, early), (None, SOURCE), (SOURCE, early), (early, early), (SOURCE, late),
        (SOURCE, reply), (early, reply), (late, reply), (late, (5, 0, 7)),
    ]  # fmt: skip
    found = workspace.import_("twitter15", twitter15(tmp_path / "in", edges, end=end))
    assert pairs(workspace, "SELECT post_id, parent_id FROM shares") == {
        x(0): None, repost(2): x(0), repost(3): x(0), x(5): repost(2), repost(5): repost(3),
    }  # fmt: skip
    assert found["counted"] == {
        "repeated lines dropped": 1,
        "self-loops dropped": 1,
        "posts with several parents, one kept": 1,
        "edges from a later post dropped for another parent": 1,
        "posts earlier than their parent, kept": 1,
    }
    assert pairs(workspace, "SELECT post_id, created_at FROM posts")[repost(3)] == at(9)
    assert pairs(workspace, "SELECT post_id, delay FROM shares")[repost(3)] == 540


def test_any_edges_become_one_tree_under_the_source(workspace, tmp_path):
    rng = random.Random(0)
    nodes = [SOURCE, *((user, 0, rng.randint(1, 9)) for user in range(2, 200))]
    edges = [(None, SOURCE), *((rng.choice(nodes), node) for node in nodes + nodes[:40])]
    edges += [((300, 0, 1), (301, 0, 1)), ((301, 0, 1), (300, 0, 1))]
    found = workspace.import_("twitter15", twitter15(tmp_path / "in", edges))
    parents = pairs(workspace, "SELECT post_id, parent_id FROM shares")
    assert len(parents) == 201 and found["counted"]["cycles cut"] >= 1
    for post in parents:
        for _ in parents:
            post = parents[post] or post
        assert post == x(0)


def test_events_come_from_a_second_file_and_a_wrong_one_is_refused(workspace, tmp_path):
    folder = twitter15(tmp_path / "in", [(None, SOURCE)])
    write(tmp_path, {"right.txt": f"false\tE1\t{snowflake(0)}\t3\n", "wrong.txt": "false\tE1\t7\n"})
    with pytest.raises(InputError, match="has events for only 0 of the 1 stories"):
        workspace.import_("twitter15", folder, tmp_path / "wrong.txt")
    workspace.import_("twitter15", folder, tmp_path / "right.txt")
    assert pairs(workspace, "SELECT story_id, event FROM events") == {x(0): "E1"}


def test_sets_share_posts_and_report_a_second_label(workspace, tmp_path):
    workspace.import_("pheme", pheme(tmp_path / "a"))
    found = workspace.import_("twitter15", twitter15(tmp_path / "b", [(None, SOURCE)], "true"))
    assert found["label_conflicts"] == 1
    assert workspace.sql("SELECT labels FROM label_conflicts") == [
        {"labels": ["pheme: false", "twitter15: true"]}
    ]
    query = f"SELECT text FROM posts WHERE post_id = '{x(0)}'"
    assert workspace.sql(query) == [{"text": "Minute 0 & more"}]  # not the lower-cased copy


def test_importing_twice_changes_nothing(cli, tmp_path):
    first = cli.json("-C", tmp_path / "ws", "import", "pheme", pheme(tmp_path / "a"))
    before = Workspace(tmp_path / "ws").status()
    again = cli.json("-C", tmp_path / "ws", "import", "pheme", pheme(tmp_path / "moved"))
    assert first["changed"] and not again["changed"]
    assert Workspace(tmp_path / "ws").status() == before


def test_a_failure_names_its_cause_and_leaves_no_workspace(cli, tmp_path):
    good, cut = pheme(tmp_path / "good"), pheme(tmp_path / "cut")
    reply = next(cut.rglob(f"{snowflake(4)}.json"))
    reply.write_bytes(reply.read_bytes()[:30])
    trees = twitter15(tmp_path / "trees", [(None, SOURCE)])
    tree = next((trees / "tree").iterdir())
    tree.write_text(tree.read_text() + "['1', '2']->\n")
    for arguments, message in [
        (("pheme", tmp_path / "absent"), "There is no file or folder"),
        (("phem", good), "Did you mean 'pheme'"),
        (("twitter15", good), "label.txt and tree/"),
        (("pheme", trees), "source-tweets/"),
        (("pheme", cut), reply.name),
        (("twitter15", trees), f"{tree.name}, line 2"),
    ]:
        assert message in cli.fails("-C", tmp_path / "new" / "ws", "import", *arguments)
        assert not (tmp_path / "new").exists()
