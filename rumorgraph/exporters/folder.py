"""Puts an export in place whole, and never at the cost of a file that it did not write."""

import json
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from hashlib import file_digest
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from rumorgraph.errors import InputError
from rumorgraph.files import sync

MANIFEST = "manifest.json"
GENERATOR = "rumorgraph export"

_LITTER = ("*.DS_Store", "*Thumbs.db", "*__pycache__/*")
_EDITABLE = (".md", ".py", ".json", ".yaml")  # a change to one of these is somebody's work


class _Entry(BaseModel):
    sha256: str


class _Listing(BaseModel):
    """What a manifest must still have for its folder to be taken for an export."""

    files: dict[str, _Entry]
    caches: list[str]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def sealed(folder: Path) -> dict[str, dict[str, Any]]:
    """The size and checksum of every file, each of which is on disk by then."""
    names = _files(folder)
    with ThreadPoolExecutor(4) as pool:
        synced = pool.map(sync, [folder, *folder.rglob("*")])
        digests = list(pool.map(checksum, [folder / name for name in names]))
        list(synced)
    return {
        name: {"bytes": (folder / name).stat().st_size, "sha256": digest}
        for name, digest in zip(names, digests, strict=True)
    }


def earlier_export(folder: Path) -> dict[str, Any] | None:
    """The manifest of the export that is there. Raises if something else is."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a new or empty folder with --out.")
    if not _foreign(folder, {}):
        return None
    with suppress(OSError, ValueError, RecursionError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if isinstance(manifest, dict) and manifest.get("generator") == GENERATOR:
            _Listing.model_validate(manifest, strict=True)
            return manifest
    raise InputError(
        f"{folder} holds files that no export wrote, so it was left alone. "
        "Name a new or empty folder with --out."
    )


def is_intact(folder: Path, manifest: dict[str, Any]) -> bool:
    return all(
        (folder / name).is_file() and checksum(folder / name) == entry["sha256"]
        for name, entry in manifest["files"].items()
    )


def check_replaceable(folder: Path, manifest: dict[str, Any]) -> None:
    edited = [
        name
        for name, entry in manifest["files"].items()
        if name.endswith(_EDITABLE)
        and (folder / name).is_file()
        and checksum(folder / name) != entry["sha256"]
    ]
    if theirs := edited + _foreign(folder, manifest):
        listed = ", ".join(theirs[:5]) + (", ..." if len(theirs) > 5 else "")
        raise InputError(
            f"Writing {folder} again would lose files that were added or edited there: {listed}. "
            "Move them, or name another folder with --out."
        )


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """A draft that takes the folder's place if the block ends well, and else leaves no trace."""
    if Path.cwd().is_relative_to(folder):
        raise InputError(f"{folder} is the current folder, which an export cannot replace.")
    new = [parent for parent in folder.parents if not parent.exists()]
    staging = _staging(folder)
    draft, old = staging / "new", staging / "old"
    try:
        draft.mkdir(parents=True)
        yield draft
        if folder.exists():
            shutil.copymode(folder, draft)  # a private folder stays private
            folder.rename(old)
        draft.rename(folder)
        sync(folder.parent)
    finally:
        recover(folder)
        with suppress(OSError):
            for parent in new:
                parent.rmdir()


def recover(folder: Path) -> None:
    """Clear what a failed or killed export left, and put back the folder if it had been moved."""
    old = _staging(folder) / "old"
    if old.exists() and not folder.exists():
        old.rename(folder)
    shutil.rmtree(_staging(folder), ignore_errors=True)


def _staging(folder: Path) -> Path:
    return folder.parent / f".{folder.name}.rumorgraph-draft"


def _files(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _foreign(folder: Path, manifest: dict[str, Any]) -> list[str]:
    """The files that are neither the export's nor a cache that its readers made."""
    if not manifest:  # one is enough, and this could be a whole home folder
        return [path.name for path in folder.glob("*") if not _matches(path.name, _LITTER)]
    spare = (*_LITTER, MANIFEST, *manifest["caches"])
    return [n for n in _files(folder) if n not in manifest["files"] and not _matches(n, spare)]


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)
