"""The verb `validate`."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph.files import replace_file
from rumorgraph.schema.ids import content_id
from rumorgraph.workspace import drafting, layout, versioning
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.graphs import GraphSet
    from rumorgraph.validation.options import ValidationOptions
    from rumorgraph.validation.report import Section
    from rumorgraph.workspace import Workspace


def validate(ws: "Workspace", name: str, *, again: bool = False, **options: Any) -> Result:
    """Audit the GraphSet `name` for leaks, score the reference models, and write a report.

    `options` are the keys of a [validation.NAME] table, and override the recipe's.
    If neither they nor the graphs have changed, the last result stands, unless `again`.
    """
    from importlib.metadata import version

    from rumorgraph.validation.options import ValidationOptions

    table = ws.recipe().validation.get(name, {})
    chosen = ValidationOptions.parse(table | options, f"validate {name}")
    graphs = ws.graphs(name)
    settings = chosen.model_dump_json(exclude={"strict"})
    inputs = content_id("validation", version("rumorgraph"), graphs.manifest.labelling, settings)
    folder = layout.validation_folder(ws, name)
    result = _stored_result(ws, name)
    if changed := again or result.get("inputs") != inputs:
        result = _validate(ws, graphs, chosen, folder) | {"inputs": inputs}
        own = not chosen.resplit() and not chosen.shuffled_labels
        result["labelling"] = graphs.manifest.labelling if own else None
        replace_file(folder / "result.json", json.dumps(result, indent=1).encode())
    failed = chosen.strict and bool(result["leaks"])
    return result | {
        "report": str(folder / "report.html"),
        "changed": changed,
        "failed": failed,
    }


def _stored_result(ws: "Workspace", name: str) -> Result:
    folder = layout.validation_folder(ws, name)
    with suppress(FileNotFoundError, ValueError):  # a damaged result is made again
        if (folder / "report.html").exists():
            return dict(json.loads((folder / "result.json").read_bytes()))
    return {}


def stored_audit(ws: "Workspace", graphs: "GraphSet") -> Result | None:
    """The last result, if it is about these graphs under their own labels and split."""
    result = _stored_result(ws, graphs.manifest.name)
    return result if result.get("labelling") == graphs.manifest.labelling else None


def _validate(
    ws: "Workspace", graphs: "GraphSet", options: "ValidationOptions", folder: Path
) -> Result:
    from rumorgraph.validation.report import render
    from rumorgraph.validation.report.deviations import ranking
    from rumorgraph.validation.results import validate
    from rumorgraph.validation.saving import save
    from rumorgraph.workspace.funnel import origin

    asked = not options.audit_only and (not options.models or "gbad" in options.models)
    anomalies = ranking(graphs) if asked and graphs.manifest.kind == "conceptual" else None
    rebuild = partial(drafting.draft, ws, graphs.manifest, past=True)
    done = validate(graphs, options, rebuild, folder / "models")
    with ws.store.reading() as db:
        page = render(done, origin(db, graphs), _report_sections(ws, graphs, anomalies))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "result.json").unlink(missing_ok=True)  # it must not outlive its report
    if done.models:
        save(folder / "models", done.models)
    replace_file(folder / "report.html", page.encode())
    return done.result | {"anomalies": anomalies}


def _report_sections(
    ws: "Workspace", graphs: "GraphSet", anomalies: Result | None
) -> list["Section"]:
    """What only the workspace can add to the report."""
    from rumorgraph.validation.report.changes import changes_section
    from rumorgraph.validation.report.deviations import deviation_section

    past = graphs.manifest.version or graphs.manifest.as_of
    sections = [deviation_section(graphs, anomalies)] if anomalies else []
    if not past and (diff := versioning.since_last_version(ws)):
        sections.append(changes_section(diff))
    return sections
