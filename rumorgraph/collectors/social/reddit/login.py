"""Reddit's application-only token: got when first needed, kept in memory, renewed when refused."""

import threading
from base64 import b64encode
from importlib.metadata import version

from rumorgraph.collectors.http import Http, Retry, credential, secret
from rumorgraph.errors import CredentialsError

_REMEDY = (
    "Reddit grants API access on request. Once your app is approved, set REDDIT_CLIENT_ID, "
    "REDDIT_CLIENT_SECRET and REDDIT_USERNAME, the account that owns it."
)


class Login:
    def __init__(self, http: Http, origin: str) -> None:
        self.http = http
        self.origin = origin
        self._lock = threading.Lock()
        self._token: str | None = None

    def headers(self) -> dict[str, str]:
        owner = (
            credential("REDDIT_USERNAME", _REMEDY, hide=False).removeprefix("/").removeprefix("u/")
        )
        return {"User-Agent": f"python:rumorgraph:{version('rumorgraph')} (by /u/{owner})"}

    def token(self, refused: str | None = None) -> str:
        """A token other than the one that was refused."""
        with self._lock:
            if self._token is None or self._token == refused:
                self._token = self._ask()
            return self._token

    def _ask(self) -> str:
        pair = (credential(f"REDDIT_CLIENT_{part}", _REMEDY) for part in ("ID", "SECRET"))
        basic = secret(b64encode(":".join(pair).encode()).decode())
        reply = self.http.request(
            "POST",
            f"{self.origin}/api/v1/access_token",
            headers=self.headers(),
            auth={"Authorization": f"Basic {basic}"},
            data={"grant_type": "client_credentials"},
            bucket="login",
            gives_token=True,
        )
        body = reply.json() if reply.ok else {"error": reply.status}
        if not isinstance(body, dict):
            raise Retry("a login reply of unexpected shape")
        if "access_token" not in body:
            raise CredentialsError(f"Reddit refused the app ({body.get('error')}). {_REMEDY}")
        return secret(body["access_token"])
