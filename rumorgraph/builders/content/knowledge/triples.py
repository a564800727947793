"""Subject, predicate and object from a dependency parse. Where it is unsure, it gives nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from rumorgraph.builders.content.grammar import SUBJECTS, VERBS, Clauses
from rumorgraph.builders.content.knowledge.doubts import (
    SAYING,
    after_a_wide_denial,
    incomplete,
    limited,
    misread,
)
from rumorgraph.builders.content.knowledge.mentions import TIMES, Mention, Names, conjuncts, mention
from rumorgraph.text.language import Sentence, words_of

MAX_TOKENS = 120  # a longer "sentence" is a list or a table
_FACTUAL_MARKS = {"because", "after", "when", "while", "as", "since", "although", "though"}
_DOUBTS = {"allegedly", "reportedly", "supposedly", "falsely", "maybe", "perhaps", "possibly"}


@dataclass(frozen=True)
class Triple:
    subject: Mention
    predicate: str  # in its plain form and the active voice where it can be: "open", "be born in"
    written: str  # its words as the sentence has them: "opened"
    object: Mention
    negated: bool
    hedged: bool  # under "may", "will", "allegedly" or the like
    quoted: str | None  # who says so; "someone" where the sentence does not name them
    sentence: str


def triples(sentences: list[Sentence]) -> list[Triple]:
    """Those of one story, with its names merged."""
    names = Names(sentences)
    found: list[Triple] = []
    inside = False  # a quotation that an earlier sentence opened
    for tokens in sentences:
        marks = [place for place, token in enumerate(tokens) if token.text == '"']
        text = words_of(tokens)
        if len(tokens) <= MAX_TOKENS and not text.rstrip("\"') ").endswith("?"):
            clauses = Clauses(tokens)
            # The parser misreads headlines that give every word a capital.
            verbs = [p for p, t in enumerate(tokens) if t.pos in VERBS and not t.text[0].isupper()]
            for verb in verbs:
                in_quotes = inside != bool(sum(mark < verb for mark in marks) % 2)
                found += _of_verb(clauses, verb, text, names, in_quotes)
        # Each paragraph of a long quotation opens it anew.
        inside = inside != bool(len(marks) % 2) and not tokens[-1].text.startswith("\n")
    return list(dict.fromkeys(found))


def _of_verb(
    clauses: Clauses, verb: int, text: str, names: Names, in_quotes: bool
) -> Iterator[Triple]:
    asserted, sayer = _standing(clauses, verb)
    chain = _coordinated(clauses, verb)
    if not asserted or misread(clauses, chain) or limited(clauses, chain):
        return
    speaker = mention(clauses, sayer) if sayer is not None and sayer >= 0 else None
    unnamed = "someone" if sayer is not None or in_quotes else None
    quoted = names.merged(speaker).name if speaker else unnamed
    denials = any(clauses.denials(verb)) or after_a_wide_denial(clauses, verb)
    helpers = [c for v in chain for c in clauses.children(v, "aux", "advmod")]
    hedged = any(clauses.tokens[c].tag == "MD" or clauses.word(c) in _DOUBTS for c in helpers)
    hedged |= (clauses.word(verb), clauses.tokens[verb].tag) == ("going", "VBG") and bool(
        clauses.children(verb, "xcomp")
    )
    for subjects, plain, written, objects, denied in _frames(clauses, verb):
        for one in conjuncts(clauses, subjects):
            for other in conjuncts(clauses, objects):
                subject, object_ = mention(clauses, one), mention(clauses, other)
                if not (subject and object_):
                    continue
                negated = denied or clauses.excluded(one) or clauses.excluded(other)
                if denials and not negated:
                    continue  # a "no" or "not" whose reach is unclear
                either = not negated and (_either(clauses, one) or _either(clauses, other))
                triple = Triple(
                    subject, plain, written, object_, negated, hedged or either, quoted, text
                )
                triple = replace(
                    triple, subject=names.merged(subject), object=names.merged(object_)
                )
                if triple.subject.name.lower() != triple.object.name.lower():
                    yield triple


_Frame = tuple[list[int], str, str, list[int], bool]


def _frames(clauses: Clauses, verb: int) -> Iterator[_Frame]:
    """A verb's subjects, its predicate both ways, its objects, and whether it is denied."""
    chain = _coordinated(clauses, verb)
    subjects = clauses.children(chain[-1], *SUBJECTS)
    if len(chain) > 1 and any(t.dep in SUBJECTS for t in clauses.tokens[chain[-1] : verb]):
        return  # with another subject in between, the parser often picks the wrong one
    passive = (clauses.tokens[verb].tag, clauses.tokens[verb].pos) == ("VBN", "VERB") and any(
        clauses.children(each, "auxpass") for each in chain
    )
    plain, written, negated = clauses.lemma(verb), clauses.word(verb), clauses.negated(verb)
    if (clauses.tokens[verb].pos == "AUX" and plain != "be") or not _finite(clauses, chain):
        return
    # "plans to close the bank" is one predicate: the bank is not said to be closed.
    for inner in clauses.children(verb, "xcomp"):
        simple = not (incomplete(clauses, inner) or any(clauses.denials(inner)))
        if simple and plain != "be" and inner == verb + 2 and clauses.word(verb + 1) == "to":
            more = f" to {_with_particle(clauses, inner, clauses.lemma(inner))}"
            lead = f"be {written}" if passive or written == "going" else plain
            yield subjects, lead + more, written + more, clauses.children(inner, "dobj"), negated
    if incomplete(clauses, verb):
        return
    plain, written = (_with_particle(clauses, verb, form) for form in (plain, written))
    objects = [child for child in clauses.children(verb, "dobj", "attr") if child > verb]
    if any(clauses.tokens[each].entity in TIMES for each in objects):  # "spent the week"
        return
    for other in clauses.children(verb, "conj"):  # "wrote and signed the law"
        if not objects and other == verb + 2:
            objects = clauses.children(other, "dobj")
    agents = [c for by in clauses.children(verb, "agent") for c in clauses.children(by, "pobj")]
    if passive and agents:
        yield agents, plain, written, subjects, negated
    elif objects and not passive:
        # "no" in a later phrase denies the whole: "signed the law at no time".
        later = [c for by in clauses.children(verb, "prep") for c in clauses.children(by, "pobj")]
        yield subjects, plain, written, objects, negated or any(map(clauses.excluded, later))
        for noun in objects if plain == "be" else ():  # "is the capital of France"
            for of in clauses.children(noun, "prep"):
                role = f"{clauses.lemma(noun)} of"
                whole = clauses.children(of, "pobj")
                bare = not clauses.children(noun, "amod", "compound", "nummod")
                if (
                    bare
                    and clauses.word(of) == "of"
                    and any(clauses.tokens[c].entity for c in whole)
                ):
                    yield subjects, f"be {role}", role, whole, negated or clauses.excluded(noun)
    elif not objects and plain not in SAYING:
        state = next(iter(clauses.children(verb, "acomp")), verb)
        plain = f"be {written}" if passive else plain
        if state != verb:
            plain, written = f"{plain} {clauses.word(state)}", clauses.word(state)
            negated = negated or clauses.excluded(state)
        # Only the phrase right after it is surely the verb's own.
        for to in clauses.children(state, "prep"):
            if 0 < to - state <= 1 + len(clauses.children(verb, "prt")):
                word, things = clauses.word(to), clauses.children(to, "pobj")
                when = plain == "be" and any(clauses.tokens[c].entity in TIMES for c in things)
                if not when and word != "between":  # which holds of a pair, not of each
                    denied = negated or clauses.excluded(to)
                    yield subjects, f"{plain} {word}", f"{written} {word}", things, denied


