"""Each real set against the counts that were measured on its files.

A count is a sum of terms: `posts` is a table's rows, `label:X` and `kind:X` (of the posts in
stories) are rows with that value, `?words` is what the import counted under a reason with these
words, and anything that starts with SELECT is a query.
"""

import pytest

from benchmarks.data import ARCHIVES
from tests.imports.samples import dump

pytestmark = pytest.mark.real


def rows(source, condition="true", what="count(*)"):
    return f"SELECT {what} FROM {source} WHERE {condition}"


def labels(**counts):
    return {f"label:{name.replace('_', '-')}": count for name, count in counts.items()}


def sides(scheme="default", **counts):
    query = "scheme = '{}' AND split = '{}'"
    return {rows("published_splits", query.format(scheme, s)): n for s, n in counts.items()}


def by(table, column, **counts):
    return {rows(table, f"{column} = '{value}'"): count for value, count in counts.items()}


EVENTS = rows("events", what="count(DISTINCT event)")
MERGED = "?repeated stories merged"
TWITTER15 = ["social/rumor_detection_acl2017", "social/rumor_rvnn"]
SETS = {
    "pheme": ("pheme", ["social/all-rnr-annotated-threads"], {
        "stories": 5718, "posts": 99258, "users": 47639, EVENTS: 7, "?copies of the source": 772,
        "?absent from the structure": 2762, "?without a file": 1, "?several tops": 83,
    } | labels(non_rumour=3680, true=973, false=518, unverified=547)),
    "scheme": ("pheme", ["social/pheme-rumour-scheme-dataset"], {
        "stories": 264, "kind:repost": 43125, "shares": 4677 + 43125, "?file of retweets": 13,
        "follows + ?self-follows": 87370, "follows + ?self-follows + ?repeated follows": 89818,
    } | labels(true=128, false=49, unverified=87)),
    "twitter15": ("twitter15", TWITTER15, {
        "stories": 1490, "shares": 599196, "users": 480987, EVENTS: 298, "?repeated lines": 17169,
        "?self-loops": 732, "?re-rooted": 8,
    } | labels(non_rumor=374, false=370, true=372, unverified=374)
      | sides("fold0", train=1194, test=296)),
    "twitter16": ("twitter16", TWITTER15, {
        "stories": 818, "shares": 347828, "users": 289675, EVENTS: 182, "?repeated lines": 10549,
        "?self-loops": 450, "?re-rooted": 9,
    } | labels(non_rumor=205, false=205, true=207, unverified=201)),
    "rumoureval2017": ("rumoureval", ["social/rumoureval2017"], {
        "stories": 287, "posts": 5123, "users": 3557, "?structure without a file": 316,
    } | labels(true=135, false=59, unverified=93) | sides(train=263, test=24)
      | by("stances", "stance", support=906, deny=393, query=416, comment=3408)),
    "rumoureval2019": ("rumoureval", ["social/rumoureval2019"], {
        "stories": 343 + 65, rows("posts", "post_id ^@ 'x:'"): 6189, "?only an id": 90,
        rows("posts", "post_id ^@ 'reddit:'"): 1895, rows("users", "user_id ^@ 'x:'"): 4453,
    } | labels(true=175, false=123, unverified=110) | sides(train=293, val=34, test=81)
      | by("stances", "stance", support=1086, deny=539, query=560, comment=5899)),
    "fakenewsnet index": ("fakenewsnet", ["social/fakenewsnet_csv/dataset"], {
        "label:fake": 432, "shares": 165352, "posts": 164892, rows("stories", "url IS NULL"): 4,
    }),
    "fakenewsnet subset": ("fakenewsnet", ["social/fakenewsnet_csv/upfd_subset"], {
        "shares + ?repeated within a story": 12635 + 9870 + 71311 + 165578,
    } | labels(fake=158 + 2732, real=157 + 2732)),
    "fakenewsnet 2018": ("fakenewsnet", ["social/fakenewsnet_v1"], {
        "given_edges": 22779 + 32791, rows("given_edges", what="sum(weight)"): 25240 + 37259,
        rows("given_edges", "dataset LIKE '%buzzfeed'", "count(DISTINCT source_id)"): 15257,
        rows("stories", "published_at IS NULL"): 49 + 76,
    } | labels(fake=211, real=211)),
    "fakenewsnet content": ("fakenewsnet", ["social/fakenewsnet_politifact_content"], {
        f"stories + {MERGED}": 951, "label_conflicts": 2, "?without text": 131,
    } | labels(fake=400, real=551)),
    "fakenewsnet sample": ("fakenewsnet", ["social/fakenewsnet_gossipcop_sample"], {
        "label:real": 5, "shares": 216 + 13, "kind:repost": 13, "users": 158, "follows": 168213,
        "?empty lists": 3, "posts + ?also in a story": 216 + 13 + 29090,
    }),
    "hpn": ("fakenewsnet-hpn", ["social/nx_network_data"], {
        "shares + ?repeated within a story": 367919 + 321632 + 134587,
    } | labels(fake=350 + 369, real=276 + 695)),
    "upfd": ("upfd", ["social/upfd"], {
        "stories + posts": 41054, "given_features": 41054, "shares": 40740, "users": 30812,
        rows("members", "given_id ^@ 'politifact'"): 314,
    } | labels(fake=157, real=157) | sides(train=62, val=31, test=221)),
    "weibo": ("weibo-ced", ["social/CED_Dataset"], {
        "kind:repost + ?repeated within a story": 483617 + 791563, "?repeated within": 724,
        "?without a year": 74, "?without a profile": 87,
    } | labels(rumour=1538, non_rumour=1849)),
    "fang": ("fang", ["social/fang"], {
        "users": 54461, "shares": 83798, "?repeated lines": 69,
        rows("published_splits", "scheme = 'train70'"): 1037,
    } | labels(fake=448, real=606) | by(
        "given_edges", "relation", report=34243, support_neutral=17373, support_negative=10281,
        deny=4876, cites=3707, publishes=1054,
    )),
    "fakehealth": ("fakehealth", ["social/fakehealth"], {
        "stories": 599 + 1638 + 7, "?without an article file": 7, "given_labels": 0,
        "shares + ?repeated within a story": 47338 + 1575 + 16959,
    }),
    "coaid": ("coaid", ["social/coaid"], {
        "shares + ?repeated within a story": 160667 + 135333 + 22, "?only by their replies": 22,
    } | labels(fake=894 + 28, real=3610 + 454)),
    "yelp": ("yelp", ["social/yelpchi"], {
        "kind:review": 67395, "users": 38063, "stories": 201,
    } | by("post_labels", "label", filtered=8919)),
    "op-spam": ("op-spam", ["social/op_spam_v1.4"], {
        "kind:review": 1600, rows("posts", what="count(DISTINCT text)"): 1596,
    } | labels(deceptive=800, truthful=800)),
    "liar": ("liar", ["facts/liar"], sides(train=10269, val=1284, test=1283)),
    "liar-plus": ("liar", ["facts/liar-plus"], sides(val=1284, test=1267)),
    "horne": ("horne", ["facts/horne2017"], {
        rows("stories", "title IS NULL"): 0,
    } | labels(fake=48 + 75, real=53 + 75, satire=75)),
    "fa-kes": ("fa-kes", ["facts/fa-kes"], {
        f"stories + {MERGED}": 804, "label:real + label:fake + ?repeated labels": 427 + 377,
    }),
    "isot": ("isot", ["facts/isot-sample"], {f"label:real + {MERGED}": 989, "label:fake": 1413}),
    "fnc1": ("fnc1", ["facts/fnc-1"], {
        "links + ?repeated pairs + ?two stances": 49972 + 25413,
    } | sides(train=1683, test=904)),
    "emergent": ("emergent", ["facts/emergent"], {"claims": 300} | sides(train=2071, test=524)
        | by("links", "relation", supports=992 + 246, discusses=775 + 187, denies=304 + 91)
        | by("factchecks", "rating", true=63, false=112, unknown=125)),
}  # fmt: skip


