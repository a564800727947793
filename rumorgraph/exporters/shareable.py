"""A shareable release: the folder that `release --shareable` writes and `restore` reads."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rumorgraph.errors import InputError
from rumorgraph.exporters import folder as folders
from rumorgraph.recipe import Recipe
from rumorgraph.store import Database, Snapshot
from rumorgraph.store.sharing import SHARED, write_shared
from rumorgraph.store.sql import scalar
from rumorgraph.store.versions import Version

X_IDS_LIMIT = 1_500_000
MAX_MANIFEST_BYTES = 10 << 20

REAL_IDS = (
    "It holds real post and user ids, which undo the pseudonyms of any export of the same graphs. "
    "Do not give both to someone who must not identify the users."
)


@dataclass(frozen=True)
class Release:
    version: str
    files: dict[str, Path]  # by table
    checksums: dict[str, Any]
    tables: dict[str, Any]  # of its recipe, those that are safe to take
    keys_left_out: list[str]


def check_target(folder: Path) -> None:
    folders.recover(folder)
    if earlier := folders.earlier_export(folder):
        folders.check_replaceable(folder, earlier)


def write(
    db: Database, version: Version, recipe: Recipe, frozen: dict[str, Snapshot], folder: Path
) -> dict[str, Any]:
    notes = [REAL_IDS]
    from_x = scalar(db, "SELECT count(*) FROM posts WHERE starts_with(post_id, 'x:')")
    if from_x > X_IDS_LIMIT:
        notes.append(
            f"It has {from_x:,} X post ids. X allows {X_IDS_LIMIT:,} to one recipient in "
            "30 days, unless it has approved more."
        )
    # Tables of sources and platforms name endpoints and accounts: only their names go.
    kept = {"claims", "labels", "graphs", "validation"}
    settings = recipe.model_dump(mode="json", include=kept, exclude_unset=True)
    settings["platforms"] = {name: {} for name in recipe.platforms}
    with folders.replacing(folder) as draft:
        rows = write_shared(db, frozen, draft)
        (draft / "README.md").write_text(_readme(version, notes), "utf-8")
        manifest = version.described() | {"generator": folders.GENERATOR, "format": "shareable"}
        manifest |= {"recipe": settings, "rows": rows, "files": folders.sealed(draft), "caches": []}
        (draft / folders.MANIFEST).write_text(json.dumps(manifest, indent=1), "utf-8")
    return {"out": str(folder), "rows": rows, "notes": notes}


def read(folder: Path) -> Release:
    """Check a release. Someone else wrote it, so nothing that names a server or a path is taken."""
    left_out: list[str] = []
    try:
        with (folder / folders.MANIFEST).open("rb") as file:
            manifest = json.loads(file.read(MAX_MANIFEST_BYTES))
        if manifest["format"] != "shareable" or not manifest["version"]:
            raise ValueError
        sums = {name: entry["sha256"] for name, entry in manifest["files"].items()}
        tables = {
            key: _harmless(manifest["recipe"].get(key) or {}, key, left_out)
            for key in ("graphs", "validation")
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{folder} is not a shareable release. Name the folder that "
            f"`rumorgraph release VERSION --shareable` wrote; it holds {folders.MANIFEST}."
        ) from None
    paths = {name: folder / f"{name}.parquet" for name in SHARED}
    for path in paths.values():
        if (folders.checksum(path) if path.is_file() else None) != sums.get(path.name):
            raise InputError(f"{path} is missing or not as it was released. Get the release again.")
    files = {name: path for name, path in paths.items() if path.name in sums}
    return Release(str(manifest["version"]), files, manifest["files"], tables, left_out)


def _harmless(table: dict[str, Any], where: str, left_out: list[str]) -> dict[str, Any]:
    """A table of the recipe without paths, addresses and models, and without nulls, for TOML."""
    kept = {}
    for key, value in table.items():
        if isinstance(value, dict):
            kept[key] = _harmless(value, f"{where}.{key}", left_out)
        elif re.search(r"[/\\~]|\.\.", json.dumps(value, ensure_ascii=False)):
            left_out.append(f"{where}.{key}")
        elif value is not None:
            kept[key] = value
    return kept


def _readme(version: Version, notes: list[str]) -> str:
    return "\n\n".join(
        [
            f"# Version {version.name}, released {version.at[:10]}",
            "The ids, labels, edges and splits of a rumorgraph dataset, with no text or profile. "
            "To fetch those with your own credentials, run this in an empty folder:",
            "    rumorgraph restore PATH_OF_THIS_FOLDER",
            *notes,
            "",
        ]
    )
