"""Serves a world, and stands between the services and their clients: faults, limits and a log."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import tomli_w

from rumorgraph.sandbox import recipes
from rumorgraph.sandbox.faults import Faults
from rumorgraph.sandbox.limits import Limit, Windows
from rumorgraph.sandbox.server import Handler, Listener, Refusal, Reply, Request
from rumorgraph.sandbox.services.base import Service
from rumorgraph.sandbox.services.bluesky.appview import AppView
from rumorgraph.sandbox.services.bluesky.jetstream import Jetstream
from rumorgraph.sandbox.services.bluesky.login import Login
from rumorgraph.sandbox.services.bluesky.repos import Directory, Repos
from rumorgraph.sandbox.services.mastodon import Mastodon
from rumorgraph.sandbox.services.network import Network
from rumorgraph.sandbox.services.reddit import Reddit
from rumorgraph.sandbox.services.web import Web
from rumorgraph.sandbox.services.x.api import XApi
from rumorgraph.sandbox.world import World


@dataclass
class Logged:
    request: Request
    at: float
    status: int = 0  # 0 until it is answered, and for a connection that was reset
    fault: str | None = None
    reply: Reply | None = None  # only where the sandbox keeps replies

    def __getattr__(self, name: str) -> Any:
        """The request's service, method, host, path, query and token."""
        return getattr(self.request, name)


class Sandbox:
    """Use it in a `with`. Latency, faults, limits and the hook can be changed while it runs."""

    def __init__(
        self,
        world: World | None = None,
        *,
        latency: float = 0.0,
        faults: Faults | None = None,
        limits: Mapping[str, Limit] | None = None,
        token_seconds: float = 7200,
        search_cap: int | None = None,
        thread_depth: int | None = None,
        keep_replies: bool = False,
    ) -> None:
        self.world = world or World()
        self.latency = latency
        self.faults = faults or Faults()
        self.limits = dict(limits or {})
        self.keep_replies = keep_replies
        self.on_request: Callable[[Request], Reply | None] | None = None
        self.log: list[Logged] = []
        self.services: dict[str, Any] = {}
        self._listeners: dict[str, Listener] = {}
        self._windows = Windows()
        self._closed = threading.Event()

        bluesky = Network(self.world, "bluesky")
        appview = AppView(bluesky, search_cap, thread_depth)
        self.add("web", Web(self.world))
        self.add("appview", appview)
        self.add("bluesky", Login(appview, token_seconds))
        self.add("pds", Repos(bluesky))
        self.add("plc", Directory(bluesky, self.origin("pds")))
        self.jetstream = Jetstream(bluesky)
        self.add("x", XApi(Network(self.world, "x")))
        self.add("mastodon", Mastodon(Network(self.world, "mastodon")))
        self.add("reddit", Reddit(Network(self.world, "reddit"), token_seconds))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self.jetstream.close()
        for listener in self._listeners.values():
            listener.close()

    def add(self, name: str, service: Handler) -> None:
        """Serve one more service, on a port of its own."""
        self.services[name] = service
        self._listeners[name] = Listener(name, partial(self._answer, service))

    def origin(self, service: str) -> str:
        return self.jetstream.origin if service == "jetstream" else self._listeners[service].origin

    @property
    def env(self) -> dict[str, str]:
        """The credentials that the simulated services accept."""
        return dict(recipes.CREDENTIALS)

    def settings(self, extra: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The recipe that points a workspace here, with `extra` merged in; None removes a key."""
        return recipes.merged(recipes.settings(self.world, self.origin), extra or {})

    def recipe(self, extra: Mapping[str, Any] | None = None) -> str:
        return tomli_w.dumps(self.settings(extra))

    def expire_tokens(self) -> None:
        for service in self.services.values():
            if hasattr(service, "access"):
                service.access.expire()

    def _answer(self, handler: Handler, request: Request) -> Reply:
        entry = Logged(request, time.time())
        self.log.append(entry)
        service = handler if isinstance(handler, Service) else Service()
        allowance = None
        if limit := self.limits.get(request.service):
            allowance = self._windows.spend(f"{request.service} {service.bucket(request)}", limit)
        if self.latency:
            self._closed.wait(self.latency)
        try:
            if self.on_request and (override := self.on_request(request)):
                reply = override
            elif allowance and allowance.remaining < 0:
                reply = service.too_many(allowance.wait)
            elif fault := self.faults.draw(request):
                reply = self._fail(entry, fault, handler, service)
            else:
                reply = handler(request)
        except Refusal as refusal:
            reply = refusal.reply
        if allowance:
            reply.headers = service.limit_headers(allowance) | reply.headers
        entry.status = 0 if reply.breaks == "reset" else reply.status
        entry.reply = reply if self.keep_replies else None
        return reply

    def _fail(self, entry: Logged, fault: str, handler: Handler, service: Service) -> Reply:
        request, reply = entry.request, None
        if fault == "429":
            reply = service.too_many(0)
        elif fault == "5xx":
            reply = Reply("<h1>Bad gateway</h1>", (500, 502, 503, 504)[len(request.path) % 4])
        elif fault in ("reset", "stall"):
            self._closed.wait(self.faults.stall if fault == "stall" else 0)
            reply = Reply(b"", breaks="reset")
        elif fault == "empty_page":
            reply = service.empty_page(request)
        if reply is None:
            reply = handler(request)
            if fault == "cut" and reply.body:
                reply.breaks = "cut"
            elif fault == "garbage" and isinstance(reply.body, dict | list):
                reply = Reply("<html><body>We are down for maintenance.</body></html>")
            elif fault == "repeat_cursor" and (repeated := service.repeat_cursor(request, reply)):
                reply = repeated
            else:
                return reply  # this fault cannot happen to this request
        entry.fault = fault
        return reply
