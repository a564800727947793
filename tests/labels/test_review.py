import csv

import pytest
from scipy.stats import binomtest

from rumorgraph.workspace.reviewing import redact_sheets

A, B = "https://news.example/story/a", "https://news.example/story/b"
MOON = "The moon landing was filmed in a Nevada studio"


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture
def run(world, cli):
    return lambda *words, **options: cli("-C", world.workspace.path, *words, **options)


@pytest.fixture
def disputed(world):
    world.check(MOON, "False", A, by="one.example")
    world.check(MOON, "Half true", by="two.example")
    world.label()
    return world


def queue(world):
    world.label()
    world.workspace.review()
    return read(world.workspace.path / "review.csv")


def decide(world, decision, **more):
    rows = [row | {"decision": decision} | more for row in queue(world)]
    return world.workspace.review(write(world.workspace.path / "review.csv", rows))


def test_a_decision_outlasts_relabelling_and_leaves_the_queue(disputed):
    (case,) = queue(disputed)
    assert (case["url"], case["claim"]) == (A, MOON)
    assert "two.example: Half true" in case["ratings"]
    assert decide(disputed, "false")["decisions"] == 1
    disputed.recipe('disagreement = "latest"\noverrides = { False = "none" }')
    assert disputed.labels("label || ' ' || basis") == {A: "false reviewed"}
    assert queue(disputed) == []
    assert list(disputed.by_url("rank", "selected_stories")) == [A]


def test_only_evidence_that_contradicts_a_decision_reopens_it(disputed):
    decide(disputed, "false")
    disputed.check(MOON, "Falso", by="three.example")
    assert queue(disputed) == []
    disputed.check(MOON, "True", by="four.example")
    (case,) = queue(disputed)
    assert (case["label"], case["why"]) == ("false", "a new ruling contradicts the decision")
    decide(disputed, "false")
    assert queue(disputed) == []


def test_a_ruling_that_arrives_while_the_file_is_out_counts_as_new(disputed, tmp_path):
    rows = [row | {"decision": "false"} for row in queue(disputed)]
    disputed.check(MOON, "True", by="three.example")
    disputed.label()
    assert disputed.workspace.review(write(tmp_path / "a.csv", rows))["labelled"]["to_review"] == 1


def test_any_story_can_be_overruled_and_the_decision_withdrawn(world, tmp_path):
    world.check(MOON, "False", A)
    story = world.labels("story_id")[A]
    for decision, expected in [("none", {}), ("true", {A: "true"}), ("withdraw", {A: "false"})]:
        world.workspace.review(
            write(tmp_path / "a.csv", [{"story_id": story, "decision": decision}])
        )
        assert world.labels() == expected


def test_reviewers_who_differ_give_no_label_until_one_settles_it(disputed, tmp_path):
    (case,) = queue(disputed)
    rows = [case | {"decision": d, "reviewer": r} for d, r in [("true", "Ana"), ("false", "Ben")]]
    disputed.workspace.review(write(tmp_path / "both.csv", rows))
    assert disputed.labels() == {}
    assert queue(disputed)[0]["why"] == "its reviewers disagree"
    decide(disputed, "false", reviewer="Cleo")
    assert disputed.labels() == {A: "false"}


@pytest.mark.parametrize(
    ("said", "encoding", "delimiter"),
    [("FALSE", "utf-8-sig", ","), (" False ", "utf-16", "\t"), ("FALSCH", "utf-8", ";")],
)
def test_a_file_as_a_spreadsheet_saves_it(disputed, tmp_path, said, encoding, delimiter):
    rows = [row | {"decision": said, "note": "geprüft"} for row in queue(disputed)]
    disputed.workspace.review(write(tmp_path / "a.csv", rows, encoding, delimiter=delimiter))
    assert disputed.labels() == {A: "false"}


