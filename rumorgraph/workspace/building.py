"""The verb `build`."""

import shutil
from contextlib import ExitStack
from datetime import date
from typing import TYPE_CHECKING, Any

from rumorgraph.errors import InputError, WorkspaceError
from rumorgraph.registry import unknown_name
from rumorgraph.workspace import content, layout, stances, states
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.builders.pipeline.build import Request
    from rumorgraph.graphs import GraphSet
    from rumorgraph.workspace import Workspace


def build(
    ws: "Workspace",
    kind: str,
    name: str | None = None,
    *,
    version: str | None = None,
    as_of: str | date | None = None,
    refit: bool = False,
    **options: Any,
) -> Result:
    """Make or update the GraphSet `name`, which defaults to the kind.

    `options` are the keys of a [graphs.NAME] table, and override the recipe's. `version` builds
    from a released version and its recipe, and `as_of` from what had been observed by then.
    Fitted encoders stay as they are from one build to the next, unless `refit`.
    """
    name = name or kind
    table = states.recipe_of(ws, version).graphs.get(name, {})
    inherited = table if table.get("kind", name) == kind else {}
    request = make_request(ws, name, inherited | options | {"kind": kind}, f"build {kind}")
    request.version = None if version == states.NOW else version
    request.as_of = states.moment(as_of).isoformat() if as_of else None
    return _update(ws, request, refit)


def graphs(ws: "Workspace", name: str) -> "GraphSet":
    """A GraphSet that `build` made."""
    from rumorgraph.graphs import GraphSet

    if name not in (built := layout.graph_names(ws)):
        raise InputError(f"{unknown_name('graph set', name, built)} `build` makes one.")
    found = GraphSet.open(layout.graph_folder(ws, name))
    with ws.store.snapshot() as snapshot:
        if found.manifest.redactions < snapshot.redactions:
            raise WorkspaceError(
                f"The graph set {name} may hold content that has been forgotten. "
                "Run `rumorgraph forget` to finish the purge."
            )
    return found


def _update(ws: "Workspace", request: "Request", refit: bool = False) -> Result:
    from rumorgraph.builders.pipeline.build import build
    from rumorgraph.graphs import GraphSet
    from rumorgraph.graphs.saving import publish

    folder = layout.graph_folder(ws, request.name)
    if getattr(request.builder.options, "linked", False) and not (request.version or request.as_of):
        content.link_names(ws, request)
    with ws.store.writing("build"), ExitStack() as stack:
        if request.builder.needs_stances and not request.version:
            stances.update_stances(ws)
        snapshot = stack.enter_context(states.state(ws, request.version, request.as_of))
        request.frozen = states.cohorts(ws, snapshot.commit - bool(request.version))
        earlier = GraphSet.open(folder) if request.name in layout.graph_names(ws) else None
        if earlier and not refit and earlier.manifest.inputs == request.inputs(snapshot):
            return earlier.summary() | {"changed": False, "shards_built": 0}
        kept = {entry.name for entry in earlier.manifest.shards} if earlier else set()
        is_new = not folder.exists()
        try:
            built = build(request, snapshot, folder, earlier, refit=refit)
        except BaseException:
            if is_new:
                shutil.rmtree(folder, ignore_errors=True)
            raise
        del earlier  # its lock would keep the parts that it no longer shares
        if not (request.version or request.as_of):  # the past cannot decide today's sides
            with ws.store.transaction("build") as change:
                change.observe("splits", built.new_sides)
        publish(folder, built.manifest, built.targets, built.fitted)
    fresh = sum(entry.name not in kept for entry in built.manifest.shards)
    return ws.graphs(request.name).summary() | {"changed": True, "shards_built": fresh}


def rebuild(ws: "Workspace", name: str) -> bool:
    """Build a GraphSet again as it was asked for. False if a reader keeps its old parts."""
    from rumorgraph.graphs.manifest import Manifest
    from rumorgraph.graphs.saving import sweep

    folder = layout.graph_folder(ws, name)
    was = Manifest.model_validate_json((folder / "manifest.json").read_bytes())
    request = make_request(ws, name, was.options | was.split_options | {"kind": was.kind}, name)
    request.version, request.as_of = was.version, was.as_of
    _update(ws, request)
    return sweep(folder, Manifest.model_validate_json((folder / "manifest.json").read_bytes()))


def make_request(ws: "Workspace", name: str, table: dict[str, Any], where: str) -> "Request":
    from pydantic import create_model

    from rumorgraph.builders import KINDS
    from rumorgraph.builders.pipeline.build import Request
    from rumorgraph.graphs.splits import SplitOptions

    layout.graph_folder(ws, name)
    values = dict(table)
    kind = str(values.pop("kind", name))
    builder = KINDS.load(kind)
    # Checked together first, so that a misspelt key is matched against both sets of keys.
    create_model("Graphs", __base__=(builder.Options, SplitOptions)).parse(values, where)
    split = {key: values.pop(key) for key in SplitOptions.model_fields if key in values}
    options = builder.Options.parse(values, where).anchored(ws.path)
    made = builder(options, ws.cache)
    if options.timed:
        from rumorgraph.builders.timed.builder import Timed

        made = Timed(made)
    return Request(name, kind, made, SplitOptions.parse(split, where))
