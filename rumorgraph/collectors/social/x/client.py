"""tweepy on the shared HTTP layer, and the refusals that end a run on X."""

import io
import re
from contextlib import suppress
from typing import Any

import orjson
import requests

from rumorgraph.collectors.http import Http, Reply, credential
from rumorgraph.collectors.social.x.options import XOptions
from rumorgraph.errors import CredentialsError, ServiceError

_KEPT = "What was collected is kept, and the next run goes on from here."
_REMEDY = "Make an app in X's developer console, buy credits there, and copy its bearer token."


class Client:
    def __init__(self, http: Http, options: XOptions) -> None:
        self.http = http
        self.options = options

    def token(self) -> str:
        return credential(self.options.token_env, _REMEDY)

    def call(self, path: str, params: dict[str, Any] | None = None, body: Any = None) -> Reply:
        import tweepy  # slow to import, and `status` loads this module

        client = tweepy.Client(self.token())
        client.session = session = _Session(self, path)
        with suppress(tweepy.HTTPException):  # the caller reads a 400 or a 404 itself
            client.request("POST" if body else "GET", path, params, body)
        return session.reply

    def stop_if_refused(self, reply: Reply) -> None:
        if reply.status not in (401, 402, 403, 429):
            return
        refusal = problem(reply)
        kind, title = problem_kind(refusal), refusal.get("title") or f"HTTP {reply.status}"
        if reply.status == 401:
            raise CredentialsError(f"X refused the token in {self.options.token_env}. {_REMEDY}")
        if reply.status == 402:
            raise ServiceError(
                f"Your X credit is spent. Buy more in X's developer console. {_KEPT}"
            )
        if title == "SpendCapReached" or kind == "usage-capped":
            until = refusal.get("reset_date") or "the next billing month"
            raise ServiceError(
                f"Your X account has reached its own cap ({title}). Raise it in X's developer "
                f"console, or wait until {until}. {_KEPT}"
            )
        if reply.status == 403 and kind != "not-authorized-for-resource":
            raise ServiceError(
                f"X does not let this app make the request: {refusal.get('detail') or title} "
                "Check its access in X's developer console; without the full archive, set "
                f"archive = false under [platforms.x]. {_KEPT}"
            )


def problem(reply: Reply) -> dict[str, Any]:
    """The body of an error reply, which need not be JSON."""
    with suppress(ValueError):
        if isinstance(body := orjson.loads(reply.body), dict):
            return body
    return {}


def problem_kind(error: dict[str, Any]) -> str:
    """The host in a problem's type varies."""
    return str(error.get("type", "")).rpartition("/")[2]


class _Session:
    """Stands in for tweepy's session, which has a fixed host and no timeout."""

    reply: Reply

    def __init__(self, client: Client, path: str) -> None:
        self.client = client
        self.path = path

    def request(
        self, method: str, url: str, *, params: Any, json: Any, headers: dict[str, str], auth: None
    ) -> requests.Response:
        options = self.client.options
        self.reply = self.client.http.request(
            method,
            options.api + self.path,
            params=params,
            json=json,
            auth={"Authorization": headers["Authorization"]},
            bucket=re.sub(r"(?<!^)/\d+", "/:id", self.path),
            interval=options.archive_interval if self.path.endswith("/search/all") else 0,
            inspect=self.client.stop_if_refused,
        )
        # tweepy gets no body, since it would write users' posts to the log.
        response = requests.Response()
        response.status_code, response.raw = self.reply.status, io.BytesIO()
        return response
