"""One request: checked, paced, bounded in time and size, and followed through its redirects."""

import io
import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any
from urllib.parse import urljoin, urlsplit
from uuid import uuid4

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.exceptions import InvalidProxyURL, InvalidSchema, ProxyError, SSLError

from rumorgraph.collectors.http.failures import Refused, Retry, Wait
from rumorgraph.collectors.http.guard import GuardedAdapter, Origin, named_origins, public_addresses
from rumorgraph.collectors.http.limits import Limiter
from rumorgraph.collectors.http.reply import Reply
from rumorgraph.collectors.http.secrets import scrub, scrub_bytes
from rumorgraph.recipe.collect import CollectSettings

log = logging.getLogger("rumorgraph.http")

MAX_BYTES = 32 << 20
MAX_FILE_BYTES = 4 << 30
MAX_REDIRECTS = 10
SLOWEST = 20_000  # bytes a second; a body that drips in more slowly has stalled

_REDIRECTS = (301, 302, 303, 307, 308)
_CHUNK = 1 << 18
_NO_PROXY = "the proxy cannot be used; check HTTPS_PROXY and HTTP_PROXY"
_UNCHECKED = (
    "the host name is unknown here, so it cannot be checked before it goes to the proxy ({}); "
    "if you trust it, name its origin in [collect] allow_origins"
)
_UNKEPT = ("set-cookie", "authorization")


class Http:
    """Safe to share between threads. `named` are the origins that the recipe names."""

    def __init__(
        self, settings: CollectSettings, downloads: Path, named: Iterable[Origin] = ()
    ) -> None:
        self.settings = settings
        self.downloads = downloads
        self.named = {*named, *named_origins([settings.allow_origins, settings.connect_to])}
        contact = f" ({settings.contact})" if settings.contact else ""
        self.user_agent = f"rumorgraph/{version('rumorgraph')}{contact}"
        self.stopping = threading.Event()  # set to abandon downloads
        self._open = HTTPAdapter(32, settings.concurrency * 2)
        self._guarded = GuardedAdapter(128, settings.concurrency)
        self._limiters: dict[tuple[Origin, str], Limiter] = {}
        self._proxies: dict[Origin, str | None] = {}
        self._verify = os.environ.get("REQUESTS_CA_BUNDLE") or True

    def close(self) -> None:
        self.stopping.set()
        self._open.close()
        self._guarded.close()

    def get(self, url: str, **options: Any) -> Reply:
        return self.request("GET", url, **options)

    def request(
        self,
        method: str,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        auth: Mapping[str, str] | None = None,
        json: Any = None,
        data: Any = None,
        bucket: str = "",
        interval: float = 0.0,
        max_bytes: int | None = None,
        to_file: bool = False,
        follow: bool = True,
        gives_token: bool = False,
        on_redirect: Callable[[str], None] | None = None,
        inspect: Callable[[Reply], None] | None = None,
    ) -> Reply:
        """Returns any reply but a 408, 429 or 5xx; raises Retry, Wait or Refused otherwise.

        `auth` headers and bodies go to the first origin only. Requests with one origin and
        `bucket` share a rate limit and start `interval` seconds apart. `inspect` sees the reply
        before it is judged, and `on_redirect` each new URL before it is asked for. Credentials
        are blanked in the body unless it `gives_token`; such a reply must not reach the journal.
        """
        most = max_bytes or (MAX_FILE_BYTES if to_file else MAX_BYTES)
        plain = {"User-Agent": self.user_agent, "Accept-Encoding": "gzip", **(headers or {})}
        request = _prepare(method, url, plain | dict(auth or {}), params, json, data)
        home = Origin.of(str(request.url))
        history: list[str] = []
        while True:
            reply, back = self._exchange(request, bucket, interval, most, to_file)
            if not (follow and reply.status in _REDIRECTS and "location" in reply.headers):
                break
            history.append(reply.url)
            if len(history) > MAX_REDIRECTS:
                raise Refused("too_many_redirects", f"more than {MAX_REDIRECTS} redirects")
            url = _target(str(request.url), reply.headers["location"])
            if Origin.of(url) != home:
                auth = None
                if method != "GET" or scrub(url) != url:
                    raise Refused("bad_redirect", "a request with a credential was sent elsewhere")
            if reply.status not in (307, 308):
                method, json, data = "GET", None, None
            request = _prepare(method, url, plain | dict(auth or {}), None, json, data)
            if on_redirect:
                on_redirect(str(request.url))
        reply.history = history
        if not gives_token:
            reply.body = scrub_bytes(reply.body)
        if inspect:
            inspect(reply)
        where = Origin.of(str(request.url))
        if reply.status == 429:
            raise Wait(f"the rate limit of {where}", back or 0, refused=True)
        if reply.status == 407:
            raise Retry(f"{_NO_PROXY} (HTTP 407 for {where})", free=True)
        if reply.status == 408 or reply.status >= 500:
            raise Retry(f"HTTP {reply.status} from {where}", free=True)
        return reply

    def trusts(self, url: str) -> bool:
        """Whether the recipe itself names this URL's origin."""
        return Origin.of(url) in self.named

    def _exchange(
        self,
        request: requests.PreparedRequest,
        bucket: str,
        interval: float,
        most: int,
        to_file: bool,
    ) -> tuple[Reply, float | None]:
        reply = Reply(scrub(str(request.url)))
        origin = Origin.of(str(request.url))
        key = origin, bucket
        limiter = self._limiters.get(key) or self._limiters.setdefault(
            key, Limiter(f"{origin} {bucket}".strip())
        )
        status = None
        limiter.acquire(interval)
        try:
            with self._send(request, origin) as response:
                status = reply.status = response.status_code
                reply.headers = {
                    name: scrub(value)
                    for name, value in response.headers.lower_items()
                    if name not in _UNKEPT
                }
                if to_file and reply.ok:
                    reply.file = self._download(response, most)
                else:
                    body = io.BytesIO()
                    self._read(response, body, min(most, MAX_BYTES) if to_file else most)
                    reply.body = body.getvalue()
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            # The library's own message holds the URL, and that can hold a key.
            why, sent = _cause(error)
            raise Retry(f"{why} ({origin})", free=not sent) from None
        finally:
            back = limiter.release(status, reply.headers)
            log.debug("%s %s: %s", request.method, reply.url, status or "no reply")
        return reply, back

    def _send(self, request: requests.PreparedRequest, origin: Origin) -> requests.Response:
        adapter, proxy = self._open, None
        if detour := self._detour(origin.host):
            request = request.copy()
            request.headers["Host"] = urlsplit(str(request.url)).netloc
            request.url = detour + request.path_url
        elif proxy := self._proxy(origin, str(request.url)):
            if origin not in self.named:  # the proxy connects, so all we can check is the name
                try:
                    public_addresses(origin.host, origin.port)
                except OSError:
                    raise Retry(_UNCHECKED.format(origin), free=True) from None
        elif origin not in self.named:
            adapter = self._guarded
        return adapter.send(
            request,
            stream=True,
            timeout=self.settings.timeout,
            verify=self._verify,
            proxies={origin.scheme: proxy} if proxy else None,
        )

    def _detour(self, host: str) -> str | None:
        for name, origin in self.settings.connect_to.items():
            if host == name.lower() or (name.startswith(".") and host.endswith(name.lower())):
                return origin
        return None

    def _proxy(self, origin: Origin, url: str) -> str | None:
        if origin not in self._proxies:
            proxies = {} if origin.is_local else requests.utils.get_environ_proxies(url)
            self._proxies[origin] = requests.utils.select_proxy(url, proxies)
        return self._proxies[origin]

    def _download(self, response: requests.Response, most: int) -> Path:
        self.downloads.mkdir(parents=True, exist_ok=True)
        path = self.downloads / uuid4().hex
        try:
            with path.open("wb") as file:
                self._read(response, file, most)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        return path

    def _read(self, response: requests.Response, into: IO[bytes], most: int) -> None:
        """The cap is on bytes after decompression, so a small bomb cannot fill memory."""
        too_large = Refused("too_large", f"the reply is over the limit of {most / 2**20:g} MB")
        if (response.raw.length_remaining or 0) > most:
            raise too_large
        size, started = 0, time.monotonic()
        while chunk := response.raw.read1(_CHUNK, decode_content=True):
            size += len(chunk)
            if size > most:
                raise too_large
            late = time.monotonic() - started > self.settings.timeout + size / SLOWEST
            if late or self.stopping.is_set():
                raise requests.Timeout
            into.write(chunk)
        if response.raw.length_remaining:
            raise urllib3.exceptions.IncompleteRead(size, response.raw.length_remaining)
        response.raw.release_conn()  # or closing the response would close the connection too
        response._content_consumed = True  # type: ignore[attr-defined]


