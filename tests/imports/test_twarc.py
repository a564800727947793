"""Dumps of X's API."""

import gzip
import json

import pytest

from rumorgraph import Workspace
from rumorgraph.collectors.archives import dumps
from rumorgraph.errors import InputError
from rumorgraph.urls import story_id
from tests.imports.samples import at, dump, lines, pairs, pheme, snowflake, tweet, write, x

PAGE = "https://news.example/a-story"
FETCHED = {"__twarc": {"retrieved_at": "2021-01-01T00:00:00+00:00"}}
TABLES = ("posts", "users", "shares", "stories")


def user(number):
    return {"id": str(number), "username": f"user{number}", "public_metrics": {"tweet_count": 7}}


def post(minutes, author, **references):
    return {
        "id": str(snowflake(minutes)),
        "author_id": str(author),
        "text": f"Minute {minutes} &amp; more",
        "created_at": at(minutes).isoformat(),
        "public_metrics": {"retweet_count": 1},
        "referenced_tweets": [{"type": k, "id": str(snowflake(m))} for k, m in references.items()],
    }


LINKS = [{"expanded_url": "https://twitter.com/a/status/1/photo/1"}, {"expanded_url": PAGE}]
ORIGINAL = post(0, 1) | {"entities": {"urls": LINKS}}
LISTED = [
    post(1, 2, retweeted=0),
    post(2, 3, quoted=9, replied_to=0),
    post(3, 2, quoted=2),
    post(4, 3),
]
INCLUDES = {"tweets": [ORIGINAL], "users": [user(1), user(2), user(3)]}
PAGES = lines({"data": LISTED, "includes": INCLUDES} | FETCHED)


def flattened(found):
    references = [
        reference | flattened(ORIGINAL) if reference["id"] == ORIGINAL["id"] else reference
        for reference in found["referenced_tweets"]
    ]
    return found | {"author": user(found["author_id"]), "referenced_tweets": references}


def imported(folder, content, **options):
    workspace = Workspace(folder / "workspace")
    return workspace, workspace.import_(
        "twarc", write(folder, {"dump": content}) / "dump", **options
    )


def test_cascades_become_stories_and_graphs(tmp_path):
    workspace, _ = imported(tmp_path, PAGES)
    assert pairs(workspace, "SELECT post_id, [kind, parent_id, quoted_id] FROM posts") == {
        x(0): ["post", None, None], x(1): ["repost", x(0), None], x(2): ["reply", x(0), x(9)],
        x(3): ["quote", x(2), None], x(4): ["post", None, None],
    }  # fmt: skip
    stories = {x(minutes): story_id(PAGE) for minutes in range(4)} | {x(4): x(4)}
    assert pairs(workspace, "SELECT post_id, story_id FROM shares") == stories
    assert pairs(workspace, "SELECT story_id, text FROM stories")[x(4)] == "Minute 4 & more"
    built = workspace.build("propagation")
    assert (built["graphs"], built["nodes"]) == (2, 5)


def test_every_form_gives_the_same_tables(tmp_path):
    renamed = PAGES.replace("tweets", "posts").replace("retweet_c", "repost_c")
    forms = {
        "flattened": lines(*(flattened(found) | FETCHED for found in LISTED)),
        "newer vocabulary": renamed.replace("tweet_count", "post_count"),
        "gzip": gzip.compress(PAGES.encode()),
        "windows": "\ufeff" + PAGES.replace("\n", "\r\n\r\n"),
    }
    expected = dump(imported(tmp_path / "pages", PAGES)[0], *TABLES)
    assert expected["users"][0]["post_count"] == 7
    for name, content in forms.items():
        assert dump(imported(tmp_path / name, content)[0], *TABLES) == expected, name


