"""A service's answer, as the journal keeps it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from rumorgraph.collectors.http.failures import Retry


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
            return orjson.loads(self.body)
        except orjson.JSONDecodeError:
            raise Retry(f"HTTP {self.status} with a body that is not JSON", self) from None