def _finite(clauses: Clauses, chain: list[int]) -> bool:
    """Whether the verb has a tense: its own, or that of a verb of the same form before it."""
    tag = clauses.tokens[chain[0]].tag
    if clauses.children(chain[0], "aux", "auxpass"):
        return clauses.word(chain[0] - 1) != "to"
    if tag in ("VBD", "VBZ", "VBP"):
        return True
    return len(chain) > 1 and clauses.tokens[chain[1]].tag == tag and _finite(clauses, chain[1:])


def _with_particle(clauses: Clauses, verb: int, form: str) -> str:
    return " ".join([form, *map(clauses.word, clauses.children(verb, "prt"))])


def _coordinated(clauses: Clauses, verb: int) -> list[int]:
    """The verb, and those before it back to the one whose subject it shares."""
    chain = [verb]
    while clauses.tokens[chain[-1]].dep == "conj" and not clauses.children(chain[-1], *SUBJECTS):
        chain.append(clauses.tokens[chain[-1]].head)
    return chain


def _either(clauses: Clauses, noun: int) -> bool:
    token = clauses.tokens[noun]
    joined = clauses.children(token.head if token.dep == "conj" else noun, "cc")
    return any(clauses.word(each) == "or" for each in joined)


def _standing(clauses: Clauses, verb: int) -> tuple[bool, int | None]:
    """Whether the clause is put forward as so, and the token of who says it (-1: unnamed).

    Conditions, wishes and orders are not. Those under a denial are, as negated.
    """
    place = verb
    while True:
        token = clauses.tokens[place]
        marks = {clauses.word(child) for child in clauses.children(place, "mark")}
        asks = any(clauses.word(child) in ("why", "how") for child in clauses.children(place))
        if asks or marks - _FACTUAL_MARKS - {"that"}:
            return False, None
        for according in (c for c in clauses.children(place) if clauses.word(c) == "according"):
            sources = [
                c for to in clauses.children(according) for c in clauses.children(to, "pobj")
            ]
            return True, next(iter(sources), -1)
        if token.head == place:
            asides = clauses.children(place, "parataxis")
            said = [each for each in asides if clauses.lemma(each) in SAYING]
            return True, _sayer(clauses, said[0]) if said else None
        if token.dep == "ccomp" and clauses.lemma(token.head) in SAYING:
            return _standing(clauses, token.head)[0], _sayer(clauses, token.head)
        if token.dep in ("xcomp", "csubj", "pcomp", "acl") or (
            token.dep == "ccomp" and place > token.head
        ):
            return clauses.negated(place) and place == verb and token.dep == "ccomp", None
        if token.dep == "relcl" and clauses.excluded(token.head):
            return False, None
        place = token.head


def _sayer(clauses: Clauses, verb: int) -> int:
    return next(iter(clauses.children(_coordinated(clauses, verb)[-1], "nsubj")), -1)
