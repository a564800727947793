import gzip
import io
import json
import random

import pytest

from rumorgraph.collectors.archives import claimreview
from rumorgraph.collectors.factchecks import streaming
from rumorgraph.collectors.factchecks.pages import page_rulings
from rumorgraph.collectors.factchecks.records import find_rulings
from rumorgraph.collectors.web.dates import read_date
from rumorgraph.collectors.web.parsing import parse_html
from rumorgraph.errors import InputError
from tests.facts.samples import MICRODATA, check_page, feed, html, review

STORY = "https://news.example/2024/moon"
MOON = review("moon", appearances=[STORY])
SCRIPT = '<script type="application/ld+json">{}</script>'.format
GRAPH = [MOON | {"reviewRating": {"@id": "#r"}}, {"@id": "#r", "alternateName": "False"}]
FORMS = {
    "feed.json": json.dumps(feed(MOON)),
    "array.json": "\ufeff" + json.dumps([MOON], indent=2),
    "lines.jsonl": f"{{}}\n\n{json.dumps(MOON)}\r\n",
    "windows.json": json.dumps(MOON).encode("utf-16"),
    "feed.json.gz": gzip.compress(json.dumps(feed(MOON)).encode()),
    "half-emoji.json": json.dumps(feed(MOON | {"name": "\udc00 \\ud83d \ud83d"})),
    "odd-numbers.json": json.dumps(feed(MOON | {"a": 10**30, "b": float("nan")})),
    "page": check_page(MOON),
    "graph.html": check_page({"@graph": GRAPH}),
    "list.html": check_page([{"@type": "WebSite"}, MOON]),
    "comma.html": html(head=SCRIPT(json.dumps(MOON)[:-1] + ",}")),
    "cdata.html": html(head=SCRIPT(f"//<![CDATA[\n{json.dumps(MOON)};\n//]]>")),
    "newline.html": html(head=SCRIPT(json.dumps(MOON).replace("moon story", "moon\nstory"))),
    "microdata.html": html(MICRODATA),
    "both.html": check_page(MOON, body=MICRODATA),
}


def save(folder, name, content):
    content = json.dumps(content) if isinstance(content, dict | list) else content
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_ruling(workspace, tmp_path, name):
    workspace.import_("claimreview", save(tmp_path, name, FORMS[name]))
    query = """SELECT text, rating, factchecks.url, published_at::DATE::TEXT,
        appearances.url AS story
        FROM claims JOIN factchecks USING (claim_id) JOIN appearances USING (claim_id)"""
    assert [list(row.values()) for row in workspace.sql(query)] == [
        ["The moon story is real", "False", MOON["url"], "2024-05-01", STORY]
    ]


def test_one_ruling_from_many_files_is_one_row_and_a_repeat_changes_nothing(cli, tmp_path):
    saved = tmp_path / "saved"
    saved.mkdir()
    for name, content in (FORMS | {"about.html": html()}).items():
        save(saved, name, content)
    result = cli.json("-C", tmp_path / "new", "import", "claimreview", saved)
    assert result["tables"] == {"claims": 1, "factchecks": 1, "appearances": 1, "stories": 1}
    assert result["notes"] == ["No ruling in about.html."]
    assert not cli.json("-C", tmp_path / "new", "import", "claimreview", saved)["changed"]


def test_an_old_copy_never_undoes_a_correction(workspace, tmp_path):
    corrected = review("moon", "True", dateModified="2024-06-01")
    for number, content in enumerate(([corrected, MOON], [MOON])):
        workspace.import_("claimreview", save(tmp_path, f"{number}.json", content))
        assert workspace.sql("SELECT rating FROM factchecks") == [{"rating": "True"}]


def test_two_ratings_of_one_date_both_stand_and_give_no_label(web, tmp_path):
    web.recipe({})
    web.workspace.import_("claimreview", save(tmp_path, "a.json", [MOON, review("moon", "True")]))
    web.workspace.label()
    assert web.column("SELECT rating FROM factchecks ORDER BY 1") == ["False", "True"]
    assert web.labelled() == {}


@pytest.mark.parametrize("size", range(90, 110))
def test_records_are_whole_wherever_a_piece_ends(monkeypatch, size):
    monkeypatch.setattr(streaming, "PIECE_BYTES", size)
    records = [{"a": '\\"]}' * n + "\\" * n, "b": [{"c": "é{"}] * n} for n in range(30)]
    lines = "\n".join(map(json.dumps, records))
    for text in (json.dumps(records), json.dumps({"claims": records}, ensure_ascii=False), lines):
        pieces = streaming.json_pieces(io.BytesIO(text.encode()))
        assert [one for piece in pieces for one in streaming.parse_piece(piece)] == records