def measured(workspace, counted, term):
    name, _, value = term.partition(":")
    if term.startswith("?"):
        return sum(count for reason, count in counted.items() if term[1:] in reason)
    if name in ("label", "kind"):
        source = "given_labels" if name == "label" else "shares JOIN posts USING (post_id)"
        term = rows(source, f"{name} = '{value}'")
    (row,) = workspace.sql(term if term.startswith("SELECT") else rows(term))
    return next(iter(row.values()))


@pytest.mark.parametrize("name", SETS)
def test_counts(workspace, data, name):
    format, paths, expected = SETS[name]
    parts = [path.split("/") for path in paths]
    folders = [data("/".join(part[:2])).joinpath(*part[2:]) for part in parts]
    counted = workspace.import_(format, *folders)["counted"]
    assert expected == {
        total: sum(measured(workspace, counted, term) for term in total.split(" + "))
        for total in expected
    }
    assert workspace.sql("FROM stories ANTI JOIN members USING (story_id)") == []
    assert workspace.sql("FROM shares ANTI JOIN posts USING (post_id)") == []
    assert workspace.sql("FROM datasets WHERE citation IS NULL OR licence IS NULL") == []


def test_an_archive_as_downloaded_is_known_again_as_a_folder(workspace, data):
    assert workspace.import_("upfd", ARCHIVES / "social/upfd.tar.xz")["tables"]["stories"] == 314
    assert not workspace.import_("upfd", data("social/upfd"))["changed"]


def test_recorded_dumps(workspace, data):
    folder = data("social/api_payloads") / "twitter_v2_twarc2"
    workspace.import_("twarc", folder / "noflat.jsonl")
    from_pages = dump(workspace, "posts", "shares")
    flat = type(workspace)(workspace.path / "flat")
    flat.import_("twarc", folder / "flat.jsonl")
    assert len(from_pages["posts"]) > 100
    assert dump(flat, "shares")["shares"] == from_pages["shares"]
    assert workspace.import_("twarc", folder)["counted"]["cut last lines skipped"] == 1
    assert workspace.build("propagation")["nodes"] == workspace.status()["tables"]["shares"]
