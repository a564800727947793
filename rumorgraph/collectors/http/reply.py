"""A service's answer, as the journal keeps it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from rumorgraph.collectors.http.failures import Retry
from rumorgraph.collectors.payloads import without_half_characters


@dataclass
class Reply:
    url: str  # after redirects
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)  # names in lower case
    body: bytes = field(default=b"", repr=False)
    file: Path | None = None  # holds the body instead, if it was streamed to disk
    history: list[str] = field(default_factory=list)  # the URLs that redirected here
    at: datetime = field(default_factory=lambda: datetime.now(UTC))
    meta: dict[str, Any] = field(default_factory=dict)  # JSON that `fetch` leaves for `parse`

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def json(self) -> Any:
        try:
            return orjson.loads(without_half_characters(self.body))
        except orjson.JSONDecodeError as error:
            too_deep = "depth" in error.msg
            fault = "is nested deeper than the limit of 1,024 levels" if too_deep else "is not JSON"
            raise Retry(f"HTTP {self.status} with a body that {fault}") from None
