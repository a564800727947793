"""Import speed and memory: a twarc dump beside `twarc2 network`, and two published sets.

python -m benchmarks.importing [TWEETS]

The peer needs an old setuptools, so give it an environment of its own and name it in TWARC2:
pipx install twarc && pipx inject twarc twarc-network 'setuptools<81'
"""

import os
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import real_data
from benchmarks.measure import process, rumorgraph

_ID = re.compile(rb'("(?:id|author_id|conversation_id|in_reply_to_user_id)": ")(\d+)')
_RECORDED = 500  # tweets in the recorded pages


def write_dump(path: Path, tweets: int) -> None:
    """Recorded search pages over and over, each time with other post and user ids."""
    pages = real_data("social/api_payloads") / "twitter_v2_twarc2/twarc-network/tweets.jsonl"
    parts = _ID.split(pages.read_bytes())
    ids = [int(number) for number in parts[2::3]]
    with path.open("wb") as file:
        for copy in range(tweets // _RECORDED):
            parts[2::3] = [b"%d" % (number + copy * 1_000_003) for number in ids]
            file.write(b"".join(parts))


def main(tweets: int = 100_000) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_dump(dump := folder / "dump.jsonl", tweets)
        print(f"{tweets:,} tweets, {dump.stat().st_size / 1e6:.0f} MB")
        imported = rumorgraph("-C", folder / "dump", "import", "twarc", dump)
        print(f"import twarc        {imported}")
        if tweets > 100_000:
            return  # a longer dump is there to show the memory of the import
        built = rumorgraph("-C", folder / "dump", "build", "propagation")
        print(f"build propagation   {built}")
        twarc = os.environ.get("TWARC2", "twarc2")
        peer = process(
            twarc,
            "--bearer-token",
            "unused",
            "--log",
            folder / "log",
            "network",
            dump,
            folder / "network.html",
        )
        print(f"twarc2 network      {peer}")
        print(f"ratio               {peer.seconds / (imported.seconds + built.seconds):7.2f} x")
        for name, data in (
            ("pheme", "all-rnr-annotated-threads"),
            ("twitter15", "rumor_detection_acl2017"),
        ):
            measured = rumorgraph("-C", folder / name, "import", name, real_data(f"social/{data}"))
            print(f"import {name:<12} {measured}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
