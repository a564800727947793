"""The kinds `knowledge` and `conceptual`, with spaCy's model."""

import pytest

from rumorgraph.builders.content.conceptual import concepts
from rumorgraph.builders.content.knowledge.triples import triples
from rumorgraph.errors import ServiceError
from rumorgraph.sandbox import Sandbox, World
from rumorgraph.sandbox.server import Reply
from rumorgraph.sandbox.services.wikidata import Wikidata
from rumorgraph.text import cache, language
from tests.content.helpers import only_graph, with_stories

pytestmark = pytest.mark.real


def read(text):
    return triples(language.parse([text])[0])


def plain(text):
    return {(t.subject.name, "not " * t.negated + t.predicate, t.object.name) for t in read(text)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The bill was signed by Obama.", ["Obama|sign|bill"]),
        ("Obama was born in Hawaii.", ["Obama|be born in|Hawaii"]),
        ("Congress didn’t pass the law.", ["Congress|not pass|law"]),
        ("France and Spain signed the treaty.", ["France|sign|treaty", "Spain|sign|treaty"]),
        (
            "Google bought YouTube and sold Motorola.",
            ["Google|buy|YouTube", "Google|sell|Motorola"],
        ),
        ("Google plans to buy Nokia.", ["Google|plan to buy|Nokia"]),
        ("Angela Merkel spoke. Merkel visited Paris.", ["Angela Merkel|visit|Paris"]),
        (
            "The Federal Bureau of Investigation met. The FBI sued Google.",
            ["Federal Bureau of Investigation|sue|Google"],
        ),
        ("The attack killed at least 20 people.", ["attack|kill|at least 20 people"]),
        ("Putin cancelled a visit to France.", ["Putin|cancel|visit to France"]),
        ("Google is going to buy Nokia.", ["Google|be going to buy|Nokia"]),
        ("Obama denied that Congress passed the law.", ["Congress|not pass|law"]),
        ("The army hit the rebels' camps and depots.", ["army|hit|rebels' camps"]),
        ("Did Google buy Nokia?", []),
        ("If Google buys Nokia, we leave.", []),
    ],
)
def test_triples(text, expected):
    assert plain(text) == {tuple(each.split("|")) for each in expected}


@pytest.mark.parametrize(
    "text",
    [
        "Lewis questioned his legitimacy.",
        "Ohio became the first state to ban the sale.",
        "Spicer made a big show of handing over the salary.",
        "The army announced an operation to retake the city.",
        "France accused the regime of a massacre.",
        "The principal dragged politics into the program.",
        "The blast took place outside the town.",
        "The attack calls into question the peace process.",
        "Trump fast-tracked the system.",
        "Russia played a role in the war.",
        "Microsoft hired 16.",
        "A monitor said on Friday.",
        "Control is split between the rebels and the army.",
        "That is a topic the candidate cites on the trail.",
        "Congress passes the law only if Obama agrees.",
        "Congress did not always support the law.",
        "Obama did not say that Congress passed the law.",
        "Congress didn t pass the law.",
        "AFP Tuesday 29 Apr 2014 Mortar shells slammed into Damascus.",
    ],
)
def test_a_triple_that_would_be_cut_short_or_garbled_is_left_out(text):
    assert not plain(text)


def test_what_is_going_to_happen_is_hedged():
    assert [t.hedged for t in read("Google is going to buy Nokia.")] == [True]


