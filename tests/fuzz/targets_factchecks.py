"""ClaimReview in JSON and in pages, articles, lists of pages, Community Notes, and URLs."""

import gzip
import io
import json
import tempfile
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from rumorgraph.collectors.factchecks import notes
from rumorgraph.collectors.factchecks.pages import page_rulings
from rumorgraph.collectors.factchecks.records import find_rulings
from rumorgraph.collectors.factchecks.rows import Corrections, RulingRows
from rumorgraph.collectors.factchecks.streaming import json_pieces, parse_piece
from rumorgraph.collectors.http import Refused, Reply
from rumorgraph.collectors.payloads import TooLarge
from rumorgraph.collectors.stories.articles import NoArticle, read_article
from rumorgraph.collectors.stories.moves import destination, looks_shortened, went_astray
from rumorgraph.collectors.web.indexes import read_index
from rumorgraph.collectors.web.parsing import parse_html
from rumorgraph.schema import TABLES
from rumorgraph.store.transaction import conform
from rumorgraph.urls import canonical_url, host, read_link, site, story_id, unwrap
from tests.facts.samples import MICRODATA, article, check_page, feed, html, review, rss, sitemap
from tests.fuzz import Target

URL = "https://news.example/2024/bridge-planned-for-town"
MOON = review("moon", appearances=[URL, "t.co/a"], inLanguage="en", author={"name": "A"})
MOON["reviewRating"] |= {"ratingValue": 1, "bestRating": "5"}
RECORDS = [
    feed(MOON, review("sun", dateModified="May 3, 2024")),
    {"@graph": [MOON | {"reviewRating": {"@id": "#r"}}, {"@id": "#r", "name": "False"}]},
    {"claims": [{"text": "A", "claimReview": [{"url": URL, "textualRating": "False"}]}]},
    [{"claim_text": ["A"], "review_url": URL, "reviews": [{"original_label": "False"}]}],
    {name: {"value": URL} for name in ("ratingName", "link", "text", "citations")},
]
POLITIFACT = """<div class=m-statement--is-xlarge><a class=m-statement__name>A</a>
    <p class=m-statement__quote>It rose</p><p class=m-statement__desc>on May 3, 2024</p>
    <p class=m-statement__meter><img class=c-image__original alt=pants-fire></p></div>
    <div id=sources><p><a href="https://x.com/a/status/1">a post</a></p></div>"""
HEAD = f"""<link rel=canonical href="{URL}"><meta property="og:image" content="/a.png">
    <meta property="article:published_time" content="2024-04-02T09:30:00+02:00">
    <meta http-equiv=refresh content="0;URL=/b"><meta charset=utf-8>"""
NOTES = b"""noteId\ttweetId\tcreatedAtMillis\tclassification\tsummary
1\t20\t1700000000000\tMISINFORMED_OR_POTENTIALLY_MISLEADING\t"It &amp; that
"""
URLS = """http://m.example.com:80/2020/a%7e/amp/?utm_source=x&amp;id=2#!/b bücher.example/ü
    https://web.archive.org/web/2020id_/https://twitter.com/#!/jack/status/20?s=1
    https://www.google.com/url?q=https%3A%2F%2Fa-b.translate.goog%2Fc https://[::1]:81/a/../b
    https://l.facebook.com/l.php?u=https://facebook.com/a/posts/1?comment_id=2
    https://a.cdn.ampproject.org/c/s/youtu.be/abcdefghijk https://bsky.app/profile/a.b/post/c
    https://a.example/@b/123456789012345678 https://old.reddit.com/r/a/comments/b/c/d
    https://archive.ph/2020/t.me/s/abcd/1 https://href.li/?http://u:p@a.example/;jsessionid=1"""


def tokens(text):
    return tuple(text.encode().split())


def stored(rulings):
    """Asserts that the tables take them, and gives the ratings."""
    rows = RulingRows("fuzz")
    rows.add(rulings)
    tables = Corrections(Counter()).settled(rows.batch())
    found = {name: conform(TABLES[name], table).to_pylist() for name, table in tables.items()}
    return [row["rating"] for row in found.get("factchecks", ())]


def rulings(data):
    try:
        records = [parse_piece(piece) for piece in json_pieces(io.BytesIO(data))]
    except ValueError:
        return
    assert "Kept" in stored(find_rulings([records, review("last", "Kept")]))


