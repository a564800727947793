"""A long table is read in batches, and gives what it would give whole."""

import gzip
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest

from rumorgraph import Workspace
from rumorgraph.collectors.archives.own.layouts import POSTS
from rumorgraph.errors import InputError
from rumorgraph.tabular import Column, Layout, Reading, read_batches, read_table, source, times
from rumorgraph.tabular.formats import delimited
from tests.imports.samples import dump, lines, pairs, write
from tests.imports.test_tables import parquet

KINDS = ("repost", "reply")
FILLER = "".join(f"f{n},\n" for n in range(60))


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Reads a text in blocks of 200 bytes."""
    monkeypatch.setattr(source, "BLOCK", 200)

    def reader(text, layout=POSTS, sets_aside=True):
        path = write(tmp_path, {"table": text}) / "table"
        return read_table(path, layout, Reading(sets_aside=sets_aside))

    return reader


def test_blocks_of_any_size_and_either_parser_agree(read, monkeypatch):
    def outcome(text):
        try:
            found = read(text, replace(POSTS, key=None))
        except InputError as error:
            return str(error)
        return found.rows.select(["line", "post_id", "text", "client"]).to_pylist(), found.bad

    rng = random.Random(0)
    cells = ["", "a", " b", '"c,\n""d"""', '""', '5" disk', "é"] * 9 + [' "e,f"', '"g" h', "i,j"]
    with_rows = 0
    for _ in range(60):
        end = rng.choice(["\n", "\r\n", "\r"])
        rows = [f"p{n},{rng.choice(cells)},{rng.choice(cells)}" for n in range(14)]
        rows += rng.sample(["", ",,", "id,text,client", "short,row"], 2)
        text = end.join(["Title", "id,text,client", *rng.sample(rows, len(rows))])
        with monkeypatch.context() as patch:
            patch.setattr(source, "BLOCK", rng.randrange(30, 90))
            in_blocks = outcome(text)
            patch.setattr(source, "BLOCK", 10_000)
            patch.setattr(delimited, "_parsed", lambda *_: None)
            assert in_blocks == outcome(text), text
        with_rows += not isinstance(in_blocks, str)
    assert with_rows > 20


def test_a_late_date_gives_the_order_of_an_early_one(read):
    found = read(f"id,date\na,03/04/2020\n{FILLER}b,25/04/2020\n")
    assert found.rows["created_at"][0].as_py() == datetime(2020, 4, 3, tzinfo=UTC)
    (bad,) = read(f"id,date\na,03/04/2020\nc,04/25/2020\n{FILLER}b,25/04/2020\n").bad
    assert bad.line == 2 and "day-first or month-first" in bad.problem


def test_ids_count_as_rounded_by_their_whole_column(read):
    rounded = "".join(f"12345678901234{n}0000,\n{FILLER}" for n in (1, 2, 3))
    assert [bad.line for bad in read(f"id,text\n{rounded}").bad] == [2, 63, 124]
    assert read(f"id,text\n{rounded}1234567890123456789,\n").bad == []


def test_only_the_last_row_can_be_a_total(read):
    (bad,) = read("id,text\n" + "sum,\n" * 100 + "\n" * 500).bad
    assert bad.line == 101


def test_a_late_key_of_json_is_a_column(read):
    found = read(lines(*({"id": n} for n in range(50)), {"id": "z", "text": "Half \ud83d"}))
    assert found.rows["text"].to_pylist() == [None] * 50 + ["Half \ufffd"]


@pytest.mark.parametrize("sets_aside", [False, True])
def test_rows_far_apart_contradict_each_other(read, sets_aside):
    found = read(f"id,user\na,\na,ann\n{FILLER}a,bo\n{FILLER}a,ann\n", sets_aside=sets_aside)
    (bad,) = found.bad
    assert bad.line == 64 and "line 3 has the same post_id with another user_id" in bad.problem
    if sets_aside:
        assert bad.cells == {"id": "a", "user": "bo"} and len(found.rows) == 123


def test_reading_ends_at_the_first_bad_batch(read, tmp_path):
    read(f"id,date\na,soon\n{FILLER * 20}")
    assert len(list(read_batches(tmp_path / "table", POSTS))) == 1


def test_a_header_may_be_left_out_where_the_layout_has_an_order(read):
    needed = Column(required=True)
    layout = Layout({"a": needed, "b": needed, "c": Column("flag")}, bare=("a", "b", "c"))
    expected = [{"a": "x, y, z", "b": "w", "c": None}, {"a": "u", "b": "v", "c": False}]
    for text in ("x, y, z\tw\nu\tv\tno\n", "Title\nb;a;c\nw;x, y, z;\nv;u;0\n"):
        assert read(text, layout).rows.drop_columns("line").to_pylist() == expected


