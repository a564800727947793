"""The two calls of Wikidata's API that linking uses, over items that the caller makes up."""

from collections.abc import Mapping, Sequence
from typing import Any

from rumorgraph.sandbox.server import Reply, Request
from rumorgraph.sandbox.services.base import Service

MAX_IDS = 50


class Wikidata(Service):
    def __init__(
        self, names: Mapping[str, Sequence[str]], statements: Sequence[tuple[str, str, str]]
    ) -> None:
        """`names` has the label of each item and property, and then its aliases."""
        self.names = names
        self.statements = statements

    def __call__(self, request: Request) -> Reply:
        action, ids = request.get("action", ""), request.get("ids", "").split("|")
        if action == "wbsearchentities":
            hits = self._search(request.get("search", ""))
            return Reply({"search": hits[: int(request.get("limit", "7"))], "success": 1})
        if action != "wbgetentities" or len(ids) > MAX_IDS:
            code = "toomanyvalues" if len(ids) > MAX_IDS else "badvalue"
            return Reply({"error": {"code": code, "info": "The request is not valid."}})
        claims = "claims" in request.get("props", "").split("|")
        return Reply({"entities": {id_: self._entity(id_, claims) for id_ in ids}, "success": 1})

    def _search(self, start: str) -> list[dict[str, Any]]:
        hits = []
        for id_, names in self.names.items():
            fitting = [name for name in names if name.casefold().startswith(start.casefold())]
            if fitting and id_.startswith("Q"):
                text = min(fitting, key=len)
                match = {"type": "label" if text == names[0] else "alias", "language": "en"}
                hits.append({"id": id_, "label": names[0], "match": match | {"text": text}})
        return hits

    def _entity(self, id_: str, with_claims: bool) -> dict[str, Any]:
        if id_ not in self.names:
            return {"id": id_, "missing": ""}
        label, *aliases = ({"language": "en", "value": name} for name in self.names[id_])
        claims: dict[str, list[Any]] = {}
        for item, property_id, other in self.statements:
            if item == id_:
                value = {"type": "wikibase-entityid", "value": {"entity-type": "item", "id": other}}
                snak = {"snaktype": "value", "property": property_id, "datavalue": value}
                claims.setdefault(property_id, []).append({"mainsnak": snak, "rank": "normal"})
        entity = {"id": id_, "labels": {"en": label}, "aliases": {"en": aliases} if aliases else {}}
        return entity | ({"claims": claims} if with_claims else {})
