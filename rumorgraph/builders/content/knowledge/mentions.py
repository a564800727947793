"""What a noun stands for, and which mentions in one story are of one thing."""

from dataclasses import dataclass

from rumorgraph.builders.content.grammar import Clauses, trimmed
from rumorgraph.text.language import Sentence

NAMED = {"PERSON", "ORG", "GPE", "LOC", "FAC", "EVENT", "WORK_OF_ART", "LAW", "PRODUCT"}
MAX_WORDS = 12
_PARTS = ("compound", "amod", "nummod", "nmod", "poss", "case", "quantmod")
# Alone they point at something that the sentence does not name.
_EMPTY = {
    "none",
    "one",
    "thing",
    "way",
    "other",
    "lot",
    "kind",
    "part",
    "time",
    "more",
    "most",
    "many",
}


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
    if token.pos not in ("NOUN", "PROPN", "NUM") or not any(map(str.isalnum, token.text)):
        return None
    if token.entity in NAMED:
        span = clauses.name_span(place)
        if not any(clauses.word(c) == "of" and c not in span for c in clauses.children(place)):
            name = trimmed(tokens[span.start : span.stop])
            return Mention(name, token.entity) if name and not _cut(clauses, span) else None
    parts = [place]
    for part in parts:
        described = (c for c in clauses.children(part, *_PARTS) if tokens[c].tag != "PRP$")
        parts += [child for child in described if clauses.word(child) != "zero"]
        parts += (
            [part - 2] if _cut(clauses, range(part, len(tokens))) and part - 2 not in parts else []
        )
        for of in (c for c in clauses.children(part, "prep") if clauses.word(c) == "of"):
            parts += clauses.children(of, "pobj")
    start, end = min(parts), max(parts) + 1
    # "The idea that ..." is not any idea.
    vague = clauses.lemma(place) in _EMPTY or clauses.children(place, "acl", "relcl")
    if end - start > MAX_WORDS or (end - start == 1 and vague and token.pos != "PROPN"):
        return None
    name = trimmed(tokens[start:end])
    return Mention(name) if name and not _cut(clauses, range(start, end)) else None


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
