"""Tokens that expire."""

import secrets
import time
from collections.abc import Callable
from typing import Literal


class Tokens:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._expiry: dict[str, float] = {}

    def issue(self, wrap: Callable[[str, float], str] = lambda secret, _: secret) -> str:
        expiry = time.time() + self.seconds
        token = wrap(secrets.token_hex(16), expiry)
        self._expiry[token] = expiry
        return token

    def check(self, token: str | None) -> Literal["valid", "expired", "unknown"]:
        if token not in self._expiry:
            return "unknown"
        return "valid" if time.time() < self._expiry[token] else "expired"

    def expire(self) -> None:
        self._expiry = dict.fromkeys(self._expiry, 0.0)
