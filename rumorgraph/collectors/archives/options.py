"""What the user can tell an import beyond its format and paths."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from rumorgraph.files import check_unpacked
from rumorgraph.recipe.section import Section
from rumorgraph.tabular import Reading


class ImportOptions(Section):
    dataset: str | None = Field(default=None, pattern=r"^\w[\w.-]*$")
    """The name of the set in the workspace. Default: the published set's, or `own`."""
    platform: str | None = Field(default=None, pattern=r"^[a-z][a-z0-9]*$")
    """The prefix for a table's post and user ids that have none, such as `x`."""
    map: dict[str, str] = Field(default_factory=dict)
    """The file's column for each of the table's, where the names differ."""
    dates: Literal["day-first", "month-first"] | None = None
    """How to read a date such as 03/04/2020."""
    encoding: str | None = None
    """The encoding of text files. Default: UTF-8, or what a byte-order mark says."""
    sheet: str | None = None
    """Which sheet of a workbook to read, where it has several."""
    set_aside: Path | None = None
    """Write bad rows to this CSV file and import the rest, in place of stopping."""
    max_unpacked_gb: float | None = Field(default=None, gt=0)
    """The most that an archive may unpack to. Default: 100 times its size, at least 0.5 GB."""

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError("there is no such encoding. Try cp1252, latin-1 or gb18030") from None
        return encoding

    def check_unpacked(self, path: Path, packed: int, unpacked: int) -> None:
        check_unpacked(path, packed, unpacked, self.max_unpacked_gb)

    def reading(self, dates: str | None = None) -> Reading:
        """`dates` is the order that a published set is known to have."""
        return Reading(
            self.dates or dates,
            self.encoding,
            self.sheet,
            self.max_unpacked_gb,
            bool(self.set_aside),
        )
