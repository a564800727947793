"""Which command the workspace is ready for. Reads no table, so that asking costs nothing."""

import tomllib
from itertools import count
from typing import TYPE_CHECKING

from rumorgraph.store.versions import all_versions
from rumorgraph.workspace import layout

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace

# The first table that has rows says which kind of graph the data suits.
_KINDS = {"post_labels": "review", "shares": "propagation", "given_edges": "hetero"}


def next_step(ws: "Workspace") -> list[str]:
    """The arguments of the command that takes the workspace a step further."""
    from rumorgraph.exporters.records import Records

    with ws.store.snapshot() as snapshot, ws.store.journal() as journal:
        versions = all_versions(journal)
        if journal.execute("SELECT 1 FROM redactions WHERE NOT finished").fetchone():
            return ["forget"]
    recipe = tomllib.loads(ws.recipe_path.read_text("utf-8-sig"))
    collects = recipe.get("sources") or recipe.get("platforms")
    if snapshot.has("factchecks") and not (snapshot.has("verdicts") or snapshot.has("labels")):
        return ["label"]
    if not snapshot.has("stories"):
        return ["run"] if collects else ["import", "--help"]
    if not (names := layout.graph_names(ws)):
        if recipe.get("platforms") and not snapshot.has("shares"):
            return ["collect", "--estimate"]
        if recipe.get("graphs"):
            return ["run"]
        return ["build", next((_KINDS[name] for name in _KINDS if snapshot.has(name)), "words")]
    labelled = snapshot.has("labels") or snapshot.has("post_labels")
    if labelled and not any(ws.path.glob("validation/*/report.html")):
        return validation_step(names[0])
    if not Records(ws.store.folder / "exports").all():
        return ["export", names[0]]
    if not any(version.commit == snapshot.commit for version in versions.values()):
        return ["release", next(f"v{n}" for n in count(1) if f"v{n}" not in versions)]
    return ["refresh"] if collects else ["diff", next(iter(versions))]


def validation_step(name: str) -> list[str]:
    """Without the extra `models`, only the audit can run."""
    from importlib.util import find_spec

    trains = find_spec("torch_geometric") and find_spec("sklearn")
    return ["validate", name] if trains else ["validate", name, "--audit-only"]
