from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pytest

from rumorgraph.errors import InputError, RecipeError
from rumorgraph.graphs.splits import SplitOptions, assign, folds
from rumorgraph.graphs.splits.duplicates import near_duplicates
from tests.validation.targets import sides, story, table

DEFAULT = SplitOptions()
ORDER = {"train": 0, "val": 1, "test": 2}


def tally(split):
    return Counter((row["split"], row["label"]) for row in split.targets.to_pylist())


def sides_by(split, column):
    found = defaultdict(set)
    for row in split.targets.to_pylist():
        for value in row[column] if column == "keys" else [row[column]]:
            found[value] |= {row["split"]} - {None}
    return found


def test_the_default_tests_on_the_latest():
    split = assign(table(map(story, range(100))), DEFAULT)
    assert (split.method, split.notes) == ("temporal", [])
    assert split.targets["split"].to_pylist() == ["train"] * 60 + ["val"] * 20 + ["test"] * 20


def test_unlabelled_and_undated_stories_are_in_no_split():
    stories = [*map(story, range(100)), story(100) | {"label": None}, story(101, time=None)]
    split = assign(table(stories), DEFAULT)
    assert len(sides(split)) == 100
    assert split.left_out == {"no time, which a temporal split needs": 1}


@pytest.mark.parametrize(
    ("stories", "reason"),
    [
        ([story(n, time=None) for n in range(100)], "100 of 100 labelled stories have no time"),
        ([story(n, "true" if n < 50 else "false") for n in range(100)], "none of one class"),
        ([story(n, day=0) for n in range(100)], "none of one class"),
    ],
)
def test_data_that_cannot_give_the_default_gets_a_stratified_split_and_a_note(stories, reason):
    split = assign(table(stories), DEFAULT)
    assert split.method == "grouped"
    assert reason in split.notes[0]
    assert sorted(tally(split).values()) == [10, 10, 10, 10, 30, 30]


@pytest.mark.parametrize("method", ["temporal", "grouped", "random"])
@pytest.mark.parametrize("size", range(5))
def test_tiny_sets_are_split(method, size):
    assert len(sides(assign(table(map(story, range(size))), SplitOptions(split=method)))) == size


@pytest.mark.parametrize("method", ["temporal", "grouped"])
def test_two_events_give_a_training_set_and_a_test_set(method):
    stories = [story(n, keys=[f"event:{n // 60}"]) for n in range(100)]
    placed = sides(assign(table(stories), SplitOptions(split=method)))
    assert Counter(placed.values()) == {"train": 60, "test": 40}


def test_copies_of_a_text_stay_together():
    text = "Officials confirm that the old harbour bridge will close for good next spring"
    stories = [story(n) for n in range(100)]
    stories[0]["text"] = text
    stories[99]["text"] = f"RT @someone: BREAKING {text.upper()}! https://example.org/a"
    placed = sides(assign(table(stories), DEFAULT))
    assert placed["story:00000"] == placed["story:00099"] == "test"


def test_near_duplicates_need_enough_words_in_common():
    texts = [
        "wow", "wow", None, "",
        "港口大桥明年春天将永久关闭", "转发 港口大桥明年春天将永久关闭",
        "the mayor bans all cars from the centre", "the mayor opens a school in the centre",
    ]  # fmt: skip
    assert near_duplicates(pa.array(texts)).T.tolist() == [[4, 5]]


def test_one_event_that_holds_everything_is_split_with_a_note():
    split = assign(table(story(n, keys=["event:a"]) for n in range(100)), DEFAULT)
    assert Counter(sides(split).values())["test"] == 20
    assert "one event" in split.notes[0]


def test_a_new_story_that_bridges_two_sides_is_left_out_and_counted():
    old = [story(n, keys=[f"claim:{n}"]) for n in range(100)]
    stored = sides(assign(table(old), DEFAULT))
    new = [
        story(100, keys=["claim:0", "claim:99"]),
        story(101, keys=["claim:0"]),
        story(102, keys=["claim:1", "claim:chain"]),
        story(103, keys=["claim:chain", "claim:98"]),
    ]
    split = assign(table(old + new), DEFAULT, stored)
    assert split.targets["split"].to_pylist()[100:] == [None, "train", None, None]
    assert split.left_out == {"new, and related to stories on two sides": 3}


def test_the_test_window_rolls_forward():
    stored = sides(assign(table(map(story, range(100))), DEFAULT))
    later = assign(table(map(story, range(200))), DEFAULT, stored)
    assert later.targets["split"].to_pylist() == ["train"] * 120 + ["val"] * 40 + ["test"] * 40


