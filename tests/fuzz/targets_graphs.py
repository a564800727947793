"""Moments of snapshots, texts that are compared, and names that are written into a card."""

import pyarrow as pa
from markdown_it import MarkdownIt

from rumorgraph.builders.timed.options import TimeOptions
from rumorgraph.exporters.card import _text
from rumorgraph.graphs.splits.duplicates import near_duplicates
from tests.fuzz import Target

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TEXTS = (
    b"RT @ann: the bridge [fell](http://a.example) *at* _noon_",
    "<b>橋が落ちた</b> `&amp;`".encode(),
)


def moments(data):
    found = TimeOptions.parse({"snapshots": data.decode(errors="replace")}, "here").snapshots
    assert list(found) == sorted(set(found))


def copies(data):
    text = "one two three four " + data.decode(errors="replace")
    assert near_duplicates(pa.array([text, None, text])).tolist() == [[0], [2]]


def card(data):
    cell = _text(data.decode(errors="replace"))
    tokens = MARKDOWN.parse(f"| a |\n|---|\n| {cell} |")
    assert [token.type for token in tokens].count("td_open") == 1
    assert {part.type for token in tokens for part in token.children or ()} == {"text"}


TARGETS = {
    "moments": Target(moments, lambda: [b"1, 6,24", b"2026-03-01,2026-04-01T10:00+01:00"]),
    "copies": Target(copies, lambda: TEXTS),
    "card": Target(card, lambda: TEXTS, words=(b"~~", b"__", b"![", b"\\", b"|", b"<", b"\n")),
}