def page(data):
    stored(page_rulings(parse_html(data), URL))


def story(data):
    reply = Reply(URL, body=data)
    pa.array([destination(reply, snapshot) for snapshot in (False, True)], pa.string())
    with suppress(NoArticle):
        conform(TABLES["stories"], [read_article(reply, URL, URL) | {"story_id": "a"}])


def index(data):
    found = read_index(data, URL)
    for entry in found.pages + found.indexes:
        pa.array([entry.url, entry.title, read_link(entry.url).canonical], pa.string())


def community_notes(data):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "notes")).write_bytes(data)
        if (columns := notes.columns_of(path)) == notes.STATUSES:
            list(notes.read_statuses(path, (), Counter()))
        elif columns:
            notes.newest(path)
            for note, ruling in notes.read_notes(path, {"1"}, Counter()):
                for table, row in notes.note_rows(note, ruling, "fuzz").items():
                    conform(TABLES[table], [row])


def notes_seeds():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("notes.tsv"), NOTES, zipfile.ZIP_DEFLATED)
    statuses = b'"noteId","currentStatus"\r\n1,CURRENTLY_RATED_HELPFUL\r\n'
    return [NOTES, gzip.compress(NOTES, mtime=0), packed.getvalue(), statuses]


def url(data):
    text = data.decode(errors="replace")
    link, other = read_link(text), read_link(URL)
    assert canonical_url(link.canonical) == link.canonical
    assert story_id(link.url) == link.story_id
    assert link.host is None or story_id(unwrap(text)) == link.story_id
    assert (host(text), site(text) is None) == (link.host, link.host is None)
    for pair in ((link, other), (other, link)):
        went_astray(*pair)
        looks_shortened(*pair)


def encoded(*texts):
    return lambda: [text.encode() for text in texts]


HTML = tokens(r"""
    <div> </div> <p> <script> </script> <table> <!-- --> <![CDATA[ &#1; &#xD800; <base/href=//>
    <html> <body> <svg> <a/href=http://[> <meta/charset=utf-16> \ud800 \u0000 [{ ",
""")
XML = tokens("""
    <url> </url> <loc> <item> </item> <entry> <!DOCTYPE <![CDATA[ ]]> &#0; &#xD800; &#99999999999;
    xmlns:a="b" <?xml encoding="utf-16" 0000 9999 +9999 type="xhtml" mode="base64"
""")
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="html">A</title>
    <link href="{URL}"/><updated>2024-05-01T00:00:00Z</updated></entry></feed>"""
TARGETS = {
    "claimreview-json": Target(
        rulings,
        encoded(*map(json.dumps, RECORDS)),
        words=tokens("""@value @id @graph url name sameAs firstAppearance claimReviewed
            mainEntityOfPage dateCreated sdLicense appearances &amp; <b> 1e999"""),
    ),
    "claimreview-page": Target(
        page,
        encoded(check_page(MOON, RECORDS[1]), html(MICRODATA, HEAD), html(POLITIFACT)),
        (TooLarge,),
        HTML + tokens("<i/itemscope/itemprop=author> <b/itemprop=claimReviewed>"),
    ),
    "article": Target(story, encoded(article("Town", HEAD)), (TooLarge,), HTML),
    "sitemap-and-feed": Target(
        index,
        encoded(
            sitemap({URL: "2024-05-01"}),
            sitemap({URL: "2024"}, "sitemapindex", "sitemap"),
            rss({URL: ("A", "Wed, 01 May 2024 10:00:00 -0400")}),
            ATOM,
            html(f'<a href="{URL}-2">A</a><a rel=next href="?page=2">Older</a>'),
        ),
        (TooLarge, Refused),
        XML,
    ),
    "community-notes": Target(community_notes, notes_seeds, (ValueError,), (b"\xff\xfe", b"PK")),
    "url": Target(
        url,
        encoded(*URLS.split()),
        (),
        tokens("""http:// https:// www. m. amp /amp .amp %2F %25 %2e /.. /. #! #/ ?u= xn-- :443 @
            web.archive.org/web/1/ google.com/amp/ x.com /status/1 &amp; ;jsessionid=
            .translate.goog \u00ad \u3002 \u2028 \x85"""),
    ),
}
