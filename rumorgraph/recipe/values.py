"""Kinds of value that several tables of the recipe take."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, StringConstraints


def _address(text: str, schemes: tuple[str, ...]) -> str:
    parts = urlsplit(text := text.strip())
    if parts.username or parts.password:
        raise ValueError("must not hold a name or password: credentials come from the environment")
    try:
        valid = (parts.hostname or "").encode("idna") and parts.port != 0
    except ValueError:
        valid = False
    if not valid or parts.scheme not in schemes or not text.isprintable():
        raise ValueError("should be a web address that starts with https:// or http://")
    return text


def _web_address(text: str) -> str:
    return _address(text, ("http", "https"))


def _origin(text: str) -> str:
    return _address(text, ("http", "https", "ws", "wss")).rstrip("/")


def _domain(name: str) -> str:
    from rumorgraph.urls import host

    if (found := host(name)) is None:
        raise ValueError("should be a site's domain, such as politifact.com")
    return found


WebAddress = Annotated[str, AfterValidator(_web_address)]
Origin = Annotated[str, AfterValidator(_origin)]  # paths are added to it
Domain = Annotated[str, AfterValidator(_domain)]
Language = Annotated[str, StringConstraints(pattern=r"^[a-zA-Z]{2,3}$", to_lower=True)]
# The name of an environment variable. The pattern keeps most credentials out of messages.
Variable = Annotated[str, StringConstraints(pattern=r"^[A-Z_][A-Z0-9_]*$")]
