"""A small HTTP/1.1 server on loopback that can also misbehave in the ways real ones do."""

import socket
import socketserver
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, Literal
from urllib.parse import parse_qs, unquote

import orjson

_MAX_LINE = 1 << 16
_MAX_BODY = 1 << 26


@dataclass
class Request:
    service: str
    method: str
    path: str
    query: dict[str, list[str]]
    headers: dict[str, str]  # names in lower case
    body: bytes = b""

    @property
    def host(self) -> str:
        return self.headers.get("host", "")

    @property
    def token(self) -> str | None:
        return self.headers.get("authorization", "").partition(" ")[2] or None

    def get(self, name: str, default: str = "") -> str:
        return self.query.get(name, [default])[0]


@dataclass
class Reply:
    """`body` is sent as it is if it is bytes or text, and as JSON otherwise."""

    body: Any
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    breaks: Literal["reset", "cut"] | None = None

    def encode(self) -> bytes:
        if isinstance(self.body, str):
            content, kind = self.body.encode(), "text/html; charset=utf-8"
        elif isinstance(self.body, bytes):
            content, kind = self.body, "application/octet-stream"
        else:
            content, kind = orjson.dumps(self.body), "application/json; charset=utf-8"
        headers = {"Content-Type": kind, "Content-Length": len(content), **self.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        head = f"HTTP/1.1 {self.status} {HTTPStatus(self.status).phrase}\r\n{lines}\r\n"
        return head.encode() + content[: len(content) // 2 if self.breaks == "cut" else None]


class Refusal(Exception):
    """Ends the handling of a request with an error reply."""

    def __init__(self, status: int, body: Any) -> None:
        self.reply = Reply(body, status)


Handler = Callable[[Request], Reply]


class Listener(socketserver.ThreadingTCPServer):
    """Serves one service on a free port until it is closed."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, service: str, answer: Handler) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.service = service
        self.answer = answer
        self.origin = f"http://127.0.0.1:{self.server_address[1]}"
        self.connections: set[socket.socket] = set()
        self._closing = False
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def _accept(self) -> None:
        while not self._closing:
            self.handle_request()

    def close(self) -> None:
        self._closing = True
        with suppress(OSError):  # one last connection wakes the thread that waits for them
            socket.create_connection(("127.0.0.1", self.server_address[1])).close()
        self._thread.join()
        self.server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Connection(socketserver.StreamRequestHandler):
    # http.server cannot reset a connection or cut a body, and its header parser alone would take
    # longer than the rest of a reply.
    server: Listener
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        with suppress(OSError):  # the client has gone
            while (request := self._read()) and self._send(request, self.server.answer(request)):
                pass
        self.server.connections.discard(self.connection)

    def _read(self) -> Request | None:
        words = self.rfile.readline(_MAX_LINE).decode("latin-1").split()
        headers = {}
        while line := self.rfile.readline(_MAX_LINE).decode("latin-1").strip():
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()
        length = headers.get("content-length", "0")
        if len(words) != 3 or not length.isdecimal() or int(length) > _MAX_BODY:
            return None
        path, _, query = words[1].partition("?")
        parameters = parse_qs(query, keep_blank_values=True)
        body = self.rfile.read(int(length))
        return Request(self.server.service, words[0], unquote(path), parameters, headers, body)

    def _send(self, request: Request, reply: Reply) -> bool:
        """Whether the connection stays open."""
        if reply.breaks == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.rfile.close()
            self.connection.close()
            return False
        message = reply.encode()
        if request.method == "HEAD":
            message = message[: message.index(b"\r\n\r\n") + 4]
        self.connection.sendall(message)
        return not reply.breaks and request.headers.get("connection") != "close"
