import gzip
import logging
import socket
import time
from email.utils import formatdate

import pytest

from rumorgraph.collectors.http import Http, Refused, Retry, Wait, client, credential, guard
from rumorgraph.collectors.http.limits import Limiter
from rumorgraph.errors import CredentialsError
from rumorgraph.recipe.collect import CollectSettings
from rumorgraph.sandbox.server import Reply


@pytest.fixture
def http(tmp_path):
    return lambda *servers, **settings: Http(
        CollectSettings(allow_origins=[server.origin for server in servers], **settings), tmp_path
    )


def redirect(to, status=302):
    return lambda _: Reply(b"", status, {"Location": to})


def refusal(call, *arguments, **options):
    with pytest.raises(Refused) as caught:
        call(*arguments, **options)
    return caught.value.outcome


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1",
        "0.0.0.0", "224.0.0.1", "::1", "::", "fe80::1", "fc00::1", "fec0::1", "::ffff:10.0.0.1",
        "64:ff9b::7f00:1", "2002:7f00:1::", "::127.0.0.1", "ff02::1",
    ],
)  # fmt: skip
def test_addresses_that_are_not_public(address):
    assert not guard.is_public(address)


def test_addresses_that_are_public():
    assert all(map(guard.is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1"])
def test_loopback_is_not_reached_however_it_is_spelt(http, site, host):
    server = site(lambda _: Reply("secret"))
    url = server.origin.replace("127.0.0.1", host)
    assert refusal(http().get, url) == "private_address"
    assert not server.seen


def test_a_named_origin_cannot_redirect_to_an_unnamed_one(http, site):
    inner = site(lambda _: Reply("secret"))
    outer = site(redirect(inner.origin))
    assert refusal(http(outer).get, outer.origin) == "private_address"
    assert not inner.seen
    assert http(outer, inner).get(outer.origin).history == [outer.origin + "/"]


def test_the_address_that_was_checked_is_the_one_connected_to(http, monkeypatch):
    answers = iter(["93.184.216.34", "127.0.0.1"])
    connected = []

    def connect(address, *_):
        connected.append(address)
        raise ConnectionRefusedError

    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", (next(answers), 0))])
    monkeypatch.setattr(socket, "create_connection", connect)
    monkeypatch.setattr(Http, "_proxy", lambda *_: None)
    with pytest.raises(Retry):
        http().get("http://rebinding.example/")
    assert refusal(http().get, "http://rebinding.example/") == "private_address"
    assert connected == [("93.184.216.34", 80)]


@pytest.mark.parametrize(
    "url",
    ["file:///etc/hosts", "ftp://a.example/", "http://a@b.example/", "http://", "http://[", "x"],
)
def test_other_urls_are_refused(http, site, url):
    assert refusal(http().get, url) == "bad_url"
    if url != "x":
        server = site(redirect(url))
        assert refusal(http(server).get, server.origin) in ("bad_url", "too_many_redirects")


def test_credentials_do_not_follow_a_redirect(http, site):
    other = site(lambda _: Reply("hello"))
    first = site(redirect(other.origin, 307))
    web = http(first, other)
    assert web.get(first.origin, auth={"Authorization": "Bearer token"}).body == b"hello"
    assert (first.seen[0].token, other.seen[0].token) == ("token", None)
    assert refusal(web.request, "POST", first.origin, json={"password": "p"}) == "bad_redirect"
    assert len(other.seen) == 1


def test_a_credential_is_in_no_reply_error_or_log(http, site, monkeypatch, caplog):
    monkeypatch.setenv("KEY", "  a/secret+key=1\n")
    key = credential("KEY", "Get one.")
    server = site(lambda r: Reply({"echo": r.get("key")}, breaks=r.get("breaks") or None))
    with caplog.at_level(logging.DEBUG):
        reply = http(server).get(server.origin, params={"key": key})
        with pytest.raises(Retry) as caught:
            http(server).get(server.origin, params={"key": key, "breaks": "reset"})
    assert server.seen[0].get("key") == "a/secret+key=1"
    assert "GET" in caplog.text
    assert "secret" not in f"{reply} {reply.body} {caught.value} {caplog.text}"
    with pytest.raises(CredentialsError, match=r"UNSET is not set\. Get one"):
        credential("UNSET", "Get one.")


def test_the_size_cap_counts_bytes_after_decompression(http, site, tmp_path):
    server = site(lambda _: Reply(gzip.compress(bytes(5 << 20)), 200, {"Content-Encoding": "gzip"}))
    for to_file in (False, True):
        assert refusal(http(server).get, server.origin, max_bytes=1 << 20, to_file=to_file) == (
            "too_large"
        )
    assert not list(tmp_path.iterdir())
    assert http(server).get(server.origin, to_file=True).file.stat().st_size == 5 << 20


@pytest.mark.parametrize(
    "reply",
    [Reply("x" * 99, breaks="cut"), Reply("", breaks="reset"), Reply("", 502), Reply("", 408)],
)
def test_passing_failures(http, site, reply):
    server = site(lambda _: reply)
    with pytest.raises(Retry):
        http(server).get(server.origin)


def test_silence_times_out(http, site):
    server = site(lambda _: time.sleep(2) or Reply(""))
    with pytest.raises(Retry, match="timed out"):
        http(server, timeout=0.05).get(server.origin)


def test_a_redirect_loop_ends(http, site):
    server = site(redirect("/again"))
    assert refusal(http(server).get, server.origin) == "too_many_redirects"
    assert len(server.seen) == client.MAX_REDIRECTS + 1


def test_connections_are_used_again(http, site):
    server = site(lambda _: Reply({}))
    web = http(server)
    web.get(server.origin)
    first = set(server.connections)
    web.get(server.origin)
    assert server.connections == first != set()


def test_connect_to_keeps_the_url_and_the_host(http, site):
    server = site(lambda request: Reply(request.host))
    reply = http(connect_to={".example": server.origin}).get("https://news.example/a?b=1")
    assert (reply.url, reply.body) == ("https://news.example/a?b=1", b"news.example")


def test_a_new_window_brings_a_new_allowance_and_a_late_reply_does_not_take_it():
    limiter, reset = Limiter("it"), time.time() + 3
    for left, at in ((2, reset), (1, reset), (2, reset + 300), (0, reset), (1, reset + 300)):
        limiter.acquire(0)
        limiter.release(200, {"ratelimit-remaining": str(left), "ratelimit-reset": str(at)})
    limiter.acquire(0)
    limiter.release(None, {})
    with pytest.raises(Wait):
        limiter.acquire(0)


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (200, lambda at: {"x-rate-limit-remaining": "0", "x-rate-limit-reset": f"{at:.0f}"}),
        (200, lambda at: {"ratelimit-remaining": "0", "ratelimit-reset": f"{at:.0f}"}),
        (200, lambda _: {"x-ratelimit-remaining": "0.0", "x-ratelimit-reset": "600"}),
        (
            200,
            lambda at: {
                "x-ratelimit-remaining": "0",
                "x-ratelimit-reset": time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(at)),
            },
        ),
        (429, lambda _: {"retry-after": "600"}),
        (429, lambda at: {"retry-after": formatdate(at, usegmt=True)}),
        # The service's clock is an hour behind.
        (
            200,
            lambda at: {
                "ratelimit-remaining": "0",
                "ratelimit-reset": f"{at - 3600:.0f}",
                "date": formatdate(at - 4200, usegmt=True),
            },
        ),
    ],
)
def test_each_service_s_headers_hold_the_next_request(status, headers):
    limiter, reset = Limiter("it"), time.time() + 600
    limiter.acquire(0)
    limiter.release(status, headers(reset))
    with pytest.raises(Wait) as caught:
        limiter.acquire(0)
    assert caught.value.until == pytest.approx(reset, abs=10)
