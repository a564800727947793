"""The verbs `release` and `diff`."""

import json
import os
import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from rumorgraph.errors import InputError
from rumorgraph.store import Snapshot
from rumorgraph.store.versions import (
    Version,
    add_version,
    all_versions,
)
from rumorgraph.workspace import states
from rumorgraph.workspace.layout import Result
from rumorgraph.workspace.states import NOW

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace

X_IDS_LIMIT = 1_500_000

SHAREABLE_WARNING = (
    "It holds real post and user ids, which undo the pseudonyms of any export of the same graphs. "
    "Do not give both to someone who must not identify the users."
)


def release(
    ws: "Workspace",
    version: str,
    *,
    freeze_test: bool = False,
    shareable: bool = False,
    out: str | os.PathLike[str] | None = None,
) -> Result:
    """Name the workspace as it is now. No data is copied.

    With `freeze_test`, the stories that are now in a test split never move to training. With
    `shareable`, also write the ids, labels, edges and splits for `restore`; the version may
    then be an earlier one.
    """
    from rumorgraph.text.hub import revisions

    if not re.fullmatch(r"\w[\w.+-]{0,99}", version) or version == NOW:
        raise InputError(f"{version!r} cannot name a version: try v1 or 2027.01.")
    ws.recipe()
    with ws.store.writing("release"), ws.store.journal() as journal:
        latest = Snapshot.latest(ws.store.tables, journal)
        found = all_versions(journal).get(version)
        if found and not shareable and found.commit != latest.commit:
            raise InputError(
                f"Version {version} was released on {found.at[:10]}, and a version never "
                "changes. Choose another name."
            )
        if found and freeze_test and not found.frozen:
            raise InputError(f"Version {version} was released without a frozen test set.")
        if not latest.has("stories"):
            raise InputError("There is nothing to release yet. `collect` or `import` first.")
        folder = Path(out or ws.path / "releases" / version).expanduser().resolve()
        if shareable or out:
            _check_replaceable(ws, folder)
        text = ws.recipe_path.read_text("utf-8-sig")
        named = found or add_version(
            journal, version, latest, text, revisions(ws.cache), freeze_test
        )
        shared = _share(ws, named, folder) if shareable or out else None
    return _described(named) | {"changed": not found, "shareable": shared}


def diff(ws: "Workspace", old: str, new: str = NOW) -> Result:
    """What changed from version `old` to version `new`, which defaults to the present."""
    from rumorgraph.store.comparing import compare

    ws.recipe()
    with states.state(ws, old) as before, states.state(ws, new) as after:
        changes = compare(before, after)
    with ws.store.journal() as journal:
        earlier = all_versions(journal).get(old)
    # What has been forgotten is in neither any more, so it cannot show as lost.
    redacted = sum(each["rows"] for each in earlier.redactions) if earlier else 0
    return {"from": old, "to": new} | changes | {"redacted_rows": redacted}


def since_last_version(ws: "Workspace") -> Result | None:
    with ws.store.journal() as journal:
        commit = Snapshot.latest(ws.store.tables, journal).commit
        earlier = [v.name for v in all_versions(journal).values() if v.commit < commit]
    return ws.diff(earlier[-1]) if earlier else None


def _check_replaceable(ws: "Workspace", folder: Path) -> None:
    from rumorgraph.exporters.folder import check_replaceable, earlier_export, recover

    recover(folder)
    if earlier := earlier_export(folder):
        check_replaceable(folder, earlier)


def _share(ws: "Workspace", version: Version, folder: Path) -> Result:
    from rumorgraph.exporters.folder import GENERATOR, MANIFEST, replacing, sealed
    from rumorgraph.store.sharing import write_shared
    from rumorgraph.store.sql import scalar

    notes = [SHAREABLE_WARNING]
    with states.state(ws, version.name) as snapshot, replacing(folder) as draft:
        with snapshot.connect() as db:
            rows = write_shared(db, draft)
            from_x = scalar(db, "SELECT count(*) FROM posts WHERE starts_with(post_id, 'x:')")
        if from_x > X_IDS_LIMIT:
            notes.append(
                f"It has {from_x:,} X post ids. X allows {X_IDS_LIMIT:,} to one recipient in "
                "30 days, unless it has approved more."
            )
        # Tables of sources and platforms name endpoints and accounts: only their names go.
        kept = {"claims", "labels", "graphs", "validation"}
        recipe = states.recipe_of(ws, version.name)
        settings = recipe.model_dump(mode="json", include=kept, exclude_unset=True)
        settings["platforms"] = {name: {} for name in recipe.platforms}
        (draft / "README.md").write_text(_readme(version, notes), "utf-8")
        manifest = _described(version) | {"generator": GENERATOR, "format": "shareable"}
        manifest |= {"recipe": settings, "rows": rows, "files": sealed(draft), "caches": []}
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1), "utf-8")
    return {"out": str(folder), "rows": rows, "notes": notes}


def _described(version: Version) -> Result:
    described = asdict(version)
    del described["recipe"]
    return {"version": described.pop("name")} | described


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