@pytest.mark.parametrize("method", ["temporal", "grouped"])
@pytest.mark.parametrize("seed", range(8))
def test_as_data_grows_sides_only_move_towards_training_and_claims_stay_whole(method, seed):
    rng = np.random.default_rng(seed)
    stories, stored = [], {}
    for _ in range(6):
        for _ in range(40):
            claims = [f"claim:{c}" for c in rng.integers(400, size=rng.choice([0, 1, 1, 2]))]
            stories.append(story(len(stories), day=rng.uniform(0, len(stories)), keys=claims))
        stories[rng.integers(len(stories))]["keys"].append(f"claim:{rng.integers(400)}")
        split = assign(table(stories), SplitOptions(split=method), stored)
        placed = sides(split)
        assert all(ORDER[placed[name]] <= ORDER[side] for name, side in stored.items())
        assert all(len(found) <= 1 for found in sides_by(split, "keys").values())
        assert len(placed) + sum(split.left_out.values()) == len(stories)
        stored |= placed


def test_each_event_is_left_out_once():
    stories = [story(n, event=f"e{n // 20}", keys=[f"event:e{n // 20}"]) for n in range(100)]
    tested = [
        [name for name, found in sides_by(split, "event").items() if found == {"test"}]
        for split in folds(table(stories), SplitOptions(split="event"))
    ]
    assert sorted(tested) == [[f"e{n}"] for n in range(5)]


def test_a_publisher_is_on_one_side():
    stories = [story(n, publisher=f"p{n % 15}") for n in range(150)]
    found = sides_by(assign(table(stories), SplitOptions(split="publisher")), "publisher")
    assert Counter(map(tuple, found.values())) == {("train",): 9, ("val",): 3, ("test",): 3}


def test_a_claim_that_two_publishers_carry_is_not_on_two_sides():
    stories = [story(n, publisher=f"p{n % 15}", keys=[f"claim:{n % 130}"]) for n in range(150)]
    split = assign(table(stories), SplitOptions(split="publisher"))
    for column in ("publisher", "keys"):
        assert all(len(found) == 1 for found in sides_by(split, column).values())
    assert 130 <= len(sides(split)) == 150 - sum(split.left_out.values()) < 150


def test_the_user_split_tests_on_unseen_authors():
    stories = [story(n, user_id=f"u{n % 90}") for n in range(100)]
    split = assign(table(stories), SplitOptions(split="user"))
    assert split.targets["split"].to_pylist()[80:] == ["test"] * 10 + [None] * 10


@pytest.mark.parametrize("method", ["grouped", "random"])
def test_k_folds_test_every_story_once(method):
    made = folds(table(map(story, range(100))), SplitOptions(split=method, folds=5))
    tested = [name for split in made for name, side in sides(split).items() if side == "test"]
    assert len(tested) == len(set(tested)) == 100
    assert all(tally(split)["test", "false"] == 10 for split in made)


def test_temporal_folds_never_learn_from_what_is_later():
    for split in folds(table(map(story, range(400))), SplitOptions(folds=4)):
        ranks = [ORDER[side] for side in sides(split).values()]
        assert ranks == sorted(ranks)
        assert ranks.count(2) == 50


def test_a_published_test_set_is_kept_and_validation_comes_out_of_training():
    stories = [story(n, published={"default": "test" if n < 50 else "train"}) for n in range(100)]
    split = assign(table([*stories, story(100)]), SplitOptions(split="published"))
    assert split.targets["split"].to_pylist()[:50] == ["test"] * 50
    assert Counter(sides(split).values()) == {"test": 50, "train": 40, "val": 10}
    assert split.left_out == {"not in the published split": 1}


def test_matching_keeps_only_the_period_that_has_both_classes():
    stories = [story(n, "true", day=n) for n in range(200)]
    stories += [story(200 + n, "false", day=100 + n) for n in range(200)]
    split = assign(table(stories), SplitOptions(match="time"))
    kept = [int(name[-5:]) for name in sides(split)]
    assert 180 <= len(kept) <= 220
    assert min(kept) >= 85 and max(kept) <= 315
    assert split.left_out == {"no match on time in another class": 400 - len(kept)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "event"}, "known event"),
        ({"split": "publisher"}, "known publisher"),
        ({"split": "published"}, "no published split"),
        ({"match": "publisher"}, "cannot be matched on publisher"),
        ({"fold": 1}, "no fold 1"),
        ({"split": "random", "folds": 50}, "50 folds need"),
    ],
)
def test_what_the_data_cannot_give_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        assign(table(map(story, range(20))), SplitOptions(**options))


def test_shares_must_leave_something_to_train_on():
    with pytest.raises(RecipeError, match="nothing to train on"):
        SplitOptions.parse({"val_share": 0.5, "test_share": 0.5}, "build")
