from datetime import timedelta

import pytest

from benchmarks.labelling import MODEL_CACHE
from benchmarks.stance.scores import score
from benchmarks.stance.sets import rumoureval
from rumorgraph.errors import MissingExtraError
from rumorgraph.labelers.stance import labeler
from rumorgraph.labelers.stance.model import Model
from rumorgraph.text.cache import forget
from tests.builders.worlds import START, workspace_of

TITLE = "Mayor says the bridge is not fake"
POSTS = {
    "echo": (None, f"{TITLE} https://news.example/a"),
    "debunk": (None, f"Not true, this is a fake story and a lie. {TITLE}"),
    "asks": ("echo", "@ann Is this true? What is the source?"),
    "denies": ("echo", "No, that is false. It never happened, stop lying."),
    "chats": ("asks", "lol I had pancakes this morning"),
    "marked": ("echo", "Is this true?"),
    "chinese": ("echo", "这是真的吗"),
    "german": ("echo", "Das stimmt doch nicht"),
}


@pytest.fixture
def thread(tmp_path):
    posts = [
        {
            "post_id": name,
            "user_id": name,
            "kind": "reply" if parent else "post",
            "parent_id": parent,
            "text": text,
            "language": "de" if name == "german" else None,
            "created_at": START + timedelta(minutes=minute),
        }
        for minute, (name, (parent, text)) in enumerate(POSTS.items())
    ]
    tables = {
        "stories": [{"story_id": "s", "title": TITLE}],
        "posts": posts,
        "shares": [{"story_id": "s", "post_id": name} for name in POSTS],
        "given_stances": [
            {"story_id": "s", "post_id": "marked", "stance": "support", "basis": "source"}
        ],
    }
    return workspace_of(tmp_path, tables)


def stances(workspace):
    return {row["post_id"]: (row["stance"], row["basis"]) for row in workspace.sql("FROM stances")}


def expected(basis):
    return {
        "echo": ("support", "headline"),
        "debunk": ("deny", basis),
        "asks": ("query", basis),
        "denies": ("deny", basis),
        "chats": ("comment", basis),
        "marked": ("support", "source"),
        "chinese": (None, "not English"),
        "german": (None, "not English"),
    }


def test_build_labels_without_a_model_and_says_so(thread, cli):
    assert "4  stances read by cues alone" in cli("-C", thread.path, "build", "stance").output
    assert stances(thread) == expected("cues")


def test_nothing_is_labelled_twice_until_the_posts_change(thread, monkeypatch):
    thread.build("stance")
    monkeypatch.setattr(labeler, "MIN_CONFIDENCE", 0.999)
    assert not thread.build("stance")["changed"]
    with thread.store.transaction("test") as change:
        change.observe("posts", [{"post_id": "chats", "text": "hm"}])
    thread.build("stance")
    assert stances(thread)["chats"] == (None, "unsure")


def test_a_model_that_the_recipe_names_is_not_replaced(thread):
    thread.recipe_path.write_text('[labels]\nstance = "embedding"\n')
    with pytest.raises(MissingExtraError):
        thread.build("stance")


@pytest.mark.real
def test_the_embedding_model_is_the_default_and_can_forget_a_post(thread):
    thread.build("stance")
    assert stances(thread) == expected("embedding")
    assert forget(thread.cache, [POSTS["asks"][1]]) == 1


@pytest.mark.real
def test_macro_f1_on_the_test_threads_of_rumoureval_2019():
    rows = rumoureval()
    for basis, floor in {"embedding": 0.565, "cues": 0.555}.items():
        found = score(rows, Model.shipped(basis), MODEL_CACHE)
        assert found["posts"] == 1827 and found["macro_f1"] >= floor
