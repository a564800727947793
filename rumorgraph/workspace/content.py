"""What the graphs of texts need from other stages: Wikidata before a build, GBAD in a report."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph.errors import ServiceError
from rumorgraph.workspace.base import Result
from rumorgraph.workspace.collecting import Collecting
from rumorgraph.workspace.validating import Validating

if TYPE_CHECKING:
    from rumorgraph.builders.build import Request
    from rumorgraph.graphs import GraphSet
    from rumorgraph.validation.options import ValidationOptions
    from rumorgraph.validation.report import Section


class Content(Collecting, Validating):
    def triples(self, name: str = "knowledge") -> list[Result]:
        """The triples of a knowledge graph, each with its sentence, verdicts and evidence."""
        from rumorgraph.graphs.checking import list_triples

        found = list_triples(self.graphs(name))
        return [row | {"time": row["time"] and row["time"].isoformat()} for row in found]

    def _build(self, request: "Request", refit: bool = False) -> Result:
        if getattr(request.builder.options, "linked", False) and not (
            request.version or request.as_of
        ):
            self._link(request)
        return super()._build(request, refit)

    def _link(self, request: "Request") -> None:
        """Ask Wikidata about the names that it has not been asked about."""
        from rumorgraph.builders.knowledge import Knowledge
        from rumorgraph.builders.sharding import choose_stories
        from rumorgraph.collectors.base import Scope
        from rumorgraph.collectors.wikidata import Wikidata

        builder = Knowledge(request.builder.options, self.cache)
        built = self.graphs(request.name).manifest if request.name in self._graph_names() else None
        with self.store.snapshot() as snapshot, snapshot.connect() as db:
            request.frozen = self._cohorts(snapshot.commit)
            if built and built.inputs == request.inputs(snapshot):
                return
            choose_stories(db, snapshot, builder)
            for view, query in builder.inputs(db).items():
                db.execute(f"CREATE TEMP VIEW {view} AS {query}")
            names = builder.names(db)
        session = self._session()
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

    def _validate(self, graphs: "GraphSet", options: "ValidationOptions", folder: Path) -> Result:
        from rumorgraph.validation.report.deviations import ranking

        asked = not options.audit_only and (not options.models or "gbad" in options.models)
        mined = asked and graphs.manifest.kind == "conceptual"
        self._anomalies: dict[str, Any] | None = ranking(graphs) if mined else None
        return super()._validate(graphs, options, folder) | {"anomalies": self._anomalies}

    def _report_sections(self, graphs: "GraphSet") -> list["Section"]:
        from rumorgraph.validation.report.deviations import deviation_section

        found = [deviation_section(graphs, self._anomalies)] if self._anomalies else []
        return found + super()._report_sections(graphs)
