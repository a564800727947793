"""The keys of an [exports.NAME] table."""

from pathlib import Path
from typing import Literal

from pydantic import field_validator

from rumorgraph.exporters import FORMATS
from rumorgraph.recipe import Section
from rumorgraph.registry import unknown_name


class ExportOptions(Section):
    graphs: str | None = None
    """The graph set to export. Default: the export's own name."""
    format: str = "pyg"
    """The toolkit or paper whose layout is written."""
    out: Path | None = None
    """The folder to write. Default: exports/NAME in the workspace."""
    audience: Literal["team", "public"] = "team"
    """A public export leaves out, platform by platform, what may not be passed on."""
    ids: Literal["pseudonyms", "real"] = "pseudonyms"
    """Whether users and posts get keyed pseudonyms or keep the platform's ids."""
    text: bool = False
    """Include the raw text of posts and stories."""

    @field_validator("format")
    @classmethod
    def _known(cls, name: str) -> str:
        name = name.strip().lower()
        if name not in FORMATS.built_in and name not in FORMATS.names():
            raise ValueError(unknown_name(FORMATS.what, name, FORMATS.names()))
        return name
