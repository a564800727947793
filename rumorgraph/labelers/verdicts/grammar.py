"""Reads a rating clause by clause.

A clause counts only if one language explains every word of it, as in "this claim is not entirely
true". Spotting a keyword among unknown words would read "the photo is real, the caption is not"
as true, and one language's words in another's sentence.
"""

import re
from functools import cache

from rumorgraph.labelers.verdicts.verdict import TRUTHFUL, UNTRUTHFUL, Verdict
from rumorgraph.labelers.verdicts.vocabulary import Language, fold, languages, languages_by_word

_CLAUSE_END = re.compile(r"([.!?:;,|/()\[\]\n–—。！？：，、،؛؟।]+|\s-+\s)")
_MAX_PHRASE = 6  # words in the longest entry of the vocabulary
_MAX_CLAUSE = 16

_MOSTLY = {Verdict.TRUE: Verdict.MOSTLY_TRUE, Verdict.FALSE: Verdict.MOSTLY_FALSE}

# English ratings are often sentences. These open one in a way that the rest cannot undo.
_OPENINGS = [
    (re.compile(pattern), verdict)
    for pattern, verdict in (
        (
            r"(there is |theres |there was |we found |we could find )?no (\w+ )?(evidence|proof)\b",
            Verdict.UNVERIFIED,
        ),
        (r"(this|that|it) (claim )?(is|was) (false|untrue|not true|wrong) (and|as|because)\b",
         Verdict.FALSE),
        (r"(this|the) (\w+ )?(photo|photograph|image|picture|video|clip|footage|screenshot|quote"
         r"|tweet|letter|document|headline) (is|was|has been) (a |digitally )?"
         r"(fake|faked|doctored|altered|edited|manipulated|photoshopped|fabricated|ai generated)\b",
         Verdict.FALSE),
    )
]  # fmt: skip


def read(rating: str) -> Verdict | None:
    pieces = _CLAUSE_END.split(rating)
    clauses = [
        (words, bool(set(end) & set("?？؟")))
        for piece, end in zip(pieces[::2], [*pieces[1::2], ""], strict=True)
        if (words := fold(piece))
    ]
    if not clauses or clauses[0][1]:
        return None  # a question is no ruling
    if whole := _clause(fold(rating)):
        return whole
    said = [words for words, _ in clauses]
    while len(said) > 1 and said[0] in _headings():
        del said[0]
    first = _clause(said[0]) or _opening(said[0])
    if first is None:
        return None
    others = {_clause(clause) for clause in said[1:] if clause not in _answers()}
    if first in TRUTHFUL:
        # What follows a "true" often takes it back, so it has to be understood or harmless.
        if others - TRUTHFUL - {None}:
            return Verdict.MIXED
        return None if _has_reservation(said[0], " ".join(said[1:])) else first
    if first in UNTRUTHFUL and others & TRUTHFUL:
        return Verdict.MIXED
    return Verdict.SATIRE if Verdict.SATIRE in others else first


def _opening(clause: str) -> Verdict | None:
    return next((verdict for pattern, verdict in _OPENINGS if pattern.match(clause)), None)


def _clause(clause: str) -> Verdict | None:
    """The verdict that all languages that can read the clause agree on."""
    words = clause.split()
    readers = languages_by_word().get(words[0], []) if words else []
    found = {language.terms[clause] for language in readers if clause in language.terms}
    if not found and len(words) <= _MAX_CLAUSE:
        found = {verdict for language in readers if (verdict := _compose(words, language))}
    return found.pop() if len(found) == 1 else None


def _compose(words: list[str], language: Language) -> Verdict | None:
    terms, roles = [], []
    while words:
        for size in range(min(_MAX_PHRASE, len(words)), 0, -1):
            phrase = " ".join(words[:size])
            if phrase in language.particles:
                roles.append(language.particles[phrase])
            elif phrase in language.terms:
                terms.append(language.terms[phrase])
                roles.append("term")
            else:
                continue
            words = words[size:]
            break
        else:
            return None
    return _combine(terms, roles) if terms else None


def _combine(terms: list[Verdict], roles: list[str]) -> Verdict | None:
    term = terms[0]
    if len(set(terms)) > 1:
        if "not" in roles:
            return None
        if set(terms) <= UNTRUTHFUL:
            return Verdict.FALSE if term is Verdict.FALSE else Verdict.MOSTLY_FALSE
        return Verdict.MIXED if set(terms) & TRUTHFUL and set(terms) - TRUTHFUL else None
    if "not" in roles:
        # "Not false" is not yet true, and "not entirely true" is not yet false.
        if term is not Verdict.TRUE or roles.count("not") > 1 or len(terms) > 1:
            return None
        later = roles[roles.index("not") :]
        if "fully" in later or "partly" in roles:
            return Verdict.MIXED
        if "mostly" in later:
            return None
        term = Verdict.FALSE
    if term in TRUTHFUL and "thing" in roles:
        return None  # a real photo can carry a false claim
    if "partly" in roles and term in TRUTHFUL | UNTRUTHFUL:
        return Verdict.MIXED
    if "mostly" in roles or "but" in roles:
        return _MOSTLY.get(term, term)
    return term


def _particles(*roles: str) -> set[str]:
    return {
        word
        for language in languages()
        for word, role in language.particles.items()
        if role in roles
    }


@cache
def _headings() -> set[str]:
    """Words such as "Verdict", which stand before a colon."""
    return _particles("heading")


@cache
def _answers() -> set[str]:
    """A bare "yes" or "no" after the rating answers something else."""
    return _particles("not") | {"yes"}


def _has_reservation(opening: str, rest: str) -> bool:
    """Whether the rest could take the opening back, in a language that the opening could be in."""
    for language in languages():
        if not (rest and _compose(opening.split(), language)):
            continue
        if "but" not in language.particles.values():
            return True  # too little of the language is known to tell
        doubts = [word for word, verdict in language.terms.items() if verdict not in TRUTHFUL]
        doubts += [w for w, role in language.particles.items() if role in ("but", "not", "partly")]
        if any(f" {phrase} " in f" {rest} " for phrase in doubts):
            return True
    return False