@pytest.mark.parametrize(
    "text",
    [
        "Congress never passed the law.",
        "Congress has not yet passed the law.",
        "The law was not passed by Congress.",
        "The law wasn't written or passed by Congress.",
        "Congress passed no law.",
        "No senator signed the law.",
        "None of the senators signed the law.",
        "Not a single senator signed the law.",
        "Neither Congress nor Obama passed the law.",
        "Congress neither wrote nor passed the law.",
        "Although neither Lee nor other experts we consulted said the loss was clear evidence of"
        " decline, most thought so.",
        "Congress did not write the law or pass the budget.",
        "Congress did not write the law, nor did Obama sign the budget.",
        "Congress no longer supports the law.",
        "Congress cannot pass the law.",
        "Never before has Congress passed the law.",
        "At no time did Congress pass the law.",
        "It is not true that Congress passed the law.",
        "It is false that Congress passed the law.",
        "Obama denied that Congress passed the law.",
        "Obama did not say that Congress passed the law.",
        "Nobody believes that Congress passed the law.",
        "There is no evidence that vaccines cause autism.",
        "No study shows that vaccines cause autism.",
        "Vaccines do not, as some claim, cause autism.",
        "Obama was not born in Kenya.",
        "Sydney is not the capital of Australia.",
        "Congress failed to pass the law.",
        "Congress left without passing the law.",
        "Congress promised not to pass the law.",
    ],
)
def test_a_negated_sentence_gives_no_positive_triple(text):
    assert not [t for t in read(text) if not t.negated and " to " not in t.predicate]


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("Obama said that Google bought Nokia.", "Obama"),
        ("“Google bought Nokia,” Obama said.", "Obama"),
        ("According to Reuters, Google bought Nokia.", "Reuters"),
        ("Google bought Nokia.", None),
    ],
)
def test_who_is_quoted(text, quoted):
    assert [t.quoted for t in read(text)] == [quoted]


def test_a_title_that_opens_the_text_does_not_run_into_it(tmp_path):
    title = "Bridge closed after a flood"
    text = f"{title}\nThe Ashby water board opened a dam."
    workspace = with_stories(tmp_path, [text], title=[title])
    workspace.build("knowledge")
    sentences = [each["sentence"] for each in workspace.triples() if each["object"] == "dam"]
    assert sentences == ["The Ashby water board opened a dam."]
    assert cache.forget(workspace.cache, [text]) == 1


def test_concepts():
    (sentences,) = language.parse(["Angela Merkel did not approve the budget of NATO in Paris."])
    assert concepts(sentences) == {
        ("Person", "angela merkel"),
        ("Organization", "nato"),
        ("Location", "paris"),
        ("Verb", "not approve"),
        ("Noun", "budget"),
    }


def test_one_pass_serves_every_kind_until_a_text_is_forgotten(tmp_path, monkeypatch):
    workspace = with_stories(tmp_path, ["Google bought Nokia."])
    workspace.build("conceptual")
    monkeypatch.setattr(language, "_pipeline", lambda folder: pytest.fail("parsed again"))
    assert workspace.build("knowledge")["edges"] == 3
    assert cache.forget(workspace.cache, ["Google bought Nokia."]) == 1
    assert b"Nokia" not in (workspace.cache / cache.FILE_NAME).read_bytes()


@pytest.mark.parametrize(
    "choice", [{"topic": "Flood", "topics": 2}, {"near": "web:0", "nearest": 3}]
)
def test_stories_can_be_chosen(tmp_path, choice):
    texts = ["The flood broke the dam and the bridge.", "Banks raised rates on loans."] * 4
    workspace = with_stories(tmp_path, texts)
    workspace.build("conceptual", **choice)
    ids = workspace.graphs("conceptual").targets["target_id"].to_pylist()
    assert ids == ["web:0", "web:2", "web:4", "web:6"]


def verdicts(workspace, reference):
    return {(t["story_id"], t["object"]): t[reference]["verdict"] for t in workspace.triples()}


def test_checking_against_a_file(tmp_path, cli):
    texts = ["Google bought YouTube.", "Google never bought YouTube.", "Google bought Nokia."]
    workspace = with_stories(tmp_path, texts)
    (tmp_path / "facts.csv").write_text("Google,bought,YouTube\n")
    workspace.build("knowledge", reference="facts.csv")
    found = sorted(cli.json("-C", tmp_path, "triples"), key=lambda each: each["story_id"])
    assert [each["reference"]["verdict"] for each in found] == ["known", "contradicted", "unknown"]
    assert [each["sentence"] for each in found] == texts


