"""The PDS of the collector's own account: it gives tokens and passes reads to the AppView."""

from base64 import urlsafe_b64encode

import orjson

from rumorgraph.sandbox.server import Reply, Request
from rumorgraph.sandbox.services.bluesky.appview import AppView
from rumorgraph.sandbox.services.bluesky.repos import did_document
from rumorgraph.sandbox.services.bluesky.xrpc import Json, Xrpc, refuse
from rumorgraph.sandbox.services.logins import Tokens

HANDLE = "collector.bsky.example"
PASSWORD = "simu-late-dapp-pass"
_DID = "did:plc:simulatedcollector234567"


class Login(Xrpc):
    def __init__(self, appview: AppView, token_seconds: float) -> None:
        self.access = Tokens(token_seconds)
        self.refresh = Tokens(90 * 86_400)
        self.methods = appview.methods | {
            "com.atproto.server.createSession": self.create,
            "com.atproto.server.refreshSession": self.renew,
            "com.atproto.server.getSession": lambda _: {"did": _DID, "handle": HANDLE},
        }

    def __call__(self, request: Request) -> Reply:
        if not request.path.endswith((".createSession", ".refreshSession", ".resolveHandle")):
            _authorise(request, self.access)
        return super().__call__(request)

    def create(self, request: Request) -> Json:
        try:
            given = orjson.loads(request.body)
            identifier, password = given["identifier"], given["password"]
        except (ValueError, LookupError, TypeError):
            raise refuse("Input must have an identifier and a password") from None
        if identifier not in (HANDLE, _DID) or password != PASSWORD:
            raise refuse("Invalid identifier or password", "AuthenticationRequired", 401)
        return self._session(request)

    def renew(self, request: Request) -> Json:
        _authorise(request, self.refresh)
        return self._session(request)

    def _session(self, request: Request) -> Json:
        return {
            "did": _DID,
            "handle": HANDLE,
            "didDoc": did_document(_DID, HANDLE, f"http://{request.host}"),
            "accessJwt": self.access.issue(_jwt),
            "refreshJwt": self.refresh.issue(_jwt),
            "active": True,
        }


def _authorise(request: Request, tokens: Tokens) -> None:
    if not request.token:
        raise refuse("Authentication Required", "AuthMissing", 401)
    if (state := tokens.check(request.token)) == "expired":
        raise refuse("Token has expired", "ExpiredToken")
    if state == "unknown":
        raise refuse("Token could not be verified", "InvalidToken")


def _jwt(secret: str, expiry: float) -> str:
    parts = ({"typ": "JWT", "alg": "HS256"}, {"sub": _DID, "exp": int(expiry)})
    encoded = [urlsafe_b64encode(orjson.dumps(part)).decode().rstrip("=") for part in parts]
    return ".".join([*encoded, secret])
