"""Checks triples against a reference graph."""

from rumorgraph.graphs.checking.checker import Checker
from rumorgraph.graphs.checking.facts import FACTS, as_facts, entity_key, predicate_key
from rumorgraph.graphs.checking.training import list_triples

__all__ = ["FACTS", "Checker", "as_facts", "entity_key", "list_triples", "predicate_key"]
