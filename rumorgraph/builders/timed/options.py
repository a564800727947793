"""The keys that every kind of graph takes to be laid out in time."""

import math
import re
from datetime import UTC, datetime
from typing import Any, Self

from pydantic import field_validator, model_validator

from rumorgraph.recipe import Section

MAX_SNAPSHOTS = 1000


class TimeOptions(Section):
    events: bool = False
    """Give a stream of events: an edge for each interaction, in order of time."""
    snapshots: tuple[float, ...] | tuple[datetime, ...] = ()
    """Give each graph as it stood at these moments: hours since it began, or dates (UTC)."""

    @property
    def timed(self) -> bool:
        return self.events or bool(self.snapshots)

    @field_validator("snapshots", mode="before")
    @classmethod
    def _in_order(cls, value: Any) -> list[Any]:
        given = value if isinstance(value, list | tuple) else str(value).split(",")
        if len(given) > MAX_SNAPSHOTS:
            raise ValueError(f"give at most {MAX_SNAPSHOTS}, or use `events`")
        try:
            return sorted({_moment(str(moment).strip()) for moment in given})
        except (ValueError, TypeError):
            raise ValueError("give hours above 0, or dates such as 2026-03-01, not both") from None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.events and self.snapshots:
            raise ValueError("choose `events` or `snapshots`, not both")
        return self


def _moment(text: str) -> Any:
    if re.match(r"\d{4}-", text):
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)
