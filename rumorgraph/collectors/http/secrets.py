"""Credentials: read from the environment, and kept out of logs, errors and the journal."""

import logging
import os
from urllib.parse import quote, quote_plus

from rumorgraph.errors import CredentialsError

HIDDEN = "[hidden]"
_SHORTEST = 8  # hiding anything shorter would damage ordinary text

_secrets: frozenset[str] = frozenset()


def credential(variable: str, remedy: str, *, hide: bool = True) -> str:
    """The value of an environment variable. `remedy` says how to get one."""
    value = os.environ.get(variable, "").strip()
    if not value:
        raise CredentialsError(f"{variable} is not set. {remedy}")
    if not (value.isascii() and value.isprintable()):
        raise CredentialsError(f"{variable} holds a character that no credential has. {remedy}")
    return secret(value) if hide else value


def secret(value: str) -> str:
    """Hide this value wherever it turns up from now on."""
    global _secrets
    if len(value) >= _SHORTEST:
        _secrets |= {value, quote(value, safe=""), quote_plus(value)}
    return value


def scrub(text: str) -> str:
    for value in _secrets:
        text = text.replace(value, HIDDEN)
    return text


def scrub_bytes(body: bytes) -> bytes:
    for value in _secrets:
        body = body.replace(value.encode(), HIDDEN.encode())
    return body


def _scrub_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = scrub(record.getMessage()), None
    return True


# These log URLs, and tweepy its headers.
for _name in ("urllib3.connectionpool", "urllib3.connection", "tweepy.client"):
    logging.getLogger(_name).addFilter(_scrub_record)
