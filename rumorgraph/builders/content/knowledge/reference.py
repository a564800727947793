"""The triples that stories are checked against: a file of the user's, and Wikidata's."""

import csv
import re
from pathlib import Path

import pyarrow as pa

from rumorgraph.errors import InputError
from rumorgraph.graphs.checking import FACTS, entity_key, predicate_key

MAX_MEGABYTES = 500
_HEADS = (
    {"subject", "head", "source", "s"},
    {"predicate", "relation", "property", "p"},
    {"object", "tail", "target", "o"},
    {"label", "true", "truth", "verdict"},
)
_TRUTH = dict.fromkeys(("true", "1", "yes"), True) | dict.fromkeys(("false", "0", "no"), False)

# A name that one item alone has stands for that item, and so does an alias of one property alone.
WIKIDATA = {
    "linked": "SELECT name, entity_id FROM wikidata_names WHERE entity_id IS NOT NULL",
    "statements": "SELECT entity_id, property_id, value_id FROM wikidata_statements",
    "called": "SELECT id, label, aliases FROM wikidata_labels",
}


def read_triples(path: Path) -> pa.Table:
    """Rows of subject, predicate, object and perhaps true or false, as the table FACTS."""
    if path.stat().st_size > MAX_MEGABYTES << 20:
        raise InputError(f"{path} is over the limit of {MAX_MEGABYTES} MB for a file of triples.")
    try:
        lines = path.read_text("utf-8-sig").splitlines(keepends=True)
        opening = [line for line in lines if line.strip()][:20]
        # A tab is seldom part of a name, and a comma often is.
        gap = max("\t;|,", key=lambda mark: sum(line.count(mark) > 1 for line in opening))
        reader = csv.reader(lines, delimiter=gap, skipinitialspace=True)
        rows = [
            (reader.line_num, [cell.strip() for cell in row])
            for row in reader
            if any(map(str.strip, row))
        ]
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f"{path} is not a table in UTF-8. Save it as CSV or TSV.") from None
    columns: list[int | None] = [0, 1, 2, 3]
    for index, (_, row) in enumerate(rows[:20]):
        named = [next((i for i, c in enumerate(row) if c.lower() in h), None) for h in _HEADS]
        if None not in named[:3]:
            columns, rows = named, rows[index + 1 :]
            break
    facts = []
    for line, row in rows:
        subject, predicate, object_, truth = (
            row[i] if i is not None and i < len(row) else "" for i in columns
        )
        if not (subject and predicate and object_) or (truth.lower() or "true") not in _TRUTH:
            raise InputError(
                f"{path}, line {line}: a row has a subject, a predicate, an object and perhaps "
                "true or false, with tabs, commas or semicolons between them."
            )
        plain, denials = re.subn(r"^not[ _]", "", predicate, flags=re.IGNORECASE)
        facts.append({
            "subject": entity_key(subject),
            "predicate": predicate_key(plain),
            "object": entity_key(object_),
            "negated": bool(denials) == _TRUTH[truth.lower() or "true"],
        })  # fmt: skip
    if not facts:
        raise InputError(f"{path} has no triples.")
    return pa.Table.from_pylist(facts, FACTS)


class Wikidata:
    """What has been collected of it, in the keys of FACTS. An item's key is "label (Q1)"."""

    def __init__(self, linked: pa.Table, statements: pa.Table, called: pa.Table) -> None:
        self.ids = {row["name"]: row["entity_id"] for row in linked.to_pylist()}
        rows = [row for row in called.to_pylist() if row["label"]]
        self._labels = {row["id"]: row["label"] for row in rows}
        meanings: dict[str, set[str]] = {}
        properties = [row for row in rows if row["id"].startswith("P")]
        for row in properties:
            for alias in row["aliases"] or ():
                meanings.setdefault(predicate_key(alias), set()).add(predicate_key(row["label"]))
        self.predicates = {alias: one.pop() for alias, one in meanings.items() if len(one) == 1}
        self.predicates |= {key: key for key in (predicate_key(p["label"]) for p in properties)}
        facts = [
            {
                "subject": self.key(row["entity_id"]),
                "predicate": predicate_key(
                    self._labels.get(row["property_id"], row["property_id"])
                ),
                "object": self.key(row["value_id"]),
                "negated": False,
            }
            for row in statements.to_pylist()
        ]
        self.facts = pa.Table.from_pylist(facts, FACTS)

    def key(self, item: str) -> str:
        return f"{self._labels.get(item, 'item')} ({item})"
