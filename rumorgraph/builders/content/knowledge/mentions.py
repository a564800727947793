"""What a noun stands for, and which mentions in one story are of one thing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rumorgraph.builders.content.grammar import Clauses, trimmed
from rumorgraph.text.language import Sentence

NAMED = {"PERSON", "ORG", "GPE", "LOC", "FAC", "EVENT", "WORK_OF_ART", "LAW", "PRODUCT"}
TIMES = ("DATE", "TIME")
MAX_WORDS = 12
_NOUNS = ("NOUN", "PROPN", "NUM")
_JOINING = ("CCONJ", "PUNCT", "DET", "PART")
_PARTS = ("compound", "amod", "nummod", "nmod", "poss", "case", "quantmod")
# Alone they point at something that the sentence does not name.
_EMPTY = {
    "none", "one", "thing", "way", "other", "lot", "kind", "part", "time", "more", "most", "many",
}  # fmt: skip
# These complete a noun, as in "a reference to the war". "In" and "at" mostly say where or when.
_COMPLETING = {"of", "to", "for", "into", "on", "with", "against", "between", "about", "over"}
_TAKE_IN = {"role", "part", "interest", "increase", "rise", "drop", "decline", "change", "stake"}
# "The first state" holds only with what follows it: "to ban the sale".
_RANKS = {"first", "second", "third", "last", "only", "same", "next"}
# What is left of a page's furniture: a link, a lone bracket, a dateline, "2017The".
_DEBRIS = re.compile(
    r"\w/\w+\d|\.com/|[:|©\ufffd]|^[^(]*\)|\([^)]*$|\d{4}[A-Z][a-z]|^\w$"
    r"|\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* (\d+ )?\d{4} "
)


@dataclass(frozen=True)
class Mention:
    name: str
    kind: str = ""  # the type of a name, such as PERSON; empty for a common noun


def mention(clauses: Clauses, place: int) -> Mention | None:
    """The name or the noun phrase around a token. A pronoun stands for nothing known."""
    tokens, token = clauses.tokens, clauses.tokens[place]
    if token.tag in ("WP", "WDT") and tokens[token.head].dep == "relcl":
        noun = tokens[token.head].head
        # Without a comma the clause may only pick something out: "a judge who takes bribes".
        # After a preposition, it may belong to an earlier noun.
        aside = place - noun == 2 and clauses.word(place - 1) == ","
        return mention(clauses, noun) if aside and tokens[noun].dep != "pobj" else None
    if token.pos not in _NOUNS or not any(map(str.isalnum, token.text)):
        return None
    named = token.entity in NAMED
    span = clauses.name_span(place)
    named &= not any(clauses.word(c) == "of" and c not in span for c in clauses.children(place))
    if not named:
        parts = _phrase(clauses, place)
        span = range(min(parts), max(parts) + 1)
        if len(span) > MAX_WORDS or _partial(clauses, place, parts, span):
            return None
    name = trimmed(tokens[span.start : span.stop])
    broken = _cut(clauses, span) or any("\n" in tokens[each].text for each in span[:-1])
    broken |= span.start > 0 and tokens[span.start - 1].pos == "NUM"  # its count, or a dateline
    if not name or broken or name.count('"') % 2 or _DEBRIS.search(name):
        return None
    return Mention(name, token.entity if named else "")


def _phrase(clauses: Clauses, noun: int) -> list[int]:
    """The noun, the words that describe it, and the phrases that complete it."""
    parts = [noun]
    for part in parts:
        more = clauses.children(part, *_PARTS)
        if clauses.tokens[part].dep in ("amod", "nummod"):  # "at least 20", "crudely made"
            more += clauses.children(part, "advmod")
        elif clauses.tokens[part].dep == "advmod":
            more += clauses.children(part)
        if part > noun:
            more += clauses.with_conjuncts([part])
        if _cut(clauses, range(part, len(clauses.tokens))):
            more.append(part - 2)
        for link in _completions(clauses, part):
            more += clauses.children(link, "pobj")
        parts += [each for each in more if each not in parts and clauses.word(each) != "zero"]
    return parts


def _completions(clauses: Clauses, noun: int) -> Iterator[int]:
    for link in clauses.children(noun, "prep"):
        word = clauses.word(link)
        completes = word in _COMPLETING or (word == "in" and clauses.lemma(noun) in _TAKE_IN)
        when = any(clauses.tokens[c].entity in TIMES for c in clauses.children(link, "pobj"))
        if word == "of" or (completes and link == noun + 1 and not when):
            yield link


def _partial(clauses: Clauses, noun: int, parts: list[int], span: range) -> bool:
    """Whether the phrase needs words outside it to mean what it does in the sentence."""
    tokens = clauses.tokens
    if any(tokens[part].pos == "PRON" or tokens[part].tag == "PRP$" for part in parts):
        return True
    if any(not clauses.children(c, "pobj") for part in parts for c in _completions(clauses, part)):
        return True  # "the cost of closing the bank"
    last = span[-1]
    if last == noun and clauses.lemma(noun) in _EMPTY and tokens[noun].pos != "PROPN":
        return True
    if len(span) == 1 and tokens[noun].pos == "NUM" and tokens[noun].entity not in TIMES:
        return True  # "hired 16"
    # A noun or adjective straight after it is the rest: "a relatives home", "made roads safe".
    after = tokens[last + 1] if last + 1 < len(tokens) else None
    if after and after.pos in ("NOUN", "PROPN", "ADJ") and after.entity not in TIMES:
        return True
    if after and after.tag == "VBG" and tokens[noun].dep == "pobj":
        return True  # "counted on the team winning"
    gerund = clauses.word(last).endswith("ing") and clauses.word(last - 1) == "of"
    if after and gerund and after.pos in ("ADP", "DET"):
        return True  # a verb that was taken for a noun
    if last == noun and clauses.lemma(noun) in _TAKE_IN and clauses.word(last + 1) == "in":
        return True  # "played a role in the war", with the phrase given to the verb
    left_out = [
        child
        for part in {noun, last}
        for child in clauses.children(part, "acl", "relcl", "prep")
        if child > last and clauses.word(last + 1) != ","
    ]
    ranked = any(
        clauses.word(part) in _RANKS or tokens[part].tag in ("JJS", "RBS")
        for part in parts
        if clauses.word(part) != "least"
    )
    if ranked and (left_out or clauses.word(last + 1) in ("to", "in", "since")):
        return True
    # "The idea that ..." is not any idea, nor is "a plan to ..." any plan.
    bare = tokens[last].pos == "NOUN" and not clauses.children(last, *_PARTS)
    if bare and after and (after.tag == "TO" or after.text == "for") and tokens[noun].dep == "dobj":
        return True
    return any(
        bare or tokens[noun].dep == "attr" or clauses.word(last + 1) == "to"
        for child in left_out
        if tokens[child].dep != "prep"
    )


def conjuncts(clauses: Clauses, places: list[int]) -> list[int]:
    """The nouns and those listed with them, but none that may share another's describing words."""
    found = []
    for place in places:
        listed = clauses.with_conjuncts([place])
        phrases = [_phrase(clauses, each) for each in listed]
        described = any(len(parts) > 1 for parts in phrases)
        for index, (noun, parts) in enumerate(zip(listed, phrases, strict=True)):
            # Past other words, it may be listed with something else, or open a new clause.
            between = range(max(phrases[index - 1]) + 1, min(parts)) if index else ()
            nested = index and max(phrases[index - 1]) > listed[index - 1]
            if nested or any(clauses.tokens[each].pos not in _JOINING for each in between):
                break
            shares = (len(parts) == 1 and described) or (index and clauses.children(place, "poss"))
            own = clauses.tokens[noun].pos != "NOUN" or clauses.children(noun, "det", "poss")
            if own or not shares:
                found.append(noun)
    return found


def _cut(clauses: Clauses, span: range) -> bool:
    """Whether it begins or ends inside a hyphened word, as "KGB" does in "ex-KGB"."""
    return any(
        place > 0 and clauses.word(place) == "-" and not clauses.tokens[place - 1].space
        for place in (span.start - 1, span.stop)
    )


class Names:
    """Gives "Lee" and "FBI" the fuller name that the story uses, where only one fits."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self._fuller: dict[str, dict[str, Mention]] = {}
        for tokens in sentences:
            for kind, name in Clauses(tokens).names():
                words = name.split()
                if len(words) < 2 or kind not in ("PERSON", "ORG", "GPE"):
                    continue
                initials = "".join(word[0] for word in words if word[0].isupper())
                short = words[-1] if kind == "PERSON" else initials
                if len(short) > 1:
                    self._fuller.setdefault(short, {}).setdefault(name.lower(), Mention(name, kind))

    def merged(self, found: Mention) -> Mention:
        fuller = self._fuller.get(found.name.replace(".", ""), {})
        return next(iter(fuller.values())) if len(fuller) == 1 else found