def test_long_columns_of_times_are_read_as_single_ones_are():
    rng = random.Random(0)
    start = datetime(1999, 1, 1, tzinfo=UTC)
    moments = [start + timedelta(seconds=rng.uniform(0, 9e8)) for _ in range(20)]
    forms = [
        "%a %b %d %H:%M:%S -0130 %Y", "%d/%m/%Y %H:%M", "%d.%m.%y", "%d-%m-%Y, %I:%M:%S %p",
        "%Y/%m/%d %H:%M:%S.%f UTC", "%B %d, %Y %I:%M %p", "%a, %d %b %Y %H:%M:%S +02:00",
    ]  # fmt: skip
    columns = [[f"{moment:{form}}" for moment in moments] for form in forms]
    columns += [[f"{m.timestamp() * unit:.0f}" for m in moments] for unit in (1, 1000)]
    for texts in columns:
        found = times.usual_times(
            pa.array(texts * 25 + ["30/02/2020 10:00", "1.1.202"]), "day-first"
        )
        expected = [times.parse_time(text, "day-first") for text in texts]
        assert found[-22:].to_pylist() == [*expected, None, None], texts[0]


def test_parquet_keeps_its_types_and_skips_what_it_does_not_use(read):
    rows = [
        {"id": 1, "parent": None, "hashtags": [" a", None, ""], "likes": 3, "blob": b"\xff"},
        {"id": 2, "parent": 1.0, "hashtags": None, "likes": -1, "blob": b"\xff"},
        {"id": 3, "parent": 2.0, "hashtags": ["b, c"], "likes": None, "blob": None},
    ]
    found = read(parquet(rows))
    assert found.rows.select(["parent_id", "hashtags", "like_count"]).to_pydict() == {
        "parent_id": [None, "2"], "hashtags": [["a"], ["b, c"]], "like_count": [3, None],
    }  # fmt: skip
    assert [(bad.line, bad.column) for bad in found.bad] == [(2, "likes")]


def test_an_import_in_batches_gives_the_tables_of_one(tmp_path, monkeypatch):
    def page(n):
        return f"https://news.example/{n % 9}"

    rng = random.Random(1)
    posts = [
        f"p{n},u{n % 7},{f'p{rng.randrange(n)},{rng.choice(KINDS)},' if n % 5 else f',,{page(n)}'}"
        for n in range(60)
    ]
    files = {
        "posts": ["id,user,parent,kind,url", *rng.sample(posts, 60), *posts[:3]],
        "claims": ["text,rating,url,appearance"]
        + [f"Claim {n % 11},False,https://c.example/{n},{page(n) * (n > 9)}" for n in range(14)],
        "stories": ["id,url,label", *(f"s{n % 9},{page(n)},true" for n in range(3, 15))],
        "follows": ["from,to", *(f"u{n % 7},u{n % 5}" for n in range(99))],
    }
    write(tmp_path, {name: gzip.compress("\n".join(rows).encode()) for name, rows in files.items()})
    found = []
    for block in (10_000, 300):
        monkeypatch.setattr(source, "BLOCK", block)
        workspace = Workspace(tmp_path / str(block))
        results = [workspace.import_(name, tmp_path / name) for name in files]
        tables = ("posts", "users", "shares", "stories", "factchecks", "appearances", "follows")
        found.append((results, dump(workspace, *tables)))
    assert found[0] == found[1]
    assert [result["counted"] for result in results] == [
        {"repeated posts merged": 3},
        {},
        {"repeated stories merged": 3},
        {"self-follows dropped": 15, "repeated follows dropped": 54},
    ]


def test_only_a_repost_that_names_the_original_leaves_its_parent_open(workspace, tmp_path):
    table = "id,parent,kind\na,0,\nb,a,repost\nc,b,repost\nd,a,reply\nb,a,\ne,gone,reply\n"
    found = workspace.import_("posts", write(tmp_path / "in", {"posts.csv": table}))
    assert pairs(workspace, "SELECT post_id, [story_id, parent_id] FROM shares") == {
        "a": ["a", "0"], "b": ["a", None], "c": ["a", "b"], "d": ["a", "a"], "e": ["gone", "gone"],
    }  # fmt: skip
    assert found["counted"]["stories whose first post is not in the input"] == 1
