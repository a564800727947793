"""rumorgraph.toml, down to each source's and platform's own table."""

import tempfile
from importlib.resources import files
from pathlib import Path

from rumorgraph.collectors.session import Session
from rumorgraph.recipe import read_recipe
from rumorgraph.store import Store
from tests.fuzz import Target

FULL = b"""
[sources.google]
publishers = ["politifact.com"]
[sources.mine]
kind = "crawl"
start = ["https://example.org/feed"]
rules = [{ claim = "h1::text", rating = ".r img::attr(alt)", ratings = { f = "False" } }]
[sources.controls]
outlets = ["https://example.org/"]
[sources.community_notes]
[claims]
since = 2020-01-01
until = "2024-12-31"
languages = ["en"]
exclude_publishers = ["example.com"]
stories = { delay = 0.5, wayback_url = "http://127.0.0.1:9" }
[platforms]
x = { budget = 10 }
mastodon = { server = "https://example.social" }
reddit = {}
[collect]
contact = "a@example.org"
allow_origins = ["http://127.0.0.1:9"]
connect_to = { ".example" = "http://127.0.0.1:9" }
[labels]
classes = { mixed = false }
publishers."example.org" = { "Needs a nap" = "Mostly False" }
"""
WORDS = (
    *(b"[[", b"]]", b"{a=", b"a.", b" = ", b"true", b"inf", b"1e400", b"0001-01-01", b"\\ud800"),
    *(b"\\u0000", b'"""', b"9999-12-31", b":not(", b" > ", b"::attr(", b"http://[", b"xn--", b"~"),
)


def recipe(data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "recipe").write_bytes(data)
        Session(read_recipe(folder / "recipe"), folder, Store(folder)).close()


def seeds():
    return [FULL, files("rumorgraph.recipe").joinpath("new.toml").read_bytes()]


TARGETS = {"recipe": Target(recipe, seeds, words=WORDS)}
