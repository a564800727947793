"""Every import format through the CLI and the API, and a dump beside `twarc2 network`.

    python -m benchmarks.importing [--only WORD ...] [--scale N] [--seed N] [--twarc2 PATH]

CLI times are whole processes. API times are the call alone, in a process that has loaded the
package. It runs first, and so pays for files that are not in the page cache. Memory is
the peak of the CLI's largest process. `--only posts users follows --scale 10`
gives 10 million posts, 2 million users and 20 million follows.
"""

import argparse
import os
import random
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import real_data
from benchmarks.measure import Measured, process, rumorgraph

REAL = {
    "pheme": "social/all-rnr-annotated-threads",
    "twitter15": "social/rumor_detection_acl2017",
    "twitter16": "social/rumor_detection_acl2017",
    "rumoureval": "social/rumoureval2019",
    "weibo-ced": "social/CED_Dataset",
    "fakenewsnet": "social/fakenewsnet_csv",
    "fakenewsnet-hpn": "social/nx_network_data",
    "upfd": "social/upfd",
    "fang": "social/fang",
    "fakehealth": "social/fakehealth",
    "coaid": "social/coaid",
    "yelp": "social/yelpchi",
    "op-spam": "social/op_spam_v1.4",
    "community-notes": "social/community_notes",
    "claimreview": "facts/factcheck-feeds/claimreview",
    "liar": "facts/liar",
    "isot": "facts/isot-sample",
    "fa-kes": "facts/fa-kes",
    "horne": "facts/horne2017",
    "fnc1": "facts/fnc-1",
    "emergent": "facts/emergent",
}
# The format, the file's ending, what is counted, and the usual size.
GENERATED = [
    ("posts", ".csv", "rows", 100_000),
    ("posts", ".parquet", "rows", 100_000),
    ("posts", ".jsonl", "rows", 30_000),
    ("users", ".csv.gz", "rows", 20_000),
    ("follows", ".csv", "rows", 200_000),
    ("stories", ".csv", "rows", 10_000),
    ("claims", ".csv", "rows", 10_000),
    ("twarc", ".jsonl", "tweets", 20_000),
    ("twitter15", "", "trees", 300),
]
PEER_TWEETS = 100_000
_PEER = ("twarc", "twarc-network", "setuptools<81")  # it needs an old setuptools, so its own venv
_API = """
import sys, time
from rumorgraph import Workspace
workspace = Workspace(sys.argv[1])
start = time.perf_counter()
workspace.import_(*sys.argv[2:])
print(time.perf_counter() - start)
"""


def both_ways(format: str, path: Path) -> tuple[Measured, str]:
    """The CLI's run, and a cell of the table."""
    with TemporaryDirectory() as scratch:
        alone = float(
            process(sys.executable, "-c", _API, Path(scratch, "api"), format, path).stdout
        )
        whole = rumorgraph("-C", Path(scratch, "cli"), "import", format, path)
    return whole, f"{whole.seconds:.1f} ({alone:.1f})"


def generated(format: str, size: int, path: Path, seed: int) -> Path:
    """By another process, whose memory would else count as that of each later child."""
    process(sys.executable, "-m", "benchmarks.import_inputs", format, size, path, seed)
    return path


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")


def time_real(formats: list[str]) -> None:
    heading("real set", "seconds by CLI (by API)", "CPU seconds", "peak MB")
    for format in formats:
        group, name, *inside = REAL[format].split("/")
        whole, cell = both_ways(format, real_data(f"{group}/{name}").joinpath(*inside))
        row(f"`{format}`", cell, f"{whole.cpu_seconds:.1f}", f"{whole.peak_mb:,.0f}")
    if "pheme" in formats and hasattr(os, "posix_fadvise"):  # its 100,000 files make a difference
        evict(path := real_data(REAL["pheme"]))
        with TemporaryDirectory() as scratch:
            cold = rumorgraph("-C", scratch, "import", "pheme", path)
        figures = f"{cold.seconds:.1f}", f"{cold.cpu_seconds:.1f}", f"{cold.peak_mb:,.0f}"
        row("`pheme`, its files' content not in the page cache", *figures)


def evict(folder: Path) -> None:
    for parent, _, names in os.walk(folder):
        for name in names:
            with Path(parent, name).open("rb", buffering=0) as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def time_generated(inputs: list[tuple[str, str, str, int]], scale: float, seed: int) -> None:
    heading(f"generated, seed {seed}", "usual size", "a tenth", "usual", "10x", "growth", "peak MB")
    for format, ending, unit, usual in inputs:
        runs = []
        for share in (0.1, 1, 10):
            with TemporaryDirectory() as scratch:
                size, path = round(usual * scale * share), Path(scratch, f"input{ending}")
                runs.append(both_ways(format, generated(format, size, path, seed)))
        (middle, _), (last, _) = runs[1:]
        name, growth = f"`{format}` {ending}".strip(), f"{last.seconds / middle.seconds:.1f}x"
        cells = (cell for _, cell in runs)
        row(name, f"{usual * scale:,.0f} {unit}", *cells, growth, f"{last.peak_mb:,.0f}")


def time_peer(twarc2: str | None) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if not twarc2:
            venv.create(folder / "peer")
            pip = (sys.executable, "-m", "pip", "--python", folder / "peer/bin/python")
            process(*pip, "install", "--quiet", *_PEER)
            twarc2 = str(folder / "peer/bin/twarc2")
        dump = generated("twarc", PEER_TWEETS, folder / "dump.jsonl", 0)
        offline = ("--bearer-token", "unused", "--log", folder / "log")
        runs = {
            "import twarc": rumorgraph("-C", folder / "dump", "import", "twarc", dump),
            "build propagation": rumorgraph("-C", folder / "dump", "build", "propagation"),
            "twarc2 network": process(twarc2, *offline, "network", dump, folder / "network.html"),
        }
    heading(f"{PEER_TWEETS:,} tweets", "seconds", "CPU seconds", "peak MB")
    for name, run in runs.items():
        row(f"`{name}`", f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{run.peak_mb:,.0f}")
    *ours, peer = (run.seconds for run in runs.values())
    print(f"\nImport and build are {peer / sum(ours):.1f}x as fast as the peer.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", help="these formats, `real`, `generated` or `peer`")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the generated sizes")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--twarc2", help="the peer's program, if it is not to be installed")
    asked = parser.parse_args()

    def wanted(*names: str) -> bool:
        return not asked.only or bool(set(names) & set(asked.only))

    if formats := [format for format in REAL if wanted(format, "real")]:
        time_real(formats)
    if inputs := [entry for entry in GENERATED if wanted(entry[0], "generated")]:
        time_generated(inputs, asked.scale, asked.seed)
    if wanted("peer"):
        time_peer(asked.twarc2)


if __name__ == "__main__":
    main()
