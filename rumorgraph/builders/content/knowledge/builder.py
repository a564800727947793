"""Graphs of the triples in stories: one for each story, or one of the workspace."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Literal, Self

import pyarrow as pa
from pydantic import model_validator

from rumorgraph.builders.base import Builder, Lookup
from rumorgraph.builders.common.linking import degree_features, with_degrees
from rumorgraph.builders.content.knowledge.mentions import Mention
from rumorgraph.builders.content.knowledge.reference import WIKIDATA, Wikidata, read_triples
from rumorgraph.builders.content.knowledge.triples import Triple, triples
from rumorgraph.builders.content.stories import (
    STORY_WEIGHT,
    TEXTS,
    read_each,
    read_stories,
    require_room,
    require_text,
)
from rumorgraph.builders.features import FeatureOptions, TextFeatures
from rumorgraph.builders.features.options import Group
from rumorgraph.errors import InputError
from rumorgraph.graphs import EdgeType, Feature, NodeType, Shard, Spec
from rumorgraph.graphs.checking import FACTS, Checker, entity_key, predicate_key
from rumorgraph.graphs.shard import read_table
from rumorgraph.schema.table import FLAG, TEXT, TIME
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow
from rumorgraph.text.language import MEMORY, parse


def _raw(group: str, instant: bool, **docs: str) -> tuple[Feature, ...]:
    return tuple(
        Feature(name=name, group=group, doc=doc, encoding="raw", optional=False, instant=instant)
        for name, doc in docs.items()
    )


_OF_TRIPLES = _raw(
    "triple",
    True,
    negated="The sentence denies the triple.",
    hedged='It is under "may", "will", "allegedly", "or" or the like.',
    is_quoted="The story has it from someone else.",
)
_OF_CHECKS = _raw(
    "check",
    False,
    known="The reference graph has the triple.",
    contradicted="The reference graph contradicts it.",
    score="How well the reference graph supports it, from 0 to 1.",
)
_BY_TRAINING = Feature(
    name="training",
    group="credibility",
    doc="`known`, `contradicted` and `score` against the training stories labelled true, outside "
    "the story's own fold.",
    encoding="checked",
    optional=False,
)
_IS_NAME = _raw("triple", True, is_name="It is a name, not a common noun.")
_EDGE = dict.fromkeys(("graph", "source", "target"), pa.int32()) | {"time": TIME, "story_id": TEXT}
_EDGE |= {"weight": pa.float32(), "basis": TEXT}
_TRIPLE = _EDGE | dict.fromkeys(("name", "written", "text", "quoted", "subject", "object"), TEXT)
_TRIPLE |= {feature.name: FLAG for feature in _OF_TRIPLES}
_ENTITY = {"graph": pa.int32(), "time": TIME, "is_name": FLAG}
_ENTITY |= dict.fromkeys(("id", "story_id", "name", "wikidata"), TEXT)

_CLAIMS = """
    SELECT DISTINCT shard, story_id, text FROM links JOIN chosen USING (story_id)
    JOIN claims USING (claim_id) WHERE relation = 'supports' AND text IS NOT NULL
"""


class KnowledgeOptions(FeatureOptions):
    per: Literal["story", "workspace"] = "story"
    """A graph for each story, or one in which stories meet at their entities."""
    claims: bool = False
    """Also read the claims that a story makes, as fact-checkers worded them. Only checked
    stories have any, which can give labels away."""
    link: bool = False
    """Look the names in articles and statements up in Wikidata. This sends it those names."""
    check: Literal["wikidata", "training"] | None = None
    """Check triples against the linked items' statements, or the training stories labelled true."""
    reference: Path | None = None
    """Check triples against this file of subjects, predicates and objects."""
    examples: Path | None = None
    """Triples marked true or false, from which trees learn the score."""

    def default_groups(self) -> tuple[Group, ...]:
        return "text", "network"

    @property
    def linked(self) -> bool:
        return self.link or self.check == "wikidata"

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if self.check == "training" and self.per == "workspace":
            raise ValueError(
                "one graph of all stories cannot be checked against `training`: a story would "
                "read its own label from the others' triples. Use graphs per story"
            )
        if self.examples and not self.reference:
            raise ValueError("`examples` needs a `reference`")
        if self.reference and self.check == "wikidata":
            raise ValueError("check against `reference` or against Wikidata, not both")
        return self


