"""The triples that stories are checked against: a file of the user's, and Wikidata's."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph import resources
from rumorgraph.errors import InputError
from rumorgraph.graphs.checking import FACTS, as_facts, predicate_key
from rumorgraph.tabular import Column, Layout, read_batches, refusal

MAX_MEGABYTES = 500
_LAYOUT = Layout(
    {
        "subject": Column("text", "head source s", required=True),
        "predicate": Column("text", "relation property p", required=True),
        "object": Column("text", "tail target o", required=True),
        "truth": Column("flag", "label true verdict"),
    },
    bare=("subject", "predicate", "object", "truth"),
)
_HEADS = {"subject", "predicate", "object", "head", "relation", "tail", "source", "target"}
_BYTES_A_BYTE = 8  # of the file, once its triples are indexed

# A name that one item alone has stands for that item, and so does an alias of one property alone.
WIKIDATA = {
    "linked": "SELECT name, entity_id FROM wikidata_names WHERE entity_id IS NOT NULL",
    "statements": "SELECT entity_id, property_id, value_id FROM wikidata_statements",
    "called": "SELECT id, label, aliases FROM wikidata_labels",
}


def read_triples(path: Path) -> pa.Table:
    """Rows of subject, predicate, object and perhaps true or false, as the table FACTS."""
    if path.stat().st_size > MAX_MEGABYTES << 20:
        raise InputError(
            f"{path} is over the limit of {MAX_MEGABYTES} MB for a file of triples. Keep only "
            "those about your stories' subjects."
        )
    resources.require(path.stat().st_size * _BYTES_A_BYTE, f"Checking by {path}", "shorten it")
    parts = []
    for read in read_batches(path, _LAYOUT):
        if read.bad:
            remedy = "A row has a subject, a predicate, an object and perhaps true or false."
            raise refusal(read.bad, remedy)
        subject, predicate, object_, truth = (read.rows[name] for name in _LAYOUT.columns)
        plain = pc.replace_substring_regex(predicate, r"(?i)^not[\s_]+", "")
        negated = pc.equal(pc.not_equal(plain, predicate), truth.fill_null(True))
        parts.append(as_facts(subject, plain, object_, negated))
    if not sum(map(len, parts)):
        raise InputError(
            f"{path} has no triples. Give one on each line: subject, predicate, object."
        )
    facts = pa.concat_tables(parts)
    # A header that lacks a column is not known for one, and would pass for the first triple.
    first = [facts[name][0].as_py() for name in ("subject", "predicate", "object")]
    if len(_HEADS.intersection(first)) > 1:
        raise InputError(
            f"{path} has the header {', '.join(first)}. Give it columns named subject, predicate "
            "and object."
        )
    return facts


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
