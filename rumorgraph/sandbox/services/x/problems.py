"""X's errors: those that refuse a request, and those that come inside a 200."""

from typing import Any

from rumorgraph.sandbox.server import Refusal

Json = dict[str, Any]

TYPES = "https://api.x.com/2/problems/"


def refuse(status: int, title: str, kind: str, detail: str) -> Refusal:
    return Refusal(status, {"title": title, "type": TYPES + kind, "detail": detail})


def invalid(parameter: str, message: str) -> Refusal:
    refusal = refuse(400, "Invalid Request", "invalid-request", "A parameter was invalid.")
    refusal.reply.body["errors"] = [{"parameters": {parameter: []}, "message": message}]
    return refusal


def unavailable(resource: str, key: str, parameter: str, state: str) -> Json:
    """Why a post or user is not shown, given its account's state."""
    title, kind, detail = {
        "protected": ("Authorization Error", "not-authorized-for-resource", "Not authorized."),
        "suspended": ("Forbidden", "resource-unavailable", f"User has been suspended: [{key}]."),
    }.get(state, ("Not Found Error", "resource-not-found", f"Could not find {resource}: [{key}]."))
    problem = {"title": title, "type": TYPES + kind, "detail": detail}
    problem |= {"resource_type": resource, "resource_id": key, "parameter": parameter, "value": key}
    return problem | ({"section": "data"} if state == "protected" else {})
