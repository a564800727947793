"""The verb `label`."""

from typing import TYPE_CHECKING

from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace


def label(ws: "Workspace") -> Result:
    """Derive stories' labels from the fact-checks, and choose those to collect posts for."""
    from rumorgraph.labelers.labelling import derive_labels
    from rumorgraph.labelers.ratings import unknown_ratings

    settings = ws.recipe().labels
    with ws.store.writing("label"):
        with ws.store.reading() as db:
            labelled = derive_labels(db, settings, ws.cache)
        with ws.store.transaction("label") as change:
            for name, rows in labelled.tables().items():
                change.replace(name, rows)
    with ws.store.reading() as db:
        return labelled.summary() | {"unknown_ratings": unknown_ratings(db, settings)}
