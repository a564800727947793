"""The graph kind `conceptual`: a tree for each story, of who and what it speaks of."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, PositiveInt

from rumorgraph.builders.base import Builder
from rumorgraph.builders.content.choosing import ChoiceOptions, choose
from rumorgraph.builders.content.grammar import SUBJECTS, Clauses
from rumorgraph.builders.content.stories import (
    STORY_WEIGHT,
    TEXTS,
    Timeless,
    read_each,
    read_stories,
    require_room,
)
from rumorgraph.graphs import EdgeType, Feature, NodeType, Shard, Spec
from rumorgraph.store import Database
from rumorgraph.text import language
from rumorgraph.text.language import Sentence

CATEGORIES = ("Person", "Organization", "Location", "Verb", "Noun")
_NAMED = {"PERSON": "Person", "ORG": "Organization"} | dict.fromkeys(
    ("GPE", "LOC", "FAC"), "Location"
)
MAX_TOKENS = 300  # in a longer "sentence", there is no telling which verbs are denied
_HAS = EdgeType(source="concept", name="has", target="concept")
_FLAGS = {f"is_{category.lower()}": category for category in CATEGORIES}


class ConceptualOptions(ChoiceOptions, Timeless):
    sentences: PositiveInt | None = None
    """Read only each story's first sentences. Its title is the first."""
    text_size: int = Field(64, ge=1, le=20_000)
    """The columns that a node's word is hashed into."""


class Conceptual(Builder[ConceptualOptions]):
    """News has in-line, which has the five categories, which have the story's words."""

    Options = ConceptualOptions
    story_weight = STORY_WEIGHT
    in_processes = True

    @property
    def whole(self) -> bool:
        return bool(self.options.topic or self.options.near)  # choosing compares all the stories

    def spec(self, db: Database) -> Spec:
        flags = (
            Feature(name=name, group="cascade", encoding="raw", optional=False,
                    doc=f"It is a word under {category}.")
            for name, category in _FLAGS.items()
        )  # fmt: skip
        word = Feature(
            name="word",
            group="text",
            doc="Its label, by hashing.",
            encoding="hashing",
            optional=False,
            settings={"column": "name", "size": self.options.text_size},
        )
        concept = NodeType(name="concept", features=(*flags, word))
        return Spec(nodes=(concept,), edges=(_HAS,), rooted=True, tree=True)

    def inputs(self, db: Database) -> dict[str, str]:
        return {"texts": TEXTS}

    def shard(self, db: Database, spec: Spec) -> Shard:
        if self.whole:
            require_room(db, "conceptual", 12, lambda stories: language.MEMORY)
        read, counted = read_stories(db)
        stories = choose(read, self.options)
        counted["stories left out: not of the topic, or not near"] = len(read) - len(stories)
        trees = list(read_each(partial(_tree, self.options.sentences), stories, self.cache))
        sizes = np.array([len(names) for names, _ in trees], int)
        graph = np.repeat(np.arange(len(trees)), sizes)
        place = np.arange(len(graph)) - np.repeat(sizes.cumsum() - sizes, sizes)
        parent = np.concatenate([np.zeros(0, np.int8), *(parents for _, parents in trees)])
        ids = stories["story_id"].take(graph), pa.array(place).cast(pa.string())
        nodes = {
            "graph": graph,
            "id": pc.binary_join_element_wise(*ids, "#"),
            "name": pa.chunked_array([names for names, _ in trees], pa.string()),
        } | {flag: parent == index for index, flag in enumerate(_FLAGS, 2)}
        has = pa.table({"graph": graph, "source": parent, "target": place}).filter(parent >= 0)
        for name, value in (("weight", 1.0), ("basis", "parse")):
            has = has.append_column(name, pa.repeat(value, len(has)))
        graphs = stories.select(["story_id", "time"]).append_column("graph_id", stories["story_id"])
        return Shard(graphs, {"concept": pa.table(nodes)}, {_HAS.relation: has}, counted)


def _tree(most: int | None, sentences: list[Sentence]) -> tuple[pa.Array, np.ndarray]:
    """Each node's label and parent. The categories are nodes 2 to 6."""
    tree = [("News", -1), ("in-line", 0), *((category, 1) for category in CATEGORIES)]
    found = sorted(concepts(sentences[:most]))
    tree += [(word, CATEGORIES.index(category) + 2) for category, word in found]
    names, parents = zip(*tree, strict=True)
    return pa.array(names), np.array(parents, np.int8)


def concepts(sentences: list[Sentence]) -> set[tuple[str, str]]:
    """Each name, verb and noun once, after its category. A denied verb reads "not approve"."""
    found = set()
    for tokens in sentences:
        clauses = Clauses(tokens)
        found |= {(_NAMED[kind], name.lower()) for kind, name in clauses.names() if kind in _NAMED}
        for place, token in enumerate(tokens):
            if token.entity in _NAMED or not any(map(str.isalpha, token.text)):
                continue
            if token.pos in ("NOUN", "PROPN"):
                found.add(("Noun", clauses.lemma(place)))
            elif len(tokens) > MAX_TOKENS:
                continue
            elif token.pos == "VERB" or (token.pos == "AUX" and not token.dep.startswith("aux")):
                nouns = clauses.children(place, "dobj", "attr", *SUBJECTS)
                denied = clauses.negated(place) or any(map(clauses.excluded, nouns))
                found.add(("Verb", "not " * denied + clauses.lemma(place)))
    return found
