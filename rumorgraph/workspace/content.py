"""The verb `triples`, and what a knowledge graph needs from Wikidata before it is built."""

from typing import TYPE_CHECKING

from rumorgraph.errors import ServiceError
from rumorgraph.workspace import collecting, layout, states
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.builders.pipeline.build import Request
    from rumorgraph.workspace import Workspace


def triples(ws: "Workspace", name: str = "knowledge") -> list[Result]:
    """The triples of a knowledge graph, each with its sentence, verdicts and evidence."""
    from rumorgraph.graphs.checking import list_triples

    found = list_triples(ws.graphs(name))
    return [row | {"time": row["time"] and row["time"].isoformat()} for row in found]


def link_names(ws: "Workspace", request: "Request") -> None:
    """Ask Wikidata about the names that it has not been asked about."""
    from rumorgraph.builders.content.knowledge import Knowledge
    from rumorgraph.builders.pipeline.sharding import choose_stories
    from rumorgraph.collectors.base import Scope
    from rumorgraph.collectors.wikidata import Wikidata

    builder = Knowledge(request.builder.options, ws.cache)
    built = ws.graphs(request.name).manifest if request.name in layout.graph_names(ws) else None
    with ws.store.snapshot() as snapshot, snapshot.connect() as db:
        request.frozen = states.cohorts(ws, snapshot.commit)
        if built and built.inputs == request.inputs(snapshot):
            return
        choose_stories(db, snapshot, builder)
        names = builder.names(db)
    session = collecting.new_session(ws)
    with session.running("build"):
        collector = Wikidata(session.context, names, builder.options.check == "wikidata")
        session.run([collector], Scope("wikidata"))
        session.result()
    tally = session.scheduler.tallies.get(collector.name)
    if tally and tally.last_failure:
        raise ServiceError(
            f"Wikidata did not answer every request ({tally.last_failure}). Its answers are "
            "kept: build again to go on from there."
        )
