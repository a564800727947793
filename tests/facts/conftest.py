import socket
import time
from contextlib import closing

import pytest
import tomli_w

from rumorgraph.sandbox.recipes import merged
from rumorgraph.sandbox.server import Listener, Reply

# Every host that these tests use is served on loopback.
HOSTS = [".example", ".com", ".org", "bit.ly", "t.co", "archive.today", "archive.is", "sh.rt"]


class Web:
    """Any number of sites. `pages` maps "host/path" to a body, a Reply or a function."""

    def __init__(self, workspace):
        self.workspace = workspace
        self.pages = {}
        self.log = []
        self.listener = Listener("web", self._answer)

    def _answer(self, request):
        request.at = time.monotonic()
        request.address = request.host + request.path
        self.log.append(request)
        page = self.pages.get(request.address, Reply("<h1>Not found</h1>", 404))
        page = page(request) if callable(page) else page
        return page if isinstance(page, Reply) else Reply(page)

    def recipe(self, sources, **tables):
        base = {
            "sources": sources,
            "claims": {
                "since": "2020-01-01",
                "stories": {"delay": 0, "wayback_url": "https://wayback.example"},
            },
            "collect": {"backoff": 0, "connect_to": dict.fromkeys(HOSTS, self.listener.origin)},
            "labels": {"align": False, "balance": False},
        }
        self.workspace.recipe_path.write_text(tomli_w.dumps(merged(base, tables)))

    def asked(self, part=""):
        return [request.address for request in self.log if part in request.address]

    def column(self, query):
        return [next(iter(row.values())) for row in self.workspace.sql(query)]

    def pairs(self, query):
        return dict(row.values() for row in self.workspace.sql(query))

    def labelled(self):
        return self.pairs("SELECT url, label FROM labels JOIN stories USING (story_id)")

    def outcomes(self, kind):
        return self.pairs(f"SELECT subject, outcome FROM fetches WHERE kind = '{kind}'")

    def ask_again(self):
        self.log.clear()
        return self.workspace.refresh()["collect"]


@pytest.fixture
def web(workspace, monkeypatch):
    resolve, outside = socket.getaddrinfo, []

    def loopback_only(host, *arguments, **options):
        if host != "127.0.0.1":
            outside.append(host)
            raise socket.gaierror(socket.EAI_NONAME, "not served in tests")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    served = Web(workspace)
    with closing(served.listener):
        yield served
    assert outside == []
