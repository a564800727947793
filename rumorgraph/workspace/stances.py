"""Labels posts' stances for the kinds of graph that read them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace


def update_stances(ws: "Workspace") -> None:
    from rumorgraph.labelers.stance import labeler

    labeler.update_stances(ws.store, ws.recipe().labels, ws.cache)
