"""The verb `predict`."""

import os
from typing import TYPE_CHECKING

from rumorgraph.errors import InputError
from rumorgraph.workspace import collecting, drafting, layout
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace


def predict(
    ws: "Workspace",
    *stories: str,
    name: str | None = None,
    model: str | None = None,
    source: str | os.PathLike[str] | None = None,
    device: str = "auto",
) -> Result:
    """Score stories with a model that `validate` trained on the GraphSet `name`.

    `stories` are ids or URLs. A URL that has no posts here is collected first. With none
    given, every story that the model did not learn from is scored. `source` is another
    workspace to take the stories from.
    """
    from rumorgraph.validation.models.base import Settings
    from rumorgraph.validation.predicting import predict
    from rumorgraph.validation.saving import load

    collects = bool(ws.recipe().platforms) and source is None
    name = name or _only_trained(ws)
    origin = ws if source is None else type(ws)(source)
    asked = _story_ids(origin, stories)
    saved = load(layout.validation_folder(ws, name) / "models", model, Settings(device=device))
    about = saved.about
    if collects and (urls := [given for given, (_, whole) in asked.items() if not whole]):
        collecting.collect_urls(ws, urls)
    changes = {"dataset": None, "task": _same_task(origin, about.manifest.task)}
    with drafting.draft(ws, about.manifest, changes, source=origin) as graphs:
        wanted = {story for story, _ in asked.values()}
        if not asked:
            learnt = {*about.sides["train"], *about.sides["val"]}
            wanted = set(graphs.targets["target_id"].to_pylist()) - learnt
        rows = predict(saved, graphs, wanted)
    scored = {row["story_id"] for row in rows}
    why = "it has no posts, or too few for a graph"
    if source is None and not collects:
        why += ", and the recipe names no platform to collect them from"
    return {
        "name": name,
        "model": about.model,
        "classes": about.manifest.classes,
        "test_scores": about.scores,
        "leaks": about.leaks,
        "predictions": rows,
        "skipped": {given: why for given, (story, _) in asked.items() if story not in scored},
    }


def _same_task(ws: "Workspace", task: str | None) -> str | None:
    """The model's task, if these stories have labels for it."""
    query = "FROM labels WHERE task = $task LIMIT 1"
    with ws.store.reading() as db:
        return task if db.execute(query, {"task": task}).fetchone() else None


def _only_trained(ws: "Workspace") -> str:
    names = sorted(path.parent.name for path in ws.path.glob("validation/*/models"))
    if not names:
        raise InputError("No model has been trained yet. `rumorgraph validate NAME` trains some.")
    if len(names) > 1:
        raise InputError(f"Choose whose model to use with --name: {', '.join(names)}.")
    return names[0]


def _story_ids(workspace: "Workspace", stories: tuple[str, ...]) -> dict[str, tuple[str, bool]]:
    """For each id or URL, its story's id and whether there is nothing more to collect for it."""
    from rumorgraph.urls import canonical_url, story_id

    query = """
        SELECT story_id, story_id IN (SELECT story_id FROM shares) AS spread FROM stories
        WHERE story_id IN ($given, $id) OR canonical_url = $url
        UNION ALL SELECT post_id, true FROM post_labels WHERE post_id = $given
        ORDER BY spread DESC, story_id LIMIT 1
    """
    found = {}
    with workspace.store.reading() as db:
        for given in stories:
            is_url = given.lower().startswith(("http://", "https://"))
            own, url = (story_id(given), canonical_url(given)) if is_url else (given, None)
            row = db.execute(query, {"given": given, "id": own, "url": url}).fetchone()
            if row is None and not is_url:
                raise InputError(
                    f"{given!r} is not a story in {workspace.path}, nor an http(s) URL."
                )
            found[given] = (row[0], row[1] or not is_url) if row else (own, False)
    return found
