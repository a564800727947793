import numpy as np
import pyarrow as pa
import pytest

from rumorgraph.graphs.targets import with_column
from rumorgraph.validation.audit import audit
from rumorgraph.validation.audit.guessers import by_order
from rumorgraph.validation.audit.shape import structure
from rumorgraph.validation.options import ValidationOptions
from rumorgraph.validation.people import People
from rumorgraph.validation.trial import Trial
from tests.validation.worlds import simulated

PLANTED = [
    "time", "id", "event", "publisher", "platform", "basis", "discovery", "size", "user",
    "duplicate",
]  # fmt: skip
# What closes each: the default split, or an option of `build`.
REMEDIES = {
    "time": {"match": "time"},
    "event": {},
    "duplicate": {},
    "publisher": {"match": "publisher"},
    "size": {"match": "size"},
    "platform": {"match": "platform"},
    "basis": {"match": "basis"},
    "discovery": {"match": "discovery"},
}


def audited(graphs, **options):
    trial = Trial.of(graphs, ValidationOptions(**options))
    return audit(trial, People.of(trial))


def levels(found):
    return {finding.name: finding.level for finding in found.findings}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return simulated(tmp_path_factory.mktemp("clean"), stories=200).graphs("propagation")


def changed(graphs, column, value):
    """The graphs with a column of their targets replaced by `value(row)`."""
    values = [value(row) for row in graphs.targets.to_pylist()]
    return graphs.with_targets(with_column(graphs.targets, column, values), graphs.fitted)


@pytest.mark.parametrize("leak", PLANTED)
def test_a_planted_leak_is_found_and_its_remedy_closes_it(leak, tmp_path):
    workspace = simulated(tmp_path, stories=240, leaks=(leak,))
    graphs = workspace.graphs("propagation")
    found = audited(graphs, split="random")
    assert leak in found.leaks
    assert found.probes[leak]["outcome"] == "leak"
    assert all(finding.remedy for finding in found.findings)
    if leak in REMEDIES:
        assert leak not in audited(graphs, **REMEDIES[leak]).leaks


@pytest.mark.real  # needs no data, but takes too long for every run
def test_at_most_one_of_twenty_clean_worlds_raises_an_alarm(tmp_path):
    alarms = []
    for seed in range(100, 120):
        graphs = simulated(tmp_path / str(seed), seed=seed, stories=160, posts=2000).graphs(
            "propagation"
        )
        alarms.append(audited(graphs).leaks + audited(graphs, split="random").leaks)
    assert sum(map(bool, alarms)) <= 1, alarms


def test_matching_on_time_removes_the_leak_and_keeps_the_signal(cli, tmp_path):
    simulated(tmp_path, {"split": "random"}, stories=600, posts=7000, leaks=("time",))
    arguments = ("-C", tmp_path, "validate", "propagation", "--strict")
    assert "leaks through time" in cli(*arguments, "--audit-only", exit_code=1).stdout
    cli("-C", tmp_path, "build", "propagation", "--split", "random", "--set", "match=time")
    result = cli.json(*arguments, "--model", "features", "--seeds", 1)
    assert result["leaks"] == []
    assert result["probes"]["time"]["auc"] < 0.6
    assert result["models"]["features"]["intervals"]["auc"][0] > 0.6


def test_a_leak_that_the_split_keeps_out_is_still_named(tmp_path):
    found = audited(simulated(tmp_path, stories=200, leaks=("event",)).graphs("propagation"))
    [closed] = [finding for finding in found.findings if finding.name == "random_split"]
    assert found.leaks == []
    assert "event" in closed.message


def test_presumed_labels_are_scored_apart(tmp_path):
    workspace = simulated(tmp_path, stories=200, leaks=("basis",))
    scores = workspace.validate("propagation", models="features", seeds=1)["models"]["features"]
    assert sum(own["tested"] for own in scores["by_basis"].values()) == scores["tested"]
    assert scores["by_basis"]["presumed"]["auc"] is None  # they are all true


def test_a_clean_world_has_nothing_to_report(clean):
    assert audited(clean).findings == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("verdict", "FACT CHECK: {}"),
        ("verdict", "False: {}"),
        ("factcheck_link", "{} https://www.snopes.com/fact-check/harbour-bridge/"),
        ("missing", None),
    ],
)
def test_text_that_gives_the_label_away_is_a_leak(clean, name, text):
    def value(row):
        return row["text"] if row["label"] == "true" else text and text.format(row["text"][:80])

    assert name in audited(changed(clean, "text", value)).leaks


def test_verdict_words_in_both_classes_are_no_leak(clean):
    assert audited(changed(clean, "text", lambda row: f"Fact check: {row['text']}")).leaks == []


def test_imbalance_is_a_warning(clean):
    def rare(row):
        return None if row["label"] == "false" and row["size"] % 6 else row["label"]

    assert levels(audited(changed(clean, "label", rare), split="grouped"))["imbalance"] == "warning"


def test_broken_trees_are_counted(tmp_path):
    graphs = simulated(tmp_path, {"shape": "tree"}, stories=30).graphs("propagation")
    assert "structure" not in levels(audited(graphs))
    trial = Trial.of(graphs, ValidationOptions())
    [batch] = trial.batches()
    [block] = batch.edges.values()
    edges = block.rows
    looped = pa.array([edges["target"][0].as_py(), *edges["source"][1:].to_pylist()], pa.int32())
    block.rows = edges.drop_columns("source").append_column("source", looped)
    trial.batches = lambda: [batch]
    [broken] = structure(trial)
    assert "1 edges from a node to itself" in broken.message
    assert "cut off from their root" in broken.message


@pytest.mark.parametrize("period", [10, 500])
def test_the_ordered_probe_finds_bursts_and_thresholds(period):
    values = np.arange(1000.0)
    y = (values // period % 2).astype(int)
    known, asked = np.split(np.random.default_rng(0).permutation(1000), [700])
    guessed = by_order(values)(known, np.eye(2)[y[known]], asked)
    assert (guessed.argmax(axis=1) == y[asked]).mean() > 0.88
