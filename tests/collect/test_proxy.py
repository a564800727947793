"""A proxy of our own on loopback. The resolver is stubbed, so nothing else can be reached."""

import socket

import pytest

from rumorgraph.collectors.http import Http, Refused, Retry
from rumorgraph.recipe.collect import CollectSettings
from rumorgraph.sandbox.server import Reply

ADDRESSES = {"news.example": "93.184.216.34", "inside.example": "10.0.0.7"}


@pytest.fixture
def proxied(site, monkeypatch, tmp_path):
    """proxied(handler, **settings) gives a client, and the proxy that it must go through."""
    resolve, connect = socket.getaddrinfo, socket.socket.connect

    def stub(host, port, *arguments, **options):
        if host != "127.0.0.1" and host not in ADDRESSES:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return resolve(ADDRESSES.get(host, host), port, *arguments, **options)

    def loopback_only(self, address):
        assert address[0] == "127.0.0.1"
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", stub)
    monkeypatch.setattr(socket.socket, "connect", loopback_only)
    for name in ("no_proxy", "NO_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.delenv(name, raising=False)

    def start(handler, **settings):
        proxy = site(handler)
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, proxy.origin.replace("//", "//me:password@"))
        return Http(CollectSettings(**settings), tmp_path), proxy

    return start


def test_a_request_goes_through_the_proxy_with_its_login(proxied):
    http, proxy = proxied(lambda request: Reply(request.path))
    assert http.get("http://news.example/a").body == b"http://news.example/a"
    assert proxy.seen[0].headers["proxy-authorization"] == "Basic bWU6cGFzc3dvcmQ="


def test_a_private_name_is_not_handed_to_the_proxy_even_by_a_redirect(proxied):
    http, proxy = proxied(lambda _: Reply("", 302, {"Location": "http://inside.example/"}))
    with pytest.raises(Refused, match="private"):
        http.get("http://news.example/a")
    assert [request.host for request in proxy.seen] == ["news.example"]


def test_a_name_that_cannot_be_checked_must_be_named_in_the_recipe(proxied):
    http, proxy = proxied(lambda _: Reply("hello"), allow_origins=["http://named.example"])
    with pytest.raises(Retry, match="allow_origins"):
        http.get("http://unknown.example/")
    assert http.get("http://named.example/").body == b"hello"
    assert len(proxy.seen) == 1


@pytest.mark.parametrize(("scheme", "method"), [("http", "GET"), ("https", "CONNECT")])
def test_a_proxy_s_refusal_is_not_taken_for_the_site_s(proxied, scheme, method):
    http, proxy = proxied(lambda _: Reply("Who are you?", 407))
    with pytest.raises(Retry, match="check HTTPS_PROXY") as failure:
        http.get(f"{scheme}://news.example/a")
    assert failure.value.free
    assert "password" not in str(failure.value)
    assert proxy.seen[0].method == method


def test_a_tunnel_s_request_holds_no_token_or_path(proxied):
    http, proxy = proxied(lambda _: Reply("", 403))
    with pytest.raises(Retry):
        http.get("https://news.example/secret", auth={"Authorization": "Bearer secret"})
    assert proxy.seen[0].path == "news.example:443"
    assert "secret" not in repr(proxy.seen[0])


def test_loopback_is_reached_directly(proxied, site):
    own = site(lambda _: Reply("direct"))
    http, proxy = proxied(lambda _: Reply("proxied"), allow_origins=[own.origin])
    assert http.get(own.origin).body == b"direct"
    assert not proxy.seen
