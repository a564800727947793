"""The pieces of a story that the models are given."""

import re

from rumorgraph.labelers.words import terms

LEAD = 1_500  # characters: a story says what it is about within these
_OPENING = 400  # about a long post
_SHORT = 320  # a text of this length is read whole, as a headline is

_ADDRESS = re.compile(r"(?:https?://|www\.|pic\.twitter\.com/)\S+")
_TAG = re.compile(r"[#@](\w+)")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])|_")
_SENTENCE_END = re.compile(r"(?<=[a-z0-9][.!?])\s+(?=[A-Z\"“])|(?<=[.!?][\"”])\s+|\n\s*")


def plain(text: str) -> str:
    """A text without links, and with #HashTags and @Handles as words."""
    text = _TAG.sub(lambda tag: " " + _HUMP.sub(" ", tag[1]), _ADDRESS.sub(" ", text))
    return " ".join(text.split())


def opening(title: str, text: str) -> str:
    """What is matched with claims."""
    return plain(f"{title} {text}".lstrip()[:LEAD])[:_OPENING]


def passage(claim: str, title: str, text: str) -> str:
    """What is compared with a claim: the headline, unless a sentence says much more of it."""
    wanted = set(terms(claim))

    def shared(sentence: str) -> int:
        return len(wanted.intersection(terms(sentence)))

    headline, best = plain(title)[:_SHORT], max(_sentences(text), key=shared)
    return headline if headline and 2 * shared(headline) >= shared(best) else best


def every_excerpt(text: str) -> list[str]:
    """All that the cache may hold of a title, a text or the two joined, for forgetting it."""
    return [opening("", text), plain(text)[:_SHORT], *_sentences(text)]


def _sentences(text: str) -> list[str]:
    if len(whole := plain(text[:LEAD])) <= _SHORT:
        return [whole]
    return [plain(sentence)[:_SHORT] for sentence in _SENTENCE_END.split(text[:LEAD])]
