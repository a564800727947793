"""Labels posts' stances for the kinds of graph that read them."""

from typing import TYPE_CHECKING

from rumorgraph.files import replace_file
from rumorgraph.schema.ids import content_id

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace

_TABLES = ("stories", "posts", "shares", "given_stances", "computed_stances")


def update_stances(ws: "Workspace") -> None:
    """Bring the table `computed_stances` up to date. Nothing is done if it is."""
    from rumorgraph.labelers.stance.labeler import choose_model, label_stances

    settings = ws.recipe().labels
    mark = ws.cache / "stances"
    with ws.store.writing("label"):
        with ws.store.reading() as db:
            model = choose_model(db, settings)
            if mark.is_file() and mark.read_text() == _stance_inputs(ws, model.fingerprint):
                return
            rows = label_stances(db, model, ws.cache)
        with ws.store.transaction("label") as change:
            change.replace("computed_stances", rows)
        ws.cache.mkdir(exist_ok=True)
        replace_file(mark, _stance_inputs(ws, model.fingerprint).encode())


def _stance_inputs(ws: "Workspace", model: str) -> str:
    with ws.store.snapshot() as snapshot:
        return content_id("stances", model, *snapshot.fingerprint(*_TABLES))
