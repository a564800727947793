"""Tables as people save them give the rows of a clean one, or a message that names the cause."""

import csv
import gzip
import io
import random
from datetime import UTC, datetime
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rumorgraph.collectors.archives.own.layouts import POSTS
from rumorgraph.errors import InputError
from rumorgraph.tabular import Reading, read_table
from tests.imports.samples import lines

HEADER = ["post_id", "user_id", "parent_id", "created_at", "text", "like_count"]
FIRST, SECOND = "1234567890123456781", "1234567890123456782"
ROWS = [
    [FIRST, "007", "", "2020-03-25 10:00:00", 'Café; "so",\nthey say', "1200"],
    [SECOND, "8", FIRST, "2020-04-03 23:05:00", "NA", "0"],
]
TIMES = [datetime(2020, 3, 25, 10, tzinfo=UTC), datetime(2020, 4, 3, 23, 5, tzinfo=UTC)]
EXPECTED = [
    dict(zip(HEADER, row, strict=True))
    for row in (
        [FIRST, "007", None, TIMES[0], ROWS[0][4], 1200],
        [SECOND, "8", FIRST, TIMES[1], "NA", 0],
    )
]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(rows=ROWS, header=HEADER, above=(), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([*above, header, *rows])
    return text.getvalue()


def column(name, *values):
    at = HEADER.index(name)
    return [[*row[:at], value, *row[at + 1 :]] for row, value in zip(ROWS, values, strict=True)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()


def read(content, **options):
    Path("posts.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(Path("posts.csv"), POSTS, Reading(**options))


def good(content, **options):
    found = read(content, **options)
    assert found.bad == []
    return found.rows.select(HEADER).to_pylist()


NAIVE = column("created_at", *(time.replace(tzinfo=None) for time in TIMES))
AS_NUMBERS = [row | {"post_id": int(row["post_id"])} for row in EXPECTED]
SPELLINGS = {
    "clean": saved(),
    "bom": saved().encode("utf-8-sig"),
    "utf-16 with tabs": saved(delimiter="\t").encode("utf-16"),
    "crlf": saved().replace("\n", "\r\n"),
    "semicolons": "sep=;\n" + saved(delimiter=";"),
    "bars, all quoted": saved(delimiter="|", quoting=csv.QUOTE_ALL),
    "header": saved(header=[" Post ID", "USER-ID", "parentId", "Date (UTC)", "Text", "Likes"]),
    "synonyms": saved(header=["tweet_id", "author_id", "in_reply_to", "date", "content", "likes"]),
    "empty rows": saved([[], ROWS[0], [""] * 6, [" "], ROWS[1], []]),
    "title": saved(above=[["Posts, March; all"], ["Text", "by Ann"], []], delimiter=";"),
    "two files joined": saved(ROWS[:1]) + saved(ROWS[1:]),
    "pandas": saved([[0, *row] for row in column("user_id", "007", "8.0")], ["", *HEADER]),
    "date and time apart": saved(
        [[*row[:3], *row[3].split(), *row[4:]] for row in ROWS],
        [*HEADER[:3], "Date", "Time", *HEADER[4:]],
    ),
    "guarded ids": saved(column("post_id", f'="{FIRST}"', f"'{SECOND}")),
    "null words": saved(column("parent_id", "NULL", FIRST)),
    "gone": saved(column("parent_id", "[deleted]", FIRST)),
    "joined with marks": "\ufeff".join(["", saved(ROWS[:1]), saved(ROWS[1:])]),
    "thousands": saved(column("like_count", "1,200", "0.0")),
    "xlsx": workbook(notes=[["Read me"]], posts=[["Export"], [], HEADER, *NAIVE]),
    "json lines": lines(*(row | {"created_at": str(row["created_at"])} for row in AS_NUMBERS)),
    "parquet": parquet(AS_NUMBERS),
}  # fmt: skip


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_rows(name):
    assert good(SPELLINGS[name]) == EXPECTED


@pytest.mark.parametrize(
    "times",
    [
        ("2020-03-25T11:00:00+01:00", "2020-04-03T23:05:00.000Z"),
        ("25/03/2020 10:00", "03/04/2020 23:05"),
        ("3/25/20 10:00 AM", "4/3/20 11:05 PM"),
        ("25.03.2020 10:00:00", "3.4.2020, 23:05"),
        ("2020/03/25 10:00", "2020/04/03 23:05"),
        ("March 25, 2020 at 10:00", "3 Apr 2020 7:05 pm EDT"),
        ("Wed Mar 25 10:00:00 +0000 2020", "Sat Apr 04 2020 01:05:00 GMT+0200 (CEST)"),
        ("1585130400", "1585955100000"),
    ],
)
def test_usual_dates(times):
    assert good(saved(column("created_at", *times))) == EXPECTED


@pytest.mark.parametrize(
    ("name", "value", "remedy"),
    [
        ("post_id", "1.23E+18", "formatted as text"),
        ("post_id", "1,23457E+18", "formatted as text"),
        ("parent_id", "1.2345678901234568e+18", "formatted as text"),
        ("parent_id", "1234567890123456768.0", "formatted as text"),
        ("post_id", "", "empty"),
        ("user_id", '{"id": 8}', "not an id"),
        ("created_at", "0000-01-01", "year"),
        ("created_at", "03/04/2020", "--dates day-first"),
        ("created_at", "15 May", "not a whole date"),
        ("created_at", "2020-02-30", "not a whole date"),
        ("created_at", "2020-03-01 10:00 IST", "known zone"),
        ("created_at", "43915.5", "not a whole date"),
        ("like_count", "1.2K", "digits alone"),
    ],
)
def test_a_bad_value_is_named_by_file_line_and_column(name, value, remedy):
    found = read(saved(column(name, ROWS[0][HEADER.index(name)], value)))
    (message,) = map(str, found.bad)
    assert message.startswith(f"posts.csv, line 4, column {name}: ") and remedy in message
    assert len(found.rows) == 1


def test_the_order_of_a_date_can_be_given():
    content = saved(column("created_at", "01/02/2020", "03/04/2020"))
    assert good(content, dates="day-first")[1]["created_at"].month == 4
    assert good(content, dates="month-first")[1]["created_at"].month == 3


def test_ids_that_lost_digits_are_refused_in_every_format():
    rounded = [{"post_id": float(FIRST)}]
    zeros = "post_id\n" + "".join(f"12345678901234{n}0000\n" for n in (1, 2, 3))
    for content in (
        workbook(a=[["post_id"], [int(FIRST)]]),
        parquet(rounded),
        lines(*rounded),
        zeros,
    ):
        found = read(content)
        assert len(found.rows) == 0 and "rounded the id" in found.bad[0].problem


def test_undecodable_bytes_are_located_and_an_encoding_mends_them():
    content = saved().encode("cp1252")
    with pytest.raises(InputError, match=r"posts\.csv, line 2, column text: .*--encoding cp1252"):
        read(content)
    assert good(content, encoding="cp1252") == EXPECTED


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("c,u,,a, b", "5 cells where 4"),
        ("c,u", "2 of 4 cells"),
        ("Total,,,", "totals"),
        ("a,other,,", "line 2 has the same post_id with another user_id"),
    ],
)
def test_a_malformed_row(row, problem):
    (bad,) = read(f"post_id,user_id,parent_id,text\na,u,,\n{row}\n").bad
    assert bad.line == 3 and problem in bad.problem


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("key,who\n1,2\n", "no column post_id. Its header has: 'key', 'who'"),
        ("post_id,text,Text\n1,a,b\n", "two columns called"),
        ('post_id,text\n1,"open\n2,b\n', "line 2: a quoted cell does not end"),
        (workbook(a=[HEADER], b=[HEADER]), "Name a --sheet"),
        (b"PK\3\4 cut", "as a workbook"),
        (b"PAR1 cut", "as Parquet"),
    ],
    ids=range(7),
)
def test_an_unusable_file(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_tabs_without_quoting_keep_their_quotes():
    rows = good('post_id\ttext\n1\t"Open\n2\t"Half" of it\n')
    assert [row["text"] for row in rows] == ['"Open', '"Half" of it']


def test_any_text_survives_any_separator():
    rng = random.Random(0)
    for separator in ",;\t|":
        texts = ["x" + "".join(rng.choices(",;\t|\"' \né=\\", k=12)) + "x" for _ in range(50)]
        texts.append("long" * 200_000)
        rows = good(saved(list(enumerate(texts)), ["id", "text"], delimiter=separator))
        assert [row["text"] for row in rows] == texts


def test_gzip_and_a_column_map(cli, workspace, tmp_path):
    path = tmp_path / "posts.csv.gz"
    path.write_bytes(gzip.compress(saved(header=["Key", *HEADER[1:5], "id"]).encode()))
    command = ("-C", workspace.path, "import", "posts", path)
    assert "Did you mean 'post_id'" in cli.fails(*command, "--map", "postid=Key")
    assert "no column 'Kee'" in cli.fails(*command, "--map", "post_id=Kee")
    cli(*command, "--map", "post_id=key", "--map", "text=")
    assert workspace.sql("SELECT DISTINCT text FROM posts") == [{"text": None}]
    cli(*command, "--map", "post_id=key", "--map", "like_count=id")
    assert workspace.sql(f"SELECT {', '.join(HEADER)} FROM posts ORDER BY 1") == EXPECTED
