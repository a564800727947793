"""Triples in the form in which they are compared."""

import re
from collections.abc import Callable
from unicodedata import normalize

import pyarrow as pa

from rumorgraph.schema.table import FLAG, TEXT

FACTS = pa.schema({"subject": TEXT, "predicate": TEXT, "object": TEXT, "negated": FLAG})


def entity_key(name: str) -> str:
    """Letter case, full stops, underscores and a leading "the" tell no two things apart."""
    plain = re.sub(r"(?<!\d)\.|\.(?!\d)", "", normalize("NFC", name).casefold())
    return " ".join(plain.replace("_", " ").split()).removeprefix("the ")


def predicate_key(words: str) -> str:
    """So that "was born in", "be born in" and "bornIn" are one. A leading "not" is dropped."""
    plain = entity_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", words)).removeprefix("not ")
    plain = re.sub(r"^(?:is|are|was|were)\b", "be", plain)
    return re.sub(r"^be (?:(?:the|an?) )?", "", plain)


def as_facts(
    subjects: pa.ChunkedArray,
    predicates: pa.ChunkedArray,
    objects: pa.ChunkedArray,
    negated: pa.ChunkedArray,
) -> pa.Table:
    def keys(names: pa.ChunkedArray, key: Callable[[str], str]) -> pa.Array:
        distinct = names.combine_chunks().dictionary_encode()
        return pa.array(map(key, distinct.dictionary.to_pylist()), TEXT).take(distinct.indices)

    ends = keys(subjects, entity_key), keys(predicates, predicate_key), keys(objects, entity_key)
    return pa.table([*ends, negated], schema=FACTS)