def test_collected_text_is_no_formula(disputed):
    disputed.story(A, title='=HYPERLINK("https://a.example")', text="\t@SUM(1);=2+2\r\n-3")
    (case,) = queue(disputed)
    assert case["title"] == '\'=HYPERLINK("https://a.example")'
    assert case["text"] == "'@SUM(1);'=2+2 -3"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"decision": "flase"}, "line 3: Unknown decision 'flase'. Did you mean 'false'?"),
        ({"story_id": "url:gone"}, "line 3: this workspace has no story 'url:gone'"),
        ({"decision": "true"}, "line 3: an earlier row gives this story another decision"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(disputed, run, tmp_path, change, message):
    good = queue(disputed)[0] | {"decision": "false"}
    path = write(tmp_path / "a.csv", [good, good | change])
    assert message in run("review", path, exit_code=1).stderr
    assert disputed.workspace.sql("FROM decisions") == []


def test_unread_answers_and_other_files_are_not_written_over(disputed, run):
    path = disputed.workspace.path / "review.csv"
    write(path, [row | {"decision": "true"} for row in queue(disputed)])
    assert "not stored" in run("review", exit_code=1).stderr
    assert read(path)[0]["decision"] == "true"
    disputed.recipe("")
    run("review", "--out", disputed.workspace.recipe_path, exit_code=1)
    assert disputed.workspace.recipe_path.read_text().startswith("[labels]")


def test_redaction_takes_the_text_out_of_a_file_and_keeps_the_answers(disputed):
    disputed.story(A, text="private words", post_id="x:1")
    (case,) = queue(disputed)
    case |= {"decision": "true", "my column": "kept"}
    path = write(disputed.workspace.path / "ana.csv", [case], delimiter=";")
    redact_sheets(disputed.workspace, ["x:1"])
    assert read(path) == [case | {"url": "", "text": ""}]
    assert "private" not in (disputed.workspace.path / "review.csv").read_text()


def test_a_blind_sample_measures_precision_and_agreement(world, run, tmp_path):
    world.check(MOON, "Pants on fire", *(f"{A}{number}" for number in range(90)))
    world.check("Bees can count", "Accurate", *(f"{B}{number}" for number in range(10)))
    labels = world.labels()
    run("review", "--sample", 20)
    path = world.workspace.path / "sample.csv"
    assert not any(
        word in path.read_text().lower() for word in ("false", "pants", "accurate", "rule")
    )
    rows = [row | {"decision": labels[row["url"]]} for row in read(path)]
    drawn = [row["decision"] for row in rows]
    assert drawn.count("true") == 10
    assert drawn not in (sorted(drawn), sorted(drawn, reverse=True))

    for row in [row for row in rows if row["decision"] == "false"][:2]:
        row["decision"] = "true"
    (sample,) = world.workspace.review(write(tmp_path / "ana.csv", rows))["samples"]
    false = sample["strata"][0]
    wilson = binomtest(8, 10).proportion_ci(method="wilson")
    assert (false["precision"], false["low"], false["high"]) == pytest.approx((0.8, *wilson))
    assert sample["precision"] == pytest.approx(0.9 * 0.8 + 0.1 * 1)
    assert sample["low"] < 0.82 < sample["high"]

    ben = write(tmp_path / "ben.csv", [row | {"decision": labels[row["url"]]} for row in rows])
    assert (
        "ana and ben agree on 90% of 20 stories (Cohen's kappa: 0.80)" in run("review", ben).output
    )
    assert world.labels() == labels


def test_explain_follows_a_label_back_to_the_fact_check(world, run):
    ruling = world.check(MOON, "Pants on Fire!", A)
    world.label()
    output = run("explain", "http://www.news.example/story/a?utm_source=x").output
    for part in ("Label: false", "basis rule", MOON, "'Pants on Fire!', read as false", ruling):
        assert part in output
    assert "No story" in run("explain", B, exit_code=1).stderr


def test_explain_finds_a_story_by_a_post_and_says_why_it_has_no_label(disputed, run):
    story = queue(disputed)[0]["story_id"]
    with disputed.workspace.store.transaction("test") as change:
        change.observe("shares", [{"story_id": story, "post_id": "x:123"}])
    output = run("explain", "https://twitter.com/someone/status/123").output
    assert "No label.\nWaits for review: the rulings on its claim disagree" in output
    assert "two.example" in output