def _prepare(
    method: str, url: str, headers: Mapping[str, str], params: Any, json: Any, data: Any
) -> requests.PreparedRequest:
    request = requests.PreparedRequest()
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or "@" in parts.netloc or "\\" in parts.netloc:
            raise ValueError
        request.prepare_method(method)
        request.prepare_url(url, params)
        Origin.of(str(request.url)).host.encode("idna")
        request.prepare_headers(headers)
        request.prepare_body(data, None, json)
    except ValueError:
        raise Refused("bad_url", "not a plain http or https URL") from None
    return request


def _target(url: str, location: str) -> str:
    try:
        # Headers arrive as Latin-1, and servers write UTF-8 into this one.
        return urljoin(url, location.encode("latin-1").decode(errors="replace"))
    except ValueError:
        raise Refused("bad_url", "a redirect to something that is not a URL") from None


def _cause(error: Exception) -> tuple[str, bool]:
    """What went wrong, and whether the request may have reached the service."""
    text = str(error)
    if isinstance(error, ProxyError | InvalidProxyURL | InvalidSchema):
        return _NO_PROXY, not isinstance(error, ValueError) and "Unable to connect" not in text
    if "NameResolution" in text or "gaierror" in repr(error):
        return "the host name is unknown", False
    if isinstance(error, SSLError):
        return "the TLS connection failed", "CERTIFICATE" not in text
    if isinstance(error, requests.ConnectTimeout) or "Connection refused" in text:
        return "could not connect", False
    if isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
        return "timed out", True
    return "the connection broke", True
