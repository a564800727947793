"""The verbs `release` and `diff`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from rumorgraph.errors import InputError
from rumorgraph.store import Snapshot
from rumorgraph.store.versions import (
    add_version,
    all_versions,
)
from rumorgraph.workspace import states
from rumorgraph.workspace.layout import Result
from rumorgraph.workspace.states import NOW

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace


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
    from rumorgraph.exporters import shareable as releases
    from rumorgraph.text.hub import revisions

    if not re.fullmatch(r"\w[\w.+-]{0,99}", version) or version == NOW:
        raise InputError(f"{version!r} cannot name a version: try v1 or 2027.01.")
    ws.recipe()
    shareable = shareable or out is not None
    with ws.store.writing("release"), ws.store.journal() as journal:
        latest = Snapshot.latest(ws.store.tables, journal)
        found = all_versions(journal).get(version)
        if found and not shareable and found.commit != latest.commit:
            raise InputError(
                f"Version {version} was released on {found.at[:10]}, and a version never "
                "changes. Choose another name."
            )
        if found and freeze_test and not found.frozen:
            raise InputError(
                f"Version {version} was released without a frozen test set, and a version never "
                "changes. Choose another name."
            )
        if not latest.has("stories"):
            raise InputError(
                "There is nothing to release yet. Start with `rumorgraph collect` or "
                "`rumorgraph import`."
            )
        folder = Path(out or ws.path / "releases" / version).expanduser().resolve()
        if shareable:
            releases.check_target(folder)
        text = ws.recipe_path.read_text("utf-8-sig")
        named = found or add_version(
            journal, version, latest, text, revisions(ws.cache), freeze_test
        )
        shared = None
        if shareable:
            with states.state(ws, version) as snapshot, snapshot.connect() as db:
                recipe, frozen = states.recipe_of(ws, version), states.cohorts(ws, named.commit)
                shared = releases.write(db, named, recipe, frozen, folder)
    return named.described() | {"changed": not found, "shareable": shared}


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
