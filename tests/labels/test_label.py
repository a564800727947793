import pytest

from rumorgraph.errors import InputError
from rumorgraph.labelers.claims import rulings
from rumorgraph.labelers.stories import guards
from rumorgraph.schema.ids import content_id
from rumorgraph.urls import link_kind, story_id

A, B, C = (f"https://news.example/story/{name}" for name in "abc")
MOON = "The moon landing was filmed in a Nevada studio"
TAX = "Parliament doubled the tax on bicycles"


def test_an_appearance_takes_its_claims_verdict(world, cli):
    world.check(MOON, "Pants on Fire!", A)
    world.check(TAX, "Mostly true", B)
    world.check("Otters hold hands", "Half True", C)
    assert world.labels() == {A: "false", B: "true"}
    assert world.workspace.sql("SELECT DISTINCT dataset, task, basis FROM labels") == [
        {"dataset": "collected", "task": "veracity", "basis": "rule"}
    ]
    output = cli("-C", world.workspace.path, "label").output
    assert "1 false, 1 true" in output
    assert "the verdict mixed has no class" in output


def test_labelling_again_commits_nothing(world):
    world.check(MOON, "False", A)
    first = world.label()
    commit = world.workspace.status()["commit"]
    assert world.workspace.label() == first
    assert world.workspace.status()["commit"] == commit


def test_an_empty_workspace_has_nothing_to_label(world):
    assert world.label()["labels"] == {}


def test_a_withdrawn_verdict_takes_its_label_away(world):
    world.check(MOON, "False", A)
    assert world.labels() == {A: "false"}
    world.check(MOON, "Unproven", A)
    assert world.labels() == {}


@pytest.mark.parametrize(
    ("policy", "expected"), [("review", {}), ("majority", {A: "false"}), ("latest", {A: "true"})]
)
def test_publishers_that_disagree(world, policy, expected):
    world.recipe(f'disagreement = "{policy}"')
    world.check(MOON, "False", A, by="one.example")
    world.check(MOON, "Falso", by="two.example", on=1)
    world.check(MOON, "True", by="three.example", on=2)
    assert world.labels() == expected
    assert world.workspace.status()["to_review"] == (policy == "review")


def test_a_disagreement_in_other_words_is_found_and_a_negation_is_not_one(world):
    world.check(MOON, "False", A, by="one.example")
    world.check("Says the Moon landing was filmed in a studio in Nevada.", "True", by="two.example")
    world.check(TAX, "False", B, by="one.example")
    world.check("Parliament never doubled the tax on bicycles", "True", C, by="two.example")
    assert world.labels() == {B: "false", C: "true"}
    assert world.workspace.sql("SELECT count(DISTINCT group_id) n FROM claim_groups") == [{"n": 2}]


@pytest.mark.parametrize(
    ("rating", "expected"), [("True", {}), ("Mixed", {}), ("Zzz", {A: "false"})]
)
def test_a_story_with_two_claims_needs_them_to_agree(world, rating, expected):
    world.check(MOON, "False", A)
    world.check(TAX, rating, A)
    assert world.labels() == expected


def test_fact_checks_and_front_pages_never_inherit_a_verdict(world):
    ruling = world.check(TAX, "False", by="other.example")
    others = ["https://news.example/", "https://x.com/someone", "https://snopes.com/news/moon"]
    others.append("https://blog.checker.example/2024/moon")
    world.check(MOON, "False", ruling + "?utm_source=x", *others, A, B)
    world.story(B, title="Fact check: the moon landing was not filmed in Nevada")
    assert world.labels() == {A: "false"}


def test_the_recipe_reads_unknown_ratings_and_status_lists_the_rest(world):
    world.check(MOON, "Needs a nap", A)
    world.check(TAX, "Needs a nap", B, by="www.other.example")
    world.check("Otters hold hands", "Wobbly", C)
    world.check("Bees can count", "Wobbly")
    assert world.labels() == {}
    unknown = world.workspace.status()["unknown_ratings"]
    assert unknown[0] == {"rating": "Wobbly", "publisher": "checker.example", "count": 2}
    world.recipe(
        'overrides = { "needs a NAP!" = false, wobbly = "none" }\n'
        'publishers."other.example" = { "Needs a nap" = "Mostly True" }'
    )
    assert world.labels() == {A: "false", B: "true"}
    assert world.workspace.status()["unknown_ratings"] == []


