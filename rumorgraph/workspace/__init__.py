"""The verbs, and the only place that wires the stages together."""

from rumorgraph.workspace.content import Content
from rumorgraph.workspace.importing import Importing
from rumorgraph.workspace.inspecting import Inspecting
from rumorgraph.workspace.predicting import Predicting
from rumorgraph.workspace.refreshing import Refreshing
from rumorgraph.workspace.restoring import Restoring


class Workspace(Inspecting, Importing, Refreshing, Restoring, Predicting, Content):
    """A folder with a recipe. Each command is a method, and returns what `--json` prints."""
