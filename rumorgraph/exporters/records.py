"""The workspace's record of every export, and of the users and posts that each one held.

A record outlives its folder, since a copy may have been passed on. It holds no real id.
"""

import json
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph.files import replace_file
from rumorgraph.schema.ids import content_id

if TYPE_CHECKING:
    import numpy as np

_KEPT = ("name", "format", "commit", "audience", "ids", "text", "version")


class Records:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(
        self, out: Path, fingerprint: str, manifest: dict[str, Any], held: "np.ndarray"
    ) -> None:
        import numpy as np

        self.folder.mkdir(exist_ok=True)
        path, numbers = self._path(out, fingerprint), BytesIO()
        np.save(numbers, held)
        replace_file(path.with_suffix(".npy"), numbers.getvalue())
        record = {key: manifest[key] for key in _KEPT} | {
            "out": str(out),
            "written_at": datetime.now(UTC).isoformat(),
            "fingerprint": fingerprint,
            "manifest": _digest(manifest),
        }
        replace_file(path, json.dumps(record).encode())

    def has(self, out: Path, fingerprint: str, manifest: dict[str, Any]) -> bool:
        """Whether those inputs, written to that folder, gave that manifest."""
        path = self._path(out, fingerprint)
        return path.exists() and json.loads(path.read_bytes())["manifest"] == _digest(manifest)

    def all(self) -> list[dict[str, Any]]:
        """Oldest first."""
        records = (json.loads(path.read_bytes()) for path in self.folder.glob("*.json"))
        return sorted(records, key=lambda record: record["written_at"])

    def held(self, record: dict[str, Any], numbers: "np.ndarray") -> "np.ndarray":
        """Which of the numbers, made by `pseudonyms.as_numbers`, that export held."""
        import numpy as np

        path = self._path(Path(record["out"]), record["fingerprint"]).with_suffix(".npy")
        stored = np.load(path, mmap_mode="r")
        return np.isin(numbers, stored[np.isin(stored, numbers)])

    def _path(self, out: Path, fingerprint: str) -> Path:
        name = content_id("export", str(out), fingerprint).replace(":", "-")
        return self.folder / f"{name}.json"


def _digest(manifest: dict[str, Any]) -> str:
    return content_id("manifest", json.dumps(manifest))
