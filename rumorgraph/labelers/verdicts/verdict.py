"""The one scale that every publisher's ratings are mapped to."""

from enum import StrEnum


class Verdict(StrEnum):
    TRUE = "true"
    MOSTLY_TRUE = "mostly_true"
    MIXED = "mixed"
    MOSTLY_FALSE = "mostly_false"
    FALSE = "false"
    UNVERIFIED = "unverified"
    SATIRE = "satire"


TRUTHFUL = frozenset({Verdict.TRUE, Verdict.MOSTLY_TRUE})
UNTRUTHFUL = frozenset({Verdict.FALSE, Verdict.MOSTLY_FALSE})
