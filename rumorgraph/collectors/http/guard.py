"""Keeps URLs that came from outside away from this machine and its network."""

import socket
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from requests.adapters import HTTPAdapter
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.connectionpool import HTTPConnectionPool, HTTPSConnectionPool

from rumorgraph.collectors.http.failures import Refused

_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}
# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, NAT64 and the old "compatible".
_EMBEDDING = [ip_network(net) for net in ("::ffff:0:0/96", "64:ff9b::/96", "::/96")]


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> "Origin":
        with suppress(ValueError):
            parts = urlsplit(url)
            if parts.scheme in _PORTS and parts.hostname:
                return cls(parts.scheme, parts.hostname, parts.port or _PORTS[parts.scheme])
        raise Refused("bad_url", "not an http or https URL")

    @property
    def is_local(self) -> bool:
        """Whether a proxy could not reach it."""
        return self.host in ("localhost", "127.0.0.1", "::1")

    def __str__(self) -> str:
        return self.host if self.port == _PORTS[self.scheme] else f"{self.host}:{self.port}"


def named_origins(value: Any) -> Iterator[Origin]:
    """The origins of all URLs written in a part of the recipe."""
    if isinstance(value, str):
        with suppress(Refused):
            yield Origin.of(value.strip())
    elif isinstance(value, Iterable):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from named_origins(item)


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if any(address in network for network in _EMBEDDING):
            address = IPv4Address(int(address) & 0xFFFFFFFF)
        elif address.is_site_local or address.is_reserved or address.teredo:
            return False
        else:
            address = address.sixtofour or address
    return address.is_global and not address.is_multicast


def public_addresses(host: str, port: int) -> list[str]:
    """Where the host is, provided that every one of its addresses is public."""
    found = [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not all(map(is_public, found)):
        raise Refused(
            "private_address",
            f"{host} is a private, loopback or link-local address; "
            "to reach it, name its origin in [collect] allow_origins",
        )
    return found


class _Guarded(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        # Connecting to the very address that was checked leaves DNS no second answer to give.
        *others, last = public_addresses(self.host, self.port)
        for address in others:
            with suppress(OSError):
                return self._connect(address)
        return self._connect(last)

    def _connect(self, address: str) -> socket.socket:
        timeout = self.timeout if isinstance(self.timeout, int | float) else None
        connection = socket.create_connection((address, self.port), timeout)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection


class _GuardedTLS(_Guarded, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Guarded


class _TLSPool(HTTPSConnectionPool):
    ConnectionCls = _GuardedTLS


class GuardedAdapter(HTTPAdapter):
    """Opens connections to public addresses only."""

    def init_poolmanager(self, *args: Any, **options: Any) -> None:
        super().init_poolmanager(*args, **options)
        self.poolmanager.pool_classes_by_scheme = {"http": _Pool, "https": _TLSPool}
