"""Every set in every format: the reader gives back the GraphSet, or the export is refused."""

import re
import sys
from contextlib import chdir
from pathlib import Path

import pytest

from rumorgraph import Workspace
from rumorgraph.builders import KINDS
from rumorgraph.errors import InputError
from rumorgraph.exporters import FORMATS
from tests.exporters import checks, checks_toolkits
from tests.exporters.folders import checked, contents, readable
from tests.exporters.sets import SECRETS, SPECS, make

real = pytest.mark.real
CHECKS = [
    pytest.param(name, check, id=f"{name}-{module.__name__.rpartition('.')[2]}", marks=marks)
    for name in FORMATS.built_in
    for module, marks in ((checks, ()), (checks_toolkits, real))
    if (check := getattr(module, name.replace("-", "_"), None))
]
NAMES = [pytest.param(name, marks=real if name == "dgl" else ()) for name in FORMATS.built_in]

# The formats that take only some shapes of graph. Every other one has to take all.
ACCEPTED = {
    "upfd": {"trees", "plain", "concepts"},
    "bigcn": {"trees"},
    "fang": {"social"},
    "ogb": {"trees", "plain", "concepts", "nodes"},
    "care-gnn": {"reviews"},
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("made"))
    workspace.recipe_path.touch()
    for name in SPECS:
        make(workspace, name, gaps=name != "reviews")
    return workspace


def test_every_format_has_a_check():
    assert {case.values[0] for case in CHECKS} == set(FORMATS.built_in)


@pytest.mark.parametrize(("format", "check"), CHECKS)
def test_awkward_sets(made, tmp_path, format, check, monkeypatch):
    # Tables go in pieces of about a dozen rows.
    cost = {"graphml": 16, "gexf": 16, "parquet": 2}.get(format, 1 if "pyg" in format else 4)
    monkeypatch.setattr("rumorgraph.graphs.batch.PIECE_CELLS", 220 * cost)
    accepted = {name for name in SPECS if checked(made, name, format, check, tmp_path / name)}
    assert accepted == ACCEPTED.get(format, set(SPECS))


@real
@pytest.mark.parametrize("kind", KINDS.built_in)
def test_every_kind_of_graph(small_world, tmp_path, kind):
    options = {"review": {"every_post": True}, "similarity": {"by": "words"}}
    small_world.build(kind, **options.get(kind, {}))
    refused = {
        case.values[0]
        for case in CHECKS
        if not checked(small_world, kind, *case.values, tmp_path / case.id)
    }
    assert refused <= {*ACCEPTED, "pyg-temporal", "dgl-csv"}


def sample(format):
    return min(ACCEPTED.get(format, {"mixed"}))


@pytest.mark.parametrize("format", NAMES)
def test_the_same_export_gives_the_same_bytes_and_shows_nobody(made, tmp_path, format):
    first, second = (made.export(sample(format), format, tmp_path / out)["out"] for out in "ab")
    assert contents(first) == contents(second)
    has_words = FORMATS.load(format).needs_words
    assert ("**words are included**" in Path(first, "README.md").read_text()) == has_words
    for path, content in readable(first):
        for secret in (*SECRETS, "secret", *["word1"] * (not has_words)):
            # Digits of an id could also be those of a number, but not after its prefix.
            assert (f"x:{secret}" if secret.isdigit() else secret).encode() not in content, path


@pytest.mark.parametrize("format", NAMES)
def test_a_public_export_has_no_words_or_times_from_x(made, tmp_path, format):
    try:
        made.export(sample(format), format, tmp_path / "out", audience="public", text=True)
    except InputError:
        assert format in ("bigcn", "pyg-temporal")  # nothing is left for them
        return
    for path, content in readable(tmp_path / "out"):
        assert not re.search(rb"SECRET|word1|is in\b.?$|17672256|2026, 1|followers", content), path


@real
@pytest.mark.parametrize("format", FORMATS.built_in)
def test_the_cards_lines_load_the_export_and_leave_it_replaceable(
    made, tmp_path, format, monkeypatch
):
    out = Path(made.export(sample(format), format, tmp_path / "out")["out"])
    code = re.search(r"```python\n(.*?)```", (out / "README.md").read_text(), re.DOTALL)[1]
    monkeypatch.syspath_prepend(out)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "hub")
    with chdir(out):
        for _ in range(2):  # the second time from the reader's cache
            exec(code, {})
    sys.modules.pop("dataset", None)
    written = made.export(sample(format), format, out, text=True)
    assert sorted(contents(out)) == written["files"]


@real
def test_the_fang_preset_fits_its_format(small_world, tmp_path):
    small_world.build("hetero", "fang", preset="fang")
    assert checked(small_world, "fang", "fang", checks.fang, tmp_path / "out")
