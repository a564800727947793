"""Links names to Wikidata's items, and fetches the statements that tie those to other items."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from rumorgraph.collectors.base import Collector, Context, Job, Page, Scope, Task
from rumorgraph.collectors.http import Reply, Retry
from rumorgraph.errors import ServiceError
from rumorgraph.recipe import Section
from rumorgraph.store import Database

API = "https://www.wikidata.org/w/api.php"
INTERVAL = 0.3  # seconds: 200 calls a minute are allowed
HITS = 50
MAX_NAME = 250  # characters, as for a label

_UNLABELLED = """
    SELECT unnest([property_id, value_id]) FROM wikidata_statements
    EXCEPT SELECT id FROM wikidata_labels
    EXCEPT SELECT entity_id FROM wikidata_names
"""


class Wikidata(Collector[Section]):
    batch_sizes: ClassVar[Mapping[str, int]] = {"item": 50, "label": 50}
    lane_width = 3

    def __init__(self, context: Context, names: Sequence[str], statements: bool) -> None:
        super().__init__("wikidata", Section(), context)
        self.names = [name for name in names if len(name) <= MAX_NAME]
        self.statements = statements

    def lane(self, job: Job) -> str:
        return "api"

    def plan(self, db: Database, scope: Scope) -> Iterable[Task]:
        linked = dict(db.sql("SELECT name, entity_id FROM wikidata_names").fetchall())
        tasks = [Task("name", name) for name in self.names if name not in linked]
        if self.statements:
            items = {item for name in self.names if (item := linked.get(name))}
            tasks += [Task("item", item) for item in sorted(items)]
            tasks += [Task("label", id_) for (id_,) in sorted(db.sql(_UNLABELLED).fetchall())]
        return tasks

    def fetch(self, job: Job) -> Reply:
        asked: dict[str, Any]
        if job.kind == "name":
            asked = {"action": "wbsearchentities", "search": job.task.subject}
            asked |= {"language": "en", "type": "item", "limit": HITS}
        else:
            asked = {
                "action": "wbgetentities",
                "ids": "|".join(job.subjects),
                "languages": "en|mul",
            }
            asked["props"] = "labels|aliases" + "|claims" * (job.kind == "item")
        reply = self.http.get(
            API, params=asked | {"format": "json"}, interval=INTERVAL, follow=False
        )
        if not reply.ok:
            raise ServiceError(
                f"Wikidata answered HTTP {reply.status}. It asks for a way to reach you: set "
                "`contact` in [collect]."
            )
        return reply

    def parse(self, job: Job, reply: Reply) -> Page:
        page, answer = Page(), reply.json()
        if "error" in answer:  # these come with HTTP 200
            raise Retry(f"Wikidata said {answer['error']['code']}")
        if job.kind == "name":
            name = job.task.subject
            items = _bearers(name, answer["search"])
            page.add(
                "wikidata_names", {"name": name, "entity_id": items[0] if len(items) == 1 else None}
            )
            if len(items) != 1:
                page.end(name, "ambiguous" if items else "not_found")
            return page
        for id_, entity in answer["entities"].items():
            # An empty map comes as an empty list. "mul" is a name that all languages share.
            labels, aliases = entity.get("labels") or {}, entity.get("aliases") or {}
            label = labels.get("en") or labels.get("mul") or {}
            names = [alias["value"] for alias in aliases.get("en", ())]
            page.add("wikidata_labels", {"id": id_, "label": label.get("value"), "aliases": names})
            page.add("wikidata_statements", list(_statements(id_, entity.get("claims") or {})))
        return page


def _bearers(name: str, hits: list[dict[str, Any]]) -> list[str]:
    """The items with just this label or alias. The search also gives those that begin with it."""
    return [
        hit["id"]
        for hit in hits
        if hit["match"]["text"].casefold() == name.casefold()
        and hit["match"]["type"] in ("label", "alias")
        and not hit.get("description", "").startswith("Wikimedia ")  # its own list and index pages
    ]


def _statements(item: str, claims: dict[str, Any]) -> Iterable[dict[str, str]]:
    for property_id, statements in claims.items():
        for statement in statements:
            value = statement["mainsnak"].get("datavalue", {})
            if statement.get("rank") != "deprecated" and value.get("type") == "wikibase-entityid":
                other = value["value"]["id"]
                if re.fullmatch(r"Q\d+", other):
                    yield {"entity_id": item, "property_id": property_id, "value_id": other}
