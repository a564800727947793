"""Input past a limit is refused with its cause, under a cap on memory and CPU time."""

import gzip
import io
import json
import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.imports.samples import lines, pheme, tweet
from tests.imports.test_tables import workbook

MB = 1 << 20
CAPPED = """
import json, os, resource, sys
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
from rumorgraph import Workspace
from rumorgraph.errors import InputError
said = {}
for format, path in json.loads(sys.argv[2]):
    try:
        Workspace(sys.argv[1], memory="1GB").import_(format, path)
    except InputError as error:
        said[os.path.basename(path)] = str(error)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([said, int(peak.split()[1]) / 1024]))
"""


def repeated(start, part, megabytes):
    """A gzip file may have many members, so a long one is quick to make."""
    return gzip.compress(start) + gzip.compress(part * (MB // len(part))) * megabytes


def header(name, size, kind=tarfile.REGTYPE):
    member = tarfile.TarInfo(name)
    member.size, member.type = size, kind
    return member.tobuf()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return file.getvalue()


def with_a_far_cell():
    with zipfile.ZipFile(io.BytesIO(workbook(a=[["id"], ["1"]]))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    return zipped({name: xml.replace(b'"A2"', b'"XFD1048576"') for name, xml in parts.items()})


def cases():
    deep = "[" * 100_000 + "]" * 100_000
    return {
        "line.csv.gz": ("posts", repeated(b"id\n", b"a", 4000), "line over the limit of 32 MB"),
        "quote.csv.gz": ("posts", repeated(b'id\n"', b"a" * 999 + b"\n", 4000), "a quoted cell"),
        "wide.csv": ("posts", "id" + ",a" * 100_000, "over 2,000 columns"),
        "keys.jsonl": ("posts", lines(*({f"k{n}": 1} for n in range(9999))), "over 2,000 columns"),
        "deep.jsonl": ("posts", f'{{"id": 1}}\n{{"id": {deep}}}', "line 2: it is not one JSON"),
        "list.json.gz": ("posts", repeated(b"[", b'{"id": 1},', 400), "save it as JSON Lines"),
        "far.xlsx": ("posts", with_a_far_cell(), "row 1,048,576 and column 16,384"),
        "dump.gz": ("twarc", repeated(b"{", b" ", 4000), "line over the limit of 32 MB"),
        "nested": ("twarc", f'{lines(tweet(0, 1))}{{"a": {deep}}}\n', "line 2: it is not a page"),
        "junk": ("twarc", "{a\n" * 100_000, "many lines that are not of X's API"),
        "large.tgz": ("posts", repeated(header("a.csv", 4000 * MB), b"a", 4000), "unpacks to more"),
        "name.tgz": ("posts", repeated(header("a", 4000 * MB, b"L"), b"a", 4000), "header is over"),
        "many.tgz": ("posts", repeated(b"", header("a", 0, b"5"), 30), "members, the limit"),
        "folders.zip": ("posts", zipped({"a/" * 2000 + "b": ""}), "limit of 64 folders"),
        "nameless.zip": (
            "posts",
            zipped({"name": ""}).replace(b"name", b"\0ame"),
            "would lie outside",
        ),
        "clash.zip": ("posts", zipped({"a": "", "a/b": ""}), "Cannot unpack"),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_refusals_are_quick_and_small(tmp_path):
    asked, expected = [], {}
    for name, (format, content, expected[name]) in cases().items():
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        asked.append((format, str(tmp_path / name)))
    (structure,) = pheme(tmp_path / "threads").rglob("structure.json")
    structure.write_text('{"1":' * 100_000 + "[]" + "}" * 100_000)
    asked.append(("pheme", str(tmp_path / "threads")))
    expected["threads"] = "structure.json"

    command = [sys.executable, "-c", CAPPED, tmp_path / "workspace", json.dumps(asked)]
    said, peak_mb = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    for name, words in expected.items():
        assert words in said[name], name
    assert peak_mb < 600 and not (tmp_path / "workspace").exists()
