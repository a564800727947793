"""Batch compliance: upload ids, wait, and download those that must be deleted."""

from dataclasses import dataclass

import orjson

from rumorgraph.sandbox.server import Reply, Request
from rumorgraph.sandbox.services.base import iso
from rumorgraph.sandbox.services.network import Network
from rumorgraph.sandbox.services.x.problems import Json, invalid, refuse
from rumorgraph.sandbox.world.plan import WEEK


@dataclass
class _Job:
    view: Json
    ids: list[str] | None = None


class Compliance:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.jobs: dict[str, _Job] = {}

    def create(self, request: Request) -> Json:
        if (kind := orjson.loads(request.body).get("type")) not in ("tweets", "users"):
            raise invalid("type", "The type must be tweets or users.")
        key, now = str(1000 + len(self.jobs)), self.network.world.clock
        view = {"id": key, "type": kind, "status": "created", "created_at": iso(now)}
        for action in ("upload", "download"):
            view[f"{action}_url"] = f"https://storage.example/storage/{key}?signature={action}{key}"
            view[f"{action}_expires_at"] = iso(now + WEEK)
        self.jobs[key] = _Job(view)
        return {"data": dict(view)}

    def status(self, request: Request, key: str) -> Json:
        """A job is in progress when it is first asked about, and complete after that."""
        job = self._job(key)
        if job.ids is not None:
            job.view["status"] = "in_progress" if job.view["status"] == "created" else "complete"
        return {"data": dict(job.view)}

    def storage(self, request: Request) -> Reply:
        job = self._job(request.path.rpartition("/")[2])
        if request.method == "PUT":
            job.ids = request.body.decode().split()
            return Reply(b"")
        if job.view["status"] != "complete":
            return Reply("<Error><Code>NoSuchKey</Code></Error>", 404)
        reasons = ((key, self._reason(job.view["type"], key)) for key in job.ids or ())
        lines = [{"id": key, "action": "delete", "reason": why} for key, why in reasons if why]
        return Reply(b"".join(orjson.dumps(line) + b"\n" for line in lines))

    def _job(self, key: str) -> _Job:
        if key not in self.jobs:
            raise refuse(404, "Not Found Error", "resource-not-found", "There is no such job.")
        return self.jobs[key]

    def _reason(self, kind: str, key: str) -> str | None:
        post = self.network.posts.get(key) if kind == "tweets" else None
        account = post.author if post else self.network.accounts.get(key)
        if account and (state := self.network.state(account)) != "active":
            return state
        return None if account and (not post or self.network.shown([post])) else "deleted"
