"""Makes accounts and records on the local Bluesky network."""

import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime

import requests

from rumorgraph.schema.ids import repost_id
from tests.devnet.seeding import seed


@dataclass
class Record:
    uri: str
    cid: str
    id: str  # in a workspace
    root: "Record | None" = None

    @property
    def reference(self):
        return {"uri": self.uri, "cid": self.cid}


@dataclass
class Devnet:
    plc: str
    pds: str
    appview: str
    helper: str
    seeding_key: str  # the PDS leaves calls that carry it out of its rate limits
    http: requests.Session = field(default_factory=requests.Session)

    def __post_init__(self):
        self.http.trust_env = False

    def call(self, method, body, token=None):
        headers = {"x-ratelimit-bypass": self.seeding_key}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        reply = self.http.post(f"{self.pds}/xrpc/{method}", json=body, headers=headers, timeout=120)
        assert reply.ok, reply.text
        return reply.json() if reply.content else None

    def account(self):
        name, password = f"sim{secrets.token_hex(5)}", secrets.token_hex(8)
        details = {"handle": f"{name}.test", "email": f"{name}@mail.test", "password": password}
        made = self.call("com.atproto.server.createAccount", details)
        return Account(self, made["did"], made["handle"], password, made["accessJwt"])

    def settle(self):
        """Wait until the AppView has indexed every write."""
        self.http.get(f"{self.helper}/settle", timeout=330).raise_for_status()

    def hurry(self, window=None, token=None):
        """Allow 30 calls every `window` seconds, and give tokens that last `token` seconds."""
        params = {"window": window, "token": token}
        self.http.get(f"{self.helper}/hurry", params=params, timeout=30).raise_for_status()

    def seed(self, world):
        return seed(self, world)


@dataclass
class Account:
    devnet: Devnet
    did: str
    handle: str
    password: str
    token: str

    @property
    def id(self):
        return f"bluesky:{self.did}"

    def post(self, text, link=None, at=None, **fields):
        if link:
            card = {"uri": link, "title": text, "description": ""}
            fields["embed"] = {"$type": "app.bsky.embed.external", "external": card}
        return self._create("app.bsky.feed.post", at, text=text, **fields)

    def reply(self, parent, text="A reply", at=None):
        root = parent.root or parent
        made = self.post(text, at=at, reply={"root": root.reference, "parent": parent.reference})
        made.root = root
        return made

    def quote(self, post, text="A quote", at=None):
        embed = {"$type": "app.bsky.embed.record", "record": post.reference}
        return self.post(text, at=at, embed=embed)

    def repost(self, post, via=None, at=None):
        path = {"via": via.reference} if via else {}
        made = self._create("app.bsky.feed.repost", at, subject=post.reference, **path)
        made.id = repost_id(post.id, self.id)
        return made

    def follow(self, other):
        return self._create("app.bsky.graph.follow", None, subject=other.did)

    def follow_all(self, others):
        kind, action = "app.bsky.graph.follow", "com.atproto.repo.applyWrites#create"
        writes = [
            {"$type": action, "collection": kind, "value": _record(kind, None, subject=other.did)}
            for other in others
        ]
        for start in range(0, len(writes), 200):
            self._call("repo.applyWrites", repo=self.did, writes=writes[start : start + 200])

    def delete(self, record):
        collection, key = record.uri.split("/")[-2:]
        self._call("repo.deleteRecord", repo=self.did, collection=collection, rkey=key)

    def deactivate(self):
        self._call("server.deactivateAccount")

    def _create(self, kind, at, **fields):
        record = _record(kind, at, **fields)
        made = self._call("repo.createRecord", repo=self.did, collection=kind, record=record)
        return Record(made["uri"], made["cid"], f"bluesky:{made['uri']}")

    def _call(self, method, **body):
        return self.devnet.call(f"com.atproto.{method}", body, self.token)


def _record(kind, at, **fields):
    moment = (at or datetime.now(UTC)).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return {"$type": kind, "createdAt": moment, **fields}
