import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from rumorgraph.labelers.claims import groups
from rumorgraph.labelers.claims.groups import near_pairs
from rumorgraph.labelers.selection.balance import Items
from rumorgraph.labelers.words import tfidf
from tests.labels.world import day


def url(name):
    return f"https://news.example/story/{name}"


def selected(world):
    world.label()
    ranks = world.by_url("rank", "selected_stories")
    return [address.rpartition("/")[2] for address in sorted(ranks, key=ranks.get)]


@pytest.fixture
def lopsided(world):
    world.check("Measles vaccine coverage rose in Ohio schools", "True", url("true"), on=100)
    world.check("Measles vaccine contains microchips", "False", url("old"), on=10)
    world.check("Measles vaccine causes blindness in infants", "False", url("match"), on=110)
    world.check("The mayor sold the harbour bridge", "False", url("bridge"), on=100)
    return world


def test_the_rare_class_picks_its_partner_by_time_and_topic(lopsided):
    assert selected(lopsided) == ["true", "match"]
    assert len(lopsided.labels()) == 4


def test_the_ratio_and_the_switch_widen_the_choice(lopsided):
    lopsided.recipe("balance_ratio = 5")
    assert selected(lopsided) == ["true", "match", "bridge"]
    lopsided.recipe("balance = false")
    assert sorted(selected(lopsided)) == ["bridge", "match", "old", "true"]


def test_a_claim_with_many_stories_does_not_undo_the_balance(world):
    world.check("Bees can count", "True", url("t1"), url("t2"))
    world.check("Bees can vote", "False", *(url(f"f{number}") for number in range(9)))
    assert [name[0] for name in selected(world)] in (list("tftf"), list("ftft"))


def test_one_class_is_collected_whole_with_a_warning(world):
    world.check("The mayor sold the harbour bridge", "False", url("a"), url("b"))
    assert sorted(selected(world)) == ["a", "b"]
    assert "cannot be balanced" in world.label()["notes"][0]


def test_a_true_claim_without_a_story_does_not_shrink_the_one_class(world):
    world.check("Bees can count", "True")
    for number in range(6):
        world.check(f"rumour{number} w{number}", "False", url(number))
    assert len(selected(world)) == 6


def test_time_does_not_tell_the_chosen_classes_apart(world):
    chance = random.Random(0)
    for number in range(400):
        rating, on = ("True", chance.randrange(200, 300)) if number < 30 else ("False", number)
        world.check(
            f"claim{number} w{chance.random()}", rating, url(f"{rating}-{on}-{number}"), on=on
        )
    chosen = [name.split("-") for name in selected(world)]
    assert Counter(rating for rating, _, _ in chosen) == {"True": 30, "False": 30}
    for first, second in zip(chosen[::2], chosen[1::2], strict=True):
        assert first[0] != second[0]
        assert abs(int(first[1]) - int(second[1])) <= 30


def test_controls_are_matched_to_leftover_false_claims_and_presumed_true(world):
    world.check("The mayor sold the harbour bridge to a casino", "False", url("rumour"), on=50)
    for name, title, on in [
        ("repeats", "Mayor sold harbour bridge to casino", 50),
        ("debunks", "Fact check: the mayor and that bridge", 50),
        ("late", "Harbour ferry fares will rise", 200),
        ("sport", "Rovers win the cup", 50),
        ("control", "Harbour dredging begins next month", 55),
    ]:
        world.story(url(name), title=title, published_at=day(on), discovery="control")
    assert world.labels("label || ' ' || basis") == {
        url("rumour"): "false rule",
        url("control"): "true presumed",
    }
    assert selected(world) == ["rumour", "control"]


@pytest.mark.parametrize("seed", range(5))
def test_near_pairs_are_those_that_comparing_everything_finds(seed):
    chance = random.Random(seed)
    texts = [" ".join(f"w{int(chance.paretovariate(0.4))}" for _ in range(6)) for _ in range(150)]
    vectors = tfidf([*texts, "", "the"])
    expected = np.argwhere(np.triu((vectors @ vectors.T).toarray() >= 0.6, 1))
    assert len(expected)
    assert sorted(near_pairs(vectors, 0.6).tolist()) == expected.tolist()


def test_duplicates_are_found_where_every_word_is_common(monkeypatch):
    monkeypatch.setattr(groups, "_PART", 5000)
    chance = random.Random(0)
    texts = [" ".join(chance.sample([f"w{n}" for n in range(40)], 6)) for _ in range(3000)]
    pairs = near_pairs(tfidf([*texts, *texts[:50]]), 0.99).tolist()
    assert all([row, 3000 + row] in pairs for row in range(50))


def test_a_crowded_day_leaves_no_anchor_without_a_partner():
    count = 1500
    columns = {"text": "word", "day": 1.0, "language": "", "sure": True}
    items = Items(pa.table({name: [value] * 2 * count for name, value in columns.items()}))
    found = items.match(range(count), range(count, 2 * count), 1, 30)
    assert sorted(partner for (partner,) in found.values()) == list(range(count, 2 * count))
