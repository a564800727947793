"""The verbs, and the only place that wires the stages together."""

from rumorgraph.workspace.building import Building
from rumorgraph.workspace.collecting import Collecting
from rumorgraph.workspace.exporting import Exporting
from rumorgraph.workspace.importing import Importing
from rumorgraph.workspace.inspecting import Inspecting
from rumorgraph.workspace.labelling import Labelling
from rumorgraph.workspace.validating import Validating


class Workspace(Inspecting, Collecting, Importing, Labelling, Building, Exporting, Validating):
    """A folder with a recipe. Each command is a method, and returns what `--json` prints."""
