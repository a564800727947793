"""The verbs, and the only place that wires the stages together."""

from rumorgraph.workspace.forgetting import Forgetting
from rumorgraph.workspace.importing import Importing
from rumorgraph.workspace.inspecting import Inspecting
from rumorgraph.workspace.predicting import Predicting
from rumorgraph.workspace.reviewing import Reviewing
from rumorgraph.workspace.running import Running


class Workspace(Inspecting, Importing, Running, Predicting, Forgetting, Reviewing):
    """A folder with a recipe. Each command is a method, and returns what `--json` prints."""
