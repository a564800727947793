"""`make bench`: every speed benchmark in turn, each in a process of its own."""

import subprocess
import sys

SPEED = [
    "commands",
    "importing",
    "urls",
    "feed",
    "collect",
    "graphs",
    "labelling.speed",
    "stance",
    "export",
    "training",
    "refresh",
    "scale",
]

failed = []
for name in SPEED:
    print(f"\n## benchmarks.{name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
