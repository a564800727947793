"""The real datasets that tests and benchmarks use. They lie beside the checkout, never in it."""

import os
import subprocess
from pathlib import Path
from tempfile import gettempdir

from filelock import FileLock

ARCHIVES = Path(__file__).parents[2] / "shared" / "data"


def real_data(name: str) -> Path:
    """The folder of a set such as "social/upfd", unpacked on first use."""
    root = Path(os.environ.get("RUMORGRAPH_TEST_DATA", Path(gettempdir()) / "rumorgraph-data"))
    folder = root / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    done = Path(f"{folder}.done")
    with FileLock(f"{folder}.lock"):
        if not done.exists():
            archive = ARCHIVES / f"{name}.tar.xz"
            subprocess.run(["tar", "-xJf", archive, "-C", folder.parent], check=True)
            done.touch()
    return folder


def real_urls() -> list[str]:
    lines = (real_data("facts/urls") / "real-urls.tsv").read_text("utf-8").split("\n")[1:]
    return list(dict.fromkeys(line.split("\t")[0] for line in lines if line))