@dataclass
class _Whole(Lookup):
    """Every shard gets all of it."""

    sql: str

    def query(self) -> str:
        return self.sql

    def rows(self, db: Database, path: Path) -> pa.Table:
        return read_table(path)


class Knowledge(Builder[KnowledgeOptions]):
    Options = KnowledgeOptions
    in_processes = True
    revision = 2

    def __init__(self, options: KnowledgeOptions, cache: Path) -> None:
        super().__init__(options, cache)
        # Each shard reads the whole reference, so there are then fewer.
        self.story_weight = STORY_WEIGHT // (10 if options.reference or options.linked else 1)

    @property
    def whole(self) -> bool:
        return self.options.per == "workspace"

    def files(self) -> list[Path]:
        paths = [path for path in (self.options.reference, self.options.examples) if path]
        for path in paths:
            if not path.is_file():
                raise InputError(f"There is no file of triples at {path}.")
        return paths

    def spec(self, db: Database) -> Spec:
        options, text = self.options, TextFeatures(self.options, self.cache)
        checked = _OF_CHECKS * bool(options.reference or options.check == "wikidata")
        checked += (_BY_TRAINING,) * (options.check == "training")
        edges = (
            EdgeType(source="story", name="mentions", target="entity"),
            EdgeType(
                source="entity", name="triple", target="entity", features=_OF_TRIPLES + checked
            ),
        )
        degrees = options.select(degree_features(edges, "entity"))
        return Spec(
            nodes=(
                NodeType(name="story", identifies="story", features=text.declared()),
                NodeType(name="entity", features=_IS_NAME + degrees),
            ),
            edges=edges,
            target="story" if self.whole else None,
            rooted=not self.whole,
        )

    def inputs(self, db: Database) -> Mapping[str, str | Lookup]:
        linked = {name: _Whole(query) for name, query in WIKIDATA.items() if self.options.linked}
        return {**self._texts(), **linked}

    def names(self, db: Database) -> list[str]:
        """Those to look up. The names in posts are private, and never leave the workspace."""
        for view, query in self._texts().items():
            public = " WHERE NOT is_post" * (view == "texts")
            db.execute(f"CREATE TEMP TABLE all_{view} AS FROM ({query}){public}")
        names: set[str] = set()
        for (shard,) in db.execute("SELECT DISTINCT shard FROM all_texts").fetchall():
            for view in self._texts():
                rows = f"FROM all_{view} WHERE shard = {shard}"
                db.execute(f"CREATE OR REPLACE TEMP VIEW {view} AS {rows}")
            found = chain.from_iterable(self._triples(db, read_stories(db)[0]))
            names |= {end.name for each in found for end in (each.subject, each.object) if end.kind}
        return sorted(names)

    def _texts(self) -> dict[str, str]:
        return {"texts": TEXTS} | ({"claimed": _CLAIMS} if self.options.claims else {})

    def shard(self, db: Database, spec: Spec) -> Shard:
        if self.whole:
            require_room(db, "knowledge", 12, lambda stories: MEMORY)
        stories, counted = read_stories(db)
        if self.whole:
            require_text(stories, "knowledge")
        wikidata = None
        if self.options.linked:
            wikidata = Wikidata(*(arrow(db, f"FROM {name} ORDER BY ALL") for name in WIKIDATA))
        found = self._triples(db, stories)
        entities, mentions, said = self._rows(stories, found, wikidata)
        counted["stories without a triple, kept"] = sum(not each for each in found)
        if self.options.reference or self.options.check == "wikidata":
            said = self._checked(said, wikidata)
        columns = {name: stories[name] for name in ("id", "story_id", "time", "text")}
        columns["graph"] = pa.array(
            [row * (not self.whole) for row in range(len(stories))], "int32"
        )
        columns |= TextFeatures(self.options, self.cache).columns(stories["text"])
        graphs = (
            pa.table({"graph_id": ["workspace"], "time": stories["time"][:1]})
            if self.whole
            else stories.select(["story_id", "time"]).append_column("graph_id", stories["id"])
        )
        nodes = {"story": pa.table(columns), "entity": entities}
        edges = {
            kind.relation: rows for kind, rows in zip(spec.edges, (mentions, said), strict=True)
        }
        return with_degrees(Shard(graphs, nodes, edges, counted), spec)

    def _triples(self, db: Database, stories: pa.Table) -> list[list[Triple]]:
        found = list(read_each(triples, stories, self.cache))
        if self.options.claims:
            row = {story: index for index, story in enumerate(stories["id"].to_pylist())}
            claims = db.sql("SELECT story_id, text FROM claimed ORDER BY ALL").fetchall()
            parses = parse([text for _, text in claims], self.cache)
            for (story, _), sentences in zip(claims, parses, strict=True):
                if story in row:
                    found[row[story]] += triples(sentences)
        return found

    def _rows(
        self, stories: pa.Table, found: list[list[Triple]], wikidata: Wikidata | None
    ) -> tuple[pa.Table, pa.Table, pa.Table]:
        """The entities, as they first appear, the stories' mentions of them, and the triples."""
        entities: list[dict[str, Any]] = []
        mentions: dict[tuple[int, int], dict[str, Any]] = {}
        said = []
        places: dict[str, int] = {}

        def place(thing: Mention, row: int, about: dict[str, Any]) -> int:
            item = wikidata.ids.get(thing.name) if wikidata and thing.kind else None
            id_ = f"wikidata:{item}" if item else f"entity:{entity_key(thing.name)}"
            if id_ not in places:
                places[id_] = len(places)
                own = {"id": id_, "name": thing.name, "is_name": bool(thing.kind), "wikidata": item}
                entities.append(about | own)
            ends = {"source": row * self.whole, "target": places[id_]}
            mentions.setdefault((row, places[id_]), about | ends)
            return places[id_]

        for row, story in enumerate(stories.select(["story_id", "time"]).to_pylist()):
            about = story | {"graph": row * (not self.whole), "weight": 1.0, "basis": "parse"}
            if not self.whole:
                places.clear()
            said += [
                about | {
                    "source": place(triple.subject, row, about),
                    "target": place(triple.object, row, about),
                    "subject": triple.subject.name,
                    "name": "not " * triple.negated + triple.predicate,
                    "written": triple.written,
                    "object": triple.object.name,
                    "text": triple.sentence,
                    "quoted": triple.quoted,
                    "is_quoted": triple.quoted is not None,
                    "negated": triple.negated,
                    "hedged": triple.hedged,
                }
                for triple in found[row]
            ]  # fmt: skip
        return (
            pa.Table.from_pylist(entities, pa.schema(_ENTITY)),
            pa.Table.from_pylist(list(mentions.values()), pa.schema(_EDGE)),
            pa.Table.from_pylist(said, pa.schema(_TRIPLE)),
        )

    def _checked(self, said: pa.Table, wikidata: Wikidata | None) -> pa.Table:
        options = self.options
        if options.reference:
            facts, ids = read_triples(options.reference), {}
            meanings = {key: key for key in facts["predicate"].unique().to_pylist()}
        else:
            assert wikidata
            facts, meanings = wikidata.facts, wikidata.predicates
            ids = {name: wikidata.key(item) for name, item in wikidata.ids.items()}
        asked = []
        for row in said.select(["subject", "name", "written", "object", "negated"]).to_pylist():
            plain, written = predicate_key(row["name"]), predicate_key(row["written"])
            ends = {end: ids.get(row[end], entity_key(row[end])) for end in ("subject", "object")}
            asked.append(
                row | ends | {"predicate": meanings.get(plain, meanings.get(written, plain))}
            )
        checker = Checker(facts)
        if options.examples:
            checker.learn(read_triples(options.examples))
        verdicts = checker.check(pa.Table.from_pylist(asked, FACTS))
        for name in verdicts.column_names:
            said = said.append_column(name, verdicts[name])
        return said
