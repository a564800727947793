"""What Bluesky's errors mean."""

from typing import Any

from rumorgraph.collectors.http import Refused, Reply, Retry
from rumorgraph.collectors.payloads import Json, dig

_OUTCOMES = {
    "AccountDeactivated": "deactivated",
    "RepoDeactivated": "deactivated",
    "AccountTakedown": "suspended",
    "RepoTakendown": "suspended",
    "RepoSuspended": "suspended",
    "BlockedActor": "protected",
    "BlockedByActor": "protected",
    "NotFound": "not_found",
    "RepoNotFound": "not_found",
    "ActorNotFound": "not_found",
    "HandleNotFound": "not_found",
}
# These come as a plain InvalidRequest, with only the message to tell them by.
_UNKNOWN = ("not found", "unable to resolve", "could not find")


def error_name(reply: Reply) -> Any:
    """None for a success, and for an error that did not come from Bluesky's own software."""
    try:
        return None if reply.ok else dig(reply.json(), "error")
    except Retry:
        return None


def refusal(reply: Reply) -> Refused:
    name = error_name(reply)
    if not isinstance(name, str):
        return Refused("failed", f"HTTP {reply.status}")
    message = str(dig(reply.json(), "message")).lower()
    unknown = name == "InvalidRequest" and any(words in message for words in _UNKNOWN)
    outcome = "not_found" if unknown else _OUTCOMES.get(name, "failed")
    return Refused(outcome, f"HTTP {reply.status} {name[:60]}" if outcome == "failed" else "")


def answer(reply: Reply) -> Json:
    """The body of a success. An error becomes the outcome that it stands for."""
    if not reply.ok:
        raise refusal(reply)
    body: Json = reply.json()
    return body