def test_only_other_true_training_stories_vouch(tmp_path):
    stories = [
        ("Google bought YouTube.", "true", "train", "unknown"),
        ("Google bought Nokia.", "false", "train", "unknown"),
        ("Obama said that Google bought Intel.", "true", "train", "unknown"),
        ("Google bought Apple.", "true", "val", "unknown"),
        ("In 2006, after long talks, Google bought YouTube.", "true", "test", "known"),
        ("Despite the rumours, Google never bought YouTube.", "false", "test", "contradicted"),
        ("Last week, to our surprise, Google bought Nokia.", "false", "test", "unknown"),
        ("Early this morning Google bought Intel.", "false", "test", "unknown"),
        ("Late on a rainy night, Google bought Apple.", "true", "test", "unknown"),
    ]
    texts, labels, sides, expected = zip(*stories, strict=True)
    workspace = with_stories(tmp_path, texts, labels, sides)
    workspace.build("knowledge", check="training", split="published")
    assert tuple(v for _, v in sorted(verdicts(workspace, "training").items())) == expected
    (batch,) = workspace.graphs("knowledge").batches()
    assert batch.edges["entity", "triple", "entity"].x[:, -3:].sum(axis=0).tolist() == [1, 1, 1]


NAMES = {
    "Q1": ["Barack Obama", "Barack Hussein Obama"],
    "Q2": ["Hawaii"],
    "Q3": ["Hawaii Five-O"],
    "Q4": ["Paris"],
    "Q5": ["Paris"],
    "P19": ["place of birth", "born in"],
}


@pytest.fixture
def linked(tmp_path):
    texts = ["Barack Obama was born in Hawaii.", "Barack Hussein Obama visited Paris."]
    texts.append("John Smith visited Paris.")
    workspace = with_stories(tmp_path, texts, post_id=[None, None, "x:1"])
    with Sandbox(World(stories=2)) as box:
        box.add("wikidata", Wikidata(NAMES, [("Q1", "P19", "Q2")]))
        hosts = f'{{ "www.wikidata.org" = "{box.origin("wikidata")}" }}'
        workspace.recipe_path.write_text(f"[collect]\nconnect_to = {hosts}\nattempts = 1\n")
        yield workspace, box


def test_linking_and_checking_with_wikidata(linked):
    workspace, box = linked
    workspace.build("knowledge", per="workspace", check="wikidata")
    ids = {row["id"] for row in only_graph(workspace, "knowledge")["nodes.entity"]}
    assert ids == {"wikidata:Q1", "wikidata:Q2", "entity:paris", "entity:john smith"}
    (known,) = (t["reference"] for t in workspace.triples() if t["object"] == "Hawaii")
    path = "Barack Obama (Q1) -place of birth-> Hawaii (Q2)"
    assert known == {"verdict": "known", "score": 1, "path": path}
    assert not any("Smith" in str(entry.query) for entry in box.log)  # a name in a post
    assert all(entry.headers["user-agent"].startswith("rumorgraph") for entry in box.log)
    box.log.clear()
    workspace.build("knowledge", "again", link=True)
    assert not box.log


def test_an_error_from_wikidata_is_not_taken_for_an_answer(linked):
    workspace, box = linked
    box.on_request = lambda request: Reply({"error": {"code": "maxlag", "info": "Lagging."}})
    with pytest.raises(ServiceError, match="maxlag"):
        workspace.build("knowledge", link=True)
    box.on_request = None
    workspace.build("knowledge", link=True)
    assert len(workspace.sql("FROM wikidata_names WHERE entity_id NOTNULL")) == 3


def test_an_endless_sentence_keeps_its_names():
    (sentences,) = language.parse(["Angela Merkel ran, " + "sang, danced and jumped, " * 1200])
    assert ("Person", "angela merkel") in concepts(sentences)


def test_with_no_true_training_story_nothing_is_checked(tmp_path):
    workspace = with_stories(tmp_path, ["Google bought Nokia."], ["false"])
    workspace.build("knowledge", check="training")
    assert ["training" in triple for triple in workspace.triples()] == [False]
