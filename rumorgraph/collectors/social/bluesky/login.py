"""The login that search needs: made once, renewed when it expires, and sent only to its server."""

import os
import threading
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from rumorgraph.collectors.http import Http, Refused, Reply, Retry, credential, secret
from rumorgraph.collectors.social.bluesky.options import BlueskyOptions
from rumorgraph.collectors.social.bluesky.repos import pds_of
from rumorgraph.collectors.social.bluesky.xrpc import error_name
from rumorgraph.errors import CredentialsError

_STALE = ("ExpiredToken", "InvalidToken", "AuthMissing", "AuthenticationRequired")


class Session(NamedTuple):
    pds: str
    access: str
    refresh: str


class Login:
    def __init__(self, options: BlueskyOptions, http: Http) -> None:
        self.options = options
        self.http = http
        self.remedy = (
            "Bluesky's search needs a login. Make a free app password at "
            f"https://bsky.app/settings/app-passwords, then set {options.handle_env} to your "
            f"handle and {options.password_env} to that password."
        )
        self._session: Session | None = None
        self._refusal: CredentialsError | None = None
        self._lock = threading.Lock()

    def get(self, method: str, params: dict[str, Any], interval: float = 0.0) -> Reply:
        session = self.session()
        for _ in range(2):
            reply = self.http.get(
                f"{session.pds}/xrpc/{method}",
                params=params,
                auth={"Authorization": f"Bearer {session.access}"},
                interval=interval,
            )
            if error_name(reply) not in _STALE:
                if reply.status in (401, 403):
                    raise CredentialsError(f"Bluesky refused a search. {self.remedy}")
                return reply
            session = self.session(stale=session)
        raise Retry("the login's token was refused as soon as it was given")

    def session(self, stale: Session | None = None) -> Session:
        """The current session. Of all threads that find one stale, only the first renews it."""
        with self._lock:
            if self._refusal:  # trying a wrong password again would use up the day's logins
                raise self._refusal
            if self._session is None or self._session is stale:
                known = stale or self._recall()
                self._session = (known and self._renew(known)) or self._create()
                self._remember(self._session)
            return self._session

    def _credentials(self) -> dict[str, str]:
        handle = credential(self.options.handle_env, self.remedy, hide=False)
        password = credential(self.options.password_env, self.remedy)
        return {"identifier": handle.removeprefix("@"), "password": password}

    def _create(self) -> Session:
        url = f"{self.options.service}/xrpc/com.atproto.server.createSession"
        reply = self.http.request(
            "POST", url, json=self._credentials(), bucket="login", gives_token=True
        )
        if not reply.ok:
            names = f"{self.options.handle_env} and {self.options.password_env}"
            reason = error_name(reply) or f"HTTP {reply.status}"
            self._refusal = CredentialsError(f"Bluesky refused {names} ({reason}). {self.remedy}")
            raise self._refusal
        return self._read(reply)

    def _renew(self, old: Session) -> Session | None:
        reply = self.http.request(
            "POST",
            f"{self.options.service}/xrpc/com.atproto.server.refreshSession",
            auth={"Authorization": f"Bearer {old.refresh}"},
            bucket="refresh",
            gives_token=True,
        )
        return self._read(reply) if reply.ok else None

    def _read(self, reply: Reply) -> Session:
        body = reply.json()
        try:
            tokens = [str(body["accessJwt"]), str(body["refreshJwt"])]
        except (LookupError, TypeError):
            raise Retry("the login's reply holds no token") from None
        pds = self.options.service
        with suppress(Refused):
            pds = pds_of(body.get("didDoc"), self.http)
        return Session(pds, *map(secret, tokens))

    def _file(self) -> Path:
        """Outside the workspace, which gets shared. Another password means another file."""
        state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
        name = sha256(orjson.dumps([self.options.service, self._credentials()])).hexdigest()[:32]
        return Path(state) / "rumorgraph" / f"bluesky-{name}.json"

    def _recall(self) -> Session | None:
        if self.options.remember_login:
            with suppress(OSError, ValueError, TypeError):
                pds, access, refresh = orjson.loads(self._file().read_bytes())
                return Session(pds, secret(access), secret(refresh))
        return None

    def _remember(self, session: Session) -> None:
        if self.options.remember_login:
            with suppress(OSError):  # a read-only home only means logging in again next time
                path = self._file()
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)
                path.write_bytes(orjson.dumps(list(session)))
