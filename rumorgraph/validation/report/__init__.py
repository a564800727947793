"""report.html: one file with no script and no link to anything outside it."""

from collections.abc import Sequence
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined

from rumorgraph.validation.report.blocks import Figure, Section, Table
from rumorgraph.validation.report.contents import Origin, class_sections, funnel_section
from rumorgraph.validation.report.drawings import drawing_sections
from rumorgraph.validation.report.scores import score_sections
from rumorgraph.validation.results import Validation
from rumorgraph.wording import amount

__all__ = ["Figure", "Origin", "Section", "Table", "render"]


def render(validation: Validation, origin: Origin, added: Sequence[Section] = ()) -> str:
    trial, result = validation.trial, validation.result
    sections = [
        funnel_section(trial, origin),
        *class_sections(trial),
        *score_sections(validation),
        *drawing_sections(trial, validation.people),
        *added,
    ]
    unsure = result["no_score"] or not result["probes"]
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(
        result=result,
        amount=amount,
        state="leak" if result["leaks"] else "warning" if unsure else "clear",
        summary=trial.graphs.summary(),
        sources=trial.graphs.manifest.sources,
        simulated=origin.simulated,
        sections=[(section.title, _runs(section)) for section in sections],
    )


def _runs(section: Section) -> list[tuple[str, list[object]]]:
    """Neighbouring blocks of one type, with the type's name."""
    return [(kind.__name__, list(run)) for kind, run in groupby(section.blocks, type)]
