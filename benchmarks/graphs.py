"""How long graphs take to build, and how that grows with one cascade's size.

python -m benchmarks.graphs [twitter15] [cascade]
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import real_data
from benchmarks.measure import Measured, rumorgraph
from benchmarks.one_cascade import make_cascade
from benchmarks.parents import RULES


def build(folder: Path, kind: str, *settings: str) -> Measured:
    shutil.rmtree(folder / "graphs", ignore_errors=True)
    options = [word for setting in settings for word in ("--set", setting)]
    return rumorgraph("-C", folder, "build", kind, *options)


def twitter15(folder: Path) -> None:
    rumorgraph(
        "-C",
        folder,
        "import",
        "twitter15",
        real_data("social/rumor_detection_acl2017") / "twitter15",
    )
    print("Twitter15, propagation  ", build(folder, "propagation"))


def cascade(folder: Path) -> None:
    """Four times the reposts would cost a quadratic rule sixteen times the work."""
    small, large = (make_cascade(folder / str(size), size) for size in (250_000, 1_000_000))
    for rule in RULES:
        quarter, whole = (build(at, "propagation", f"parents={rule}") for at in (small, large))
        growth = whole.cpu_seconds / quarter.cpu_seconds
        print(f"1M reposts, {rule:<13}", whole, f" {growth:.1f}x the CPU of 250k", flush=True)


if __name__ == "__main__":
    parts = {"twitter15": twitter15, "cascade": cascade}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}")
    for part in parser.parse_args().parts or parts:
        with TemporaryDirectory() as path:
            parts[part](Path(path, part))