def test_the_recipe_maps_verdicts_to_classes(world, cli):
    world.recipe('classes = { mixed = "mixed", mostly_true = "none" }')
    world.check(MOON, "False", A)
    world.check(TAX, "Mostly true", B)
    world.check("Otters hold hands", "Half True", C)
    assert world.labels() == {A: "false", C: "mixed"}
    world.recipe('classes = { mixd = "false" }')
    assert "mixd" in cli.fails("-C", world.workspace.path, "label")


@pytest.mark.parametrize(("policy", "denial"), [("supporting", {}), ("monti", {B: "true"})])
def test_links_that_people_judged_need_no_model(world, policy, denial):
    world.recipe(f'policy = "{policy}"')
    world.check(MOON, "False")
    world.rows["given_links"] = []
    for url, relation in [(A, "supports"), (B, "denies"), (C, "discusses")]:
        world.story(url, title=MOON)
        link = {"claim_id": content_id("claim", MOON), "story_id": story_id(url)}
        world.rows["given_links"].append(link | {"relation": relation, "method": "source"})
    assert world.labels() == {A: "false"} | denial


def test_missing_models_leave_labelling_by_rule_and_say_so(world):
    world.check(MOON, "False", A)
    world.check(MOON, "False", B, role="cited")
    world.story(B, title=MOON)
    result = world.label()
    assert result["labels"] == {"false": 1}
    assert result["unlabelled"] == {"the alignment models are not installed": 1}
    assert "Only the stories that fact-checks name" in result["notes"][0]


def test_other_languages_are_not_given_to_the_models(world):
    world.check(MOON, "False", A, B, C, role="search")
    world.story(A, title="La llegada a la Luna se rodó en un estudio de Nevada")
    world.story(B, text="Высадку на Луну сняли в Неваде")
    world.story(C, title="Nevada studio", language="nl")
    assert world.label()["unlabelled"] == {"the models read only English": 3}


@pytest.mark.parametrize("role", ["cited", "search"])
def test_without_models_other_links_give_no_label(world, role):
    world.recipe("align = false")
    world.check(MOON, "False", A, B, role=role)
    world.story(A, title=MOON)
    assert world.label()["unlabelled"] == {
        "alignment is off in the recipe": 1,
        "its text has not been collected": 1,
    }


def test_relabelling_reads_only_what_changed_and_equals_a_fresh_start(world, monkeypatch):
    world.check(MOON, "False", A)
    world.check(TAX, "True", B)
    world.label()
    read, screened = [], []
    monkeypatch.setattr(rulings, "story_id", lambda url: read.append(url) or story_id(url))
    monkeypatch.setattr(guards, "link_kind", lambda url: screened.append(url) or link_kind(url))
    corrected = world.check(TAX, "False")
    world.check(MOON, "False", C)
    summary = world.label()
    assert (read, screened) == ([corrected], [C])
    assert world.by_url("label", "labels") == dict.fromkeys((A, B, C), "false")

    commit = world.workspace.status()["commit"]
    for path in world.workspace.cache.glob("labelling/*"):
        path.write_bytes(b"damaged")
    assert world.workspace.label() == summary
    assert world.workspace.status()["commit"] == commit and len(screened) == 4


def test_a_link_whose_relation_is_unknown_gives_no_label(world):
    world.check(MOON, "False")
    world.story(A, title=MOON)
    world.rows["given_links"] = [{"claim_id": content_id("claim", MOON), "story_id": story_id(A)}]
    assert world.labels() == {}


def test_claims_that_cannot_fit_are_refused(world, monkeypatch):
    monkeypatch.setattr(rulings, "_BYTES_A_CHARACTER", 1 << 27)
    world.check(MOON, "False", A)
    with pytest.raises(InputError, match="Comparing 1 claim needs more memory"):
        world.label()
