"""Reads a fact-checker's rating as a verdict."""

from functools import lru_cache

from rumorgraph.labelers.verdicts.grammar import read
from rumorgraph.labelers.verdicts.verdict import Verdict
from rumorgraph.labelers.verdicts.vocabulary import fold, scale_of

# The longest real ratings are a few paragraphs. Anything longer is a page in the wrong field.
MAX_CHARACTERS = 5_000


@lru_cache(maxsize=1 << 14)
def normalize_verdict(rating: str | None, publisher: str | None = None) -> Verdict | None:
    """The verdict that a rating gives, or None if it is not understood.

    `publisher` is a site, URL or name. Its own scale comes before the general vocabulary.
    """
    if not rating or len(rating) > MAX_CHARACTERS:
        return None
    scale, words = scale_of(publisher or ""), fold(rating)
    return scale[words] if words in scale else read(rating)