def test_v1_tweets_bring_their_originals(tmp_path):
    original = tweet(0, 1, extended_tweet={"full_text": "All of it \ud83d"})
    workspace, found = imported(
        tmp_path, lines(tweet(1, 2, retweeted_status=original), {"limit": {}}, tweet(0, 9)["user"])
    )
    assert pairs(workspace, "SELECT post_id, story_id FROM shares") == {x(0): x(0), x(1): x(0)}
    assert pairs(workspace, "SELECT post_id, text FROM posts")[x(0)] == "All of it \ufffd"
    assert pairs(workspace, "SELECT user_id, follower_count FROM users")["x:9"] == 90
    assert found["counted"] == {"lines without posts or users skipped": 1}


def test_a_post_without_text_or_with_a_negative_count_costs_its_page_nothing(tmp_path):
    odd = post(1, 2) | {"text": None, "public_metrics": {"like_count": -1}}
    workspace, _ = imported(tmp_path, lines({"data": [odd, post(2, 3)]}))
    assert pairs(workspace, "SELECT post_id, like_count FROM posts") == {x(1): None, x(2): None}


def test_hydrated_posts_stay_in_the_story_that_they_are_in(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    workspace.import_("pheme", pheme(tmp_path / "pheme"))
    imported(tmp_path, lines({"data": [ORIGINAL, post(7, 5, replied_to=3)]}))
    assert pairs(workspace, "SELECT post_id, story_id FROM shares")[x(7)] == x(0)
    assert workspace.status()["tables"]["stories"] == 2


def test_error_lines_and_a_cut_end_are_counted(tmp_path):
    content = lines({"errors": [{"title": "operational-disconnect"}]}) + "Bad Gateway\n" + PAGES * 2
    counted = {"error lines skipped": 2, "cut last lines skipped": 1}
    _, found = imported(tmp_path / "plain", content[:-40])
    assert found["counted"] == counted and found["tables"]["posts"] == 5
    _, found = imported(tmp_path / "gzip", gzip.compress(content.encode(), 0)[:-60])
    assert found["counted"] == counted | {"gzip files cut short": 1}


@pytest.mark.parametrize(
    "line",
    [
        PAGES[:50],
        json.dumps({"data": [post(5, 1) | {"created_at": "soon"}]}),
        '{"id": 1.2e18}',
        json.dumps(post(5, 1) | {"referenced_tweets": [{"type": "quoted"}]}),
        json.dumps(post(5, 1) | {"created_at": "0000-01-01T00:00:00Z"}),
    ],
    ids=["cut", "time", "id", "reference", "year"],
)
def test_a_damaged_line_stops_the_import_unless_set_aside(tmp_path, line):
    content = f"{PAGES}{line}\n{PAGES}"
    with pytest.raises(InputError, match="dump, line 2: "):
        imported(tmp_path, content)
    assert not (tmp_path / "workspace").exists()
    _, found = imported(tmp_path, content, set_aside=tmp_path / "bad.csv")
    assert found["tables"]["posts"] == 5 and found["counted"] == {"bad rows set aside": 1}


def test_a_last_line_that_is_whole_but_malformed_is_not_taken_for_a_cut_one(tmp_path):
    with pytest.raises(InputError, match="line 2: "):
        imported(tmp_path, PAGES + PAGES.rstrip("}\n") + "},}")


def test_another_format_is_refused(tmp_path):
    with pytest.raises(InputError, match="Found nothing to import as twarc"):
        imported(tmp_path, "post_id,text\n1,a\n")


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_pieces_give_what_the_whole_gives(tmp_path, monkeypatch, pack):
    content = lines(*({"data": [post(n, n % 7, replied_to=n // 2)]} for n in range(1, 60)))
    whole = dump(imported(tmp_path / "whole", content)[0], *TABLES)
    monkeypatch.setattr(dumps, "PIECE", 1000)
    assert dump(imported(tmp_path / "pieces", pack(content.encode()))[0], *TABLES) == whole
    with pytest.raises(InputError, match="line 60: "):
        imported(tmp_path / "bad", pack(f"{content}{{cut\n{content}".encode()))
