"""Scores on the field's standard sets: under the published protocol, and with leaks closed.

python -m benchmarks.published [SET]...
"""

import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.data import real_data
from rumorgraph import Workspace


@dataclass(frozen=True)
class Protocol:
    format: str
    paths: tuple[str, ...]
    build: dict[str, Any]  # gives the published split
    closed: dict[str, Any]  # the options of `validate` that close the leaks
    models: str
    seeds: int = 1

    def workspace(self, folder: str | Path) -> Workspace:
        workspace = Workspace(folder)
        parts = (path.partition(":") for path in self.paths)
        workspace.import_(self.format, *(real_data(name) / inner for name, _, inner in parts))
        workspace.build("propagation", **self.build)
        return workspace

    def validate(self, workspace: Workspace, **options: Any) -> dict[str, Any]:
        usual = {"models": self.models, "seeds": self.seeds, "shuffled_edges": False}
        return workspace.validate("propagation", **usual | options)


def _twitter(year: int) -> Protocol:
    return Protocol(
        f"twitter{year}",
        (
            f"social/rumor_detection_acl2017:twitter{year}",
            "social/rumor_rvnn",
        ),
        {"split": "published", "shape": "replies", "text": "tfidf", "text_size": 2000},
        {"split": "grouped", "folds": 5},
        "text,bigcn",
    )


SETS = {
    "upfd": Protocol(
        "upfd",
        ("social/upfd",),
        {"split": "published", "shape": "tree", "features": ["given"]},
        {"split": "grouped", "folds": 5, "match": "time"},
        "features,gcnfn,bigcn,sage",
        seeds=5,
    ),
    "twitter15": _twitter(15),
    "twitter16": _twitter(16),
    "pheme": Protocol(
        "pheme",
        ("social/all-rnr-annotated-threads",),
        {"task": "rumour", "split": "random", "folds": 5},
        {"split": "grouped", "folds": 5},
        "text,gcnfn",
    ),
}


def main() -> None:
    for name in sys.argv[1:] or SETS:
        protocol = SETS[name]
        with TemporaryDirectory() as folder:
            workspace = protocol.workspace(folder)
            for title, options in (("published", {}), ("leaks closed", protocol.closed)):
                result = protocol.validate(workspace, **options)
                print(f"{name}, {title}; still leaking: {', '.join(result['leaks']) or 'nothing'}")
                fired = {
                    key: row for key, row in result["probes"].items() if key in result["leaks"]
                }
                for scorer, row in (result["models"] | fired).items():
                    low, high = row["intervals"]["accuracy"]
                    print(
                        f"  {scorer:10} accuracy {row['accuracy']:.3f} ({low:.2f}-{high:.2f})  "
                        f"macro-F1 {row['macro_f1']:.3f}  AUC {row['auc']:.3f}  n {row['tested']}",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
