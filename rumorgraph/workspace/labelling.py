"""The verb `label`."""

from typing import TYPE_CHECKING

from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace


def label(ws: "Workspace") -> Result:
    """Derive stories' labels from the fact-checks, and choose those to collect posts for."""
    from rumorgraph.labelers.labelling import update_labels
    from rumorgraph.labelers.verdicts.ratings import unknown_ratings

    settings = ws.recipe().labels
    summary = update_labels(ws.store, settings, ws.cache)
    with ws.store.reading() as db:
        return summary | {"unknown_ratings": unknown_ratings(db, settings)}