def test_entries_for_one_ruling_in_different_shards_are_settled(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(claimreview, "PIECE_BYTES", 1)
    entries = [
        review("sun", "True", dateModified="2024-06-01"),
        MOON,
        review("sun", "False", [STORY]),
    ]
    paths = [save(tmp_path, f"{n}.html", check_page(one)) for n, one in enumerate(entries)]
    paths.append(save(tmp_path, "3.json", review("moon", "True", [STORY + "-2"])))
    workspace.import_("claimreview", *paths)
    found = workspace.sql(
        "SELECT factchecks.url[-3:] AS name, rating, appearances.url FROM factchecks"
        " LEFT JOIN appearances USING (factcheck_id) ORDER BY ALL"
    )
    assert [tuple(row.values()) for row in found] == [
        ("oon", "False", STORY),
        ("oon", "True", STORY + "-2"),
        ("sun", "True", None),
    ]


def test_claims_that_differ_in_a_sign_or_a_vowel_mark_stay_apart(workspace, tmp_path):
    texts = ["It rose 1.5%", "It rose 15%", "It rose -15%", "दिन", "दान"]
    path = save(tmp_path, "a.json", [MOON | {"claimReviewed": text} for text in texts])
    assert workspace.import_("claimreview", path)["tables"]["claims"] == len(texts)


@pytest.mark.parametrize(
    "item",
    [
        {"appearance": "a.com/1 https://b.com/x,y"},
        {"appearance": [None, {"url": "a.com/1,https://b.com/x,y"}]},
        {"firstAppearance": {"url": ["a.com/1"]}, "url": "https://b.com/x,y"},
        [
            {
                "appearance": [["a.com/1"], {"@id": "https://b.com/x,y"}],
                "author": {"sameAs": "c.com"},
            }
        ],
    ],
)
def test_the_shapes_of_appearances(item):
    (ruling,) = find_rulings(MOON | {"itemReviewed": item})
    assert ruling.appearances == ["a.com/1", "https://b.com/x,y"]


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("2020-03-27T10:46:13+0200", "2020-03-27 08:46"),
        ("2020-6-3 20:02 IST", "2020-06-03 00:00"),
        ("Wed, 01 May 2024 10:00:00 -0400", "2024-05-01 14:00"),
        ("on Monday, November 18th, 2019 at 11:08 a.m.", "2019-11-18 00:00"),
        ("By April May • Sept. 3, 2021", "2021-09-03 00:00"),
        ("23/04/2020", "2020-04-23 00:00"),
        ("03/04/2020", None),
        ("0001-01-01T00:00:00+05:00", None),
        ("2109-01-01", None),
        ("yesterday", None),
    ],
)
def test_dates(text, time):
    found = read_date(text)
    assert (found and f"{found:%Y-%m-%d %H:%M}") == time


def test_a_block_that_is_cut_short_is_not_completed():
    text = json.dumps(review("moon", "True? No, it is false"))
    assert page_rulings(parse_html(SCRIPT(text[: text.index("?")]).encode()), None) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(feed(MOON, MOON))[:-30], "not whole, valid JSON"),
        ("[" * 100_000, "limit of 64 levels"),
        (lambda: '[{"' + "a" * (33 << 20), "limit of 32 MB"),
        (lambda: "<p>" * (4 << 20), "limit of 10 MB"),
        ("", "nothing to import"),
        (b"\x89PNG\0\xff", "nothing to import"),
        (json.dumps(MOON | {"reviewRating": None}), "1 ruling without a rating"),
    ],
    ids=lambda value: "" if len(str(value)) > 30 else None,
)
def test_bad_files_are_refused_by_name(workspace, tmp_path, content, message):
    path = save(tmp_path, "bad.json", content() if callable(content) else content)
    with pytest.raises(InputError, match=message) as refusal:
        workspace.import_("claimreview", path)
    assert "bad.json" in str(refusal.value)
    assert workspace.sql("FROM claims") == []


ODD = [
    None,
    "",
    "x\0\ud800",
    0,
    -1,
    1e308,
    True,
    "NaN",
    [],
    {},
    [[]],
    [{"url": 1}],
    "http://[",
    MOON,
]


def scrambled(value, draw):
    if draw.random() < 0.15:
        return draw.choice(ODD)
    if isinstance(value, dict):
        return {key: scrambled(inner, draw) for key, inner in value.items()}
    return [scrambled(inner, draw) for inner in value] if isinstance(value, list) else value


def test_no_value_of_any_type_stops_an_import(workspace, tmp_path):
    draw = random.Random(0)
    full = MOON | {"author": {"name": "A"}, "inLanguage": "en", "sdLicense": "a", "name": "A"}
    full["reviewRating"] = {"alternateName": "False", "ratingValue": 1, "bestRating": 5}
    google = {"text": "A", "claimReview": [{"url": STORY, "textualRating": "False"}]}
    records = [scrambled(draw.choice([full, google, {"@graph": GRAPH}]), draw) for _ in range(3000)]
    pages = "".join(SCRIPT(json.dumps(record)) for record in records[:300])
    save(tmp_path, "a.json", records)
    save(tmp_path, "a.html", pages)
    workspace.import_("claimreview", tmp_path / "a.json", tmp_path / "a.html")
    assert {"text": MOON["claimReviewed"]} in workspace.sql("SELECT text FROM claims")
    assert workspace.sql("FROM factchecks WHERE rating IS NULL OR claim_id IS NULL") == []


@pytest.mark.timeout(120)
@pytest.mark.parametrize(
    "page",
    [
        "<div>" * 3000,
        "<div itemscope><b itemprop=claimReviewed>x" * 900 + "<i>y</i>" * 1000,
        "<div class=article__statement><p class=statement__text>a</p>" * 500 + "<i>x</i>" * 5000,
        SCRIPT('{"claimReviewed":' + "[" * 90_000 + "}"),
    ],
    ids=["depth", "microdata", "blocks", "json"],
)
def test_deep_nesting_does_not_hide_the_ruling_before_it(page):
    rulings = page_rulings(parse_html((SCRIPT(json.dumps(MOON)) + page).encode()), None)
    assert [ruling.rating for ruling in rulings if ruling.rating] == ["False"]


def test_a_page_is_read_in_the_encoding_that_it_declares():
    page = '<meta http-equiv=Content-Type content="text/html; charset=koi8-r"><p>Луна</p>'
    assert parse_html(page.encode("koi8-r")).text_content() == "Луна"
