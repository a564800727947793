"""The files that the docs' commands name. Each is made when a command first names it."""

import gzip
import shutil
import tarfile
import zipfile
from pathlib import Path

import openpyxl

from benchmarks.data import real_data
from tests.docs.pages import ROOT


def provide(words):
    for word in words:
        name = word.rpartition("=")[2].split("/")[0]
        if name in FILES and not Path(name).exists():
            FILES[name](Path(name))


def workbook(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


def _pheme(path):
    """The first threads of each class in each event."""
    whole = real_data("social/all-rnr-annotated-threads")
    for threads in whole.glob("*/*rumours"):
        for thread in sorted(threads.glob("[0-9]*"))[:15]:
            shutil.copytree(thread, path / thread.relative_to(whole))


def _pheme_archive(path):
    provide(["all-rnr-annotated-threads"])
    with tarfile.open(path, "w:bz2", compresslevel=1) as archive:
        archive.add("all-rnr-annotated-threads")


def _yelp(path):
    reviews = gzip.decompress((real_data("social/yelpchi") / "metadata.gz").read_bytes())
    path.mkdir()
    (path / "metadata").write_bytes(b"".join(reviews.splitlines(keepends=True)[::40]))


def _liar(path):
    path.mkdir()
    for part in real_data("facts/liar").glob("*.tsv"):
        (path / part.name).write_bytes(b"".join(part.read_bytes().splitlines(keepends=True)[:100]))


def _copied(name, part):
    return lambda path: shutil.copytree(real_data(name) / part, path)


def _gzipped(name, part):
    return lambda path: path.write_bytes(gzip.compress((real_data(name) / part).read_bytes(), 1))


def _zipped(name, part):
    def make(path):
        with zipfile.ZipFile(path, "w") as archive:
            archive.write(real_data(name) / part, Path(part).name)

    return make


_POSTS = [
    ("tweet_id", "author_id", "created_at", "text", "parent_id"),
    ("1001", "11", "2024-03-01 09:00", "The bridge is closed", None),
    ("1002", "12", "2024-03-01 09:05", "Is it?", "1001"),
]

FILES = {
    "examples": lambda path: path.symlink_to(ROOT / "examples"),
    "all-rnr-annotated-threads": _pheme,
    "PHEME_veracity.tar.bz2": _pheme_archive,
    "liar": _liar,
    "YelpChi": _yelp,
    "politifact": _copied("social/upfd", "politifact"),
    "search.jsonl.gz": _gzipped("social/api_payloads", "twitter_v2_twarc2/brexit.jsonl"),
    "posts.xlsx": lambda path: workbook(path, _POSTS),
    "pages": _copied("facts/factcheck-pages", "pages/africacheck.org"),
    "data.json.gz": _gzipped("facts/factcheck-feeds", "claimreview/data_commons_raw.json"),
    "notes-00000.zip": _zipped("social/community_notes", "2021/notes-00000.tsv"),
    "noteStatusHistory-00000.zip": _zipped(
        "social/community_notes", "2022/noteStatusHistory-00000.tsv"
    ),
    "facts.tsv": lambda path: path.write_text("Paris\tbe capital of\tFrance\n"),
}
