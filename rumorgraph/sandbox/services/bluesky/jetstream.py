"""Jetstream: what happens in the world as its clock advances, over a WebSocket."""

import logging
import threading
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

import orjson
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import ServerConnection, serve

from rumorgraph.sandbox.services.base import iso
from rumorgraph.sandbox.services.bluesky import views
from rumorgraph.sandbox.services.bluesky.xrpc import Json
from rumorgraph.sandbox.services.network import Network, Post
from rumorgraph.sandbox.world.plan import HOUR

_REPLAY = 36 * HOUR
_MICRO = 10**6


class Jetstream:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.subscriptions: list[dict[str, list[str]]] = []  # the query of each connection
        self.drop_after: int | None = None  # events, after which each connection is closed
        self._closed = threading.Event()
        quiet = logging.Logger("jetstream", logging.CRITICAL)  # killed clients are no error
        self._server = serve(self._stream, "127.0.0.1", 0, compression=None, logger=quiet)
        self.origin = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._server.shutdown()

    def _stream(self, connection: ServerConnection) -> None:
        world = self.network.world
        query = parse_qs(urlsplit(connection.request.path if connection.request else "").query)
        start = int(query["cursor"][0]) if "cursor" in query else (world.clock + 1) * _MICRO
        start = max(start, (world.clock - _REPLAY) * _MICRO)
        seen, sent = -1, 0
        self.subscriptions.append(query)
        with suppress(ConnectionClosed):
            while not self._closed.is_set() and connection.close_code is None:
                if seen == (changes := world.changes):
                    self._closed.wait(0.02)
                    continue
                seen, end = changes, (world.clock + 1) * _MICRO
                for event in self._events(start, end):
                    if sent == self.drop_after:
                        return
                    if _wanted(event, query):
                        connection.send(orjson.dumps(event), text=True)
                        sent += 1
                start = max(start, end)

    def _events(self, start: int, end: int) -> list[Json]:
        world, events = self.network.world, []
        for post in self.network.posts.values():
            deleted = int(world.posts.deleted[post.number])
            for second, operation in ((post.time, "create"), (deleted, "delete")):
                if start <= (moment := second * _MICRO + post.number % _MICRO) < end:
                    events.append(_commit(post, operation, moment))
        accounts = {account.number: account for account in self.network.accounts.values()}
        for second, number, state in world.closures:
            if number in accounts and start <= second * _MICRO < end:
                events.append(_account(accounts[number].key, state, second))
        return sorted(events, key=lambda event: event["time_us"])


def _commit(post: Post, operation: str, moment: int) -> Json:
    commit: Json = {"rev": post.serial, "operation": operation}
    commit |= {"collection": views.collection(post), "rkey": post.serial}
    if operation == "create":
        commit |= {"record": views.record(post), "cid": views.cid(post.key)}
    return {"did": post.author.key, "time_us": moment, "kind": "commit", "commit": commit}


def _account(did: str, state: str, second: int) -> Json:
    account = {"active": state == "active", "did": did, "seq": second, "time": iso(second)}
    if state != "active":
        account["status"] = "takendown" if state == "suspended" else "deactivated"
    return {"did": did, "time_us": second * _MICRO, "kind": "account", "account": account}


def _wanted(event: Json, query: dict[str, list[str]]) -> bool:
    collection = event.get("commit", {}).get("collection")
    if collection and collection not in query.get("wantedCollections", [collection]):
        return False
    return event["did"] in query.get("wantedDids", [event["did"]])
