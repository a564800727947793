"""Clauses that a triple would misreport, or that the parser has likely misread."""

from rumorgraph.builders.content.grammar import SUBJECTS, Clauses
from rumorgraph.builders.content.knowledge.mentions import TIMES

MAX_REACH = 12  # tokens from a subject to its verb; farther off, the parser often errs
SAYING = {
    "say", "tell", "claim", "state", "report", "write", "add", "announce", "allege", "argue",
    "insist", "suggest", "warn", "note", "explain", "tweet", "declare", "admit", "confirm", "deny",
    "assert", "acknowledge", "reveal", "believe", "think", "testify", "show",
}  # fmt: skip
# Their object means little without the phrase after it: "prevented Lee from voting".
_THREE_PARTS = {
    "prevent", "stop", "keep", "bar", "ban", "blame", "compare", "provide", "supply", "turn",
    "accuse", "subject", "bring", "leave", "spend", "place", "link", "charge", "urge", "ask",
    "liken", "get",
}  # fmt: skip
# The word after the verb is only half of something: "came as talks began", "calls into question".
_IDIOMS = {
    ("come", "as"), ("call", "into"), ("take", "into"), ("bring", "to"), ("take", "place"),
    ("take", "part"), ("take", "effect"), ("make", "sense"),
}  # fmt: skip
_WIDE_DENIALS = {"neither", "nor", "nobody", "none"}
_BREAKS = {":", ";", "|", "?", "\n"}
_LIMITS = {"almost", "nearly", "only", "if", "unless"}


def misread(clauses: Clauses, chain: list[int]) -> bool:
    """Whether the parse of a verb is unsafe. `chain` leads from it to the one with its subject."""
    verb, first, tokens = chain[0], chain[-1], clauses.tokens
    if "-" in (clauses.word(verb - 1), clauses.word(verb + 1)):  # "fast-tracked"
        return True
    if len(clauses.word(verb)) == 1 or len(clauses.children(verb, "dobj", "attr", "acomp")) > 1:
        return True
    # "didn t": without its apostrophe, the denial is lost on the parser.
    if any(t.text == "t" and clauses.word(p - 1).endswith("n") for p, t in enumerate(tokens)):
        return True
    subjects = clauses.children(first, *SUBJECTS)
    if len(subjects) != 1 or not 0 < first - subjects[0] <= MAX_REACH:
        return True
    if _stranded(clauses, subjects[0]) or not all(_joined(clauses, each) for each in chain[:-1]):
        return True
    end = max([verb, *clauses.children(verb, "dobj", "attr")])
    if any(token.text in _BREAKS for token in tokens[subjects[0] : end]):
        return True
    # In "the topic that Lee cites on the trail", the object stands before the clause.
    openers = {clauses.word(child) for child in clauses.children(first)}
    own = tokens[subjects[0]].tag in ("WP", "WDT") or openers & {"where", "when"}
    return tokens[first].dep == "relcl" and not own


def _stranded(clauses: Clauses, subject: int) -> bool:
    """Whether a subject reads as the end of the phrase before it: "backed by the group Hamas"."""
    start = subject
    while (first := min(clauses.children(start), default=start)) < start:
        start = first
    before = clauses.tokens[start - 1]
    dangles = before.pos == "ADP" and before.dep != "mark"
    return start > 0 and (dangles or (before.pos == "NOUN" and before.entity not in TIMES))


def _joined(clauses: Clauses, verb: int) -> bool:
    """Whether "and" or a comma leads to it. After a noun, it has a subject of its own."""
    before = (t for t in reversed(clauses.tokens[:verb]) if t.pos not in ("AUX", "ADV", "PART"))
    return next((token.pos in ("CCONJ", "PUNCT") for token in before), False)


def after_a_wide_denial(clauses: Clauses, verb: int) -> bool:
    """Whether "neither" or the like comes first. The parser often loses what these reach."""
    return any(clauses.word(place) in _WIDE_DENIALS for place in range(verb))


def limited(clauses: Clauses, chain: list[int]) -> bool:
    """Whether the clause holds only nearly or on a condition, or its "not" only in part."""
    near = [c for verb in chain for c in clauses.children(verb, "advmod", "advcl", "prep")]
    near += [c for each in near for c in clauses.children(each, "mark", "advmod")]
    words = {clauses.word(each) for each in near if clauses.word(each - 1) != "not"}
    if words & _LIMITS:
        return True
    verb = chain[0]
    if not clauses.negated(verb):
        return False
    if words & {"until", "because", "without"} or any(
        clauses.word(place + 1) in ("always", "long", "far", "necessarily")
        for place, _ in clauses.denials(verb)
    ):
        return True
    # "Lee did not say that it passed" leaves open whether it did.
    head = clauses.tokens[chain[-1]].head
    above = {clauses.lemma(each) for each in (head, *clauses.children(head, "acomp"))}
    inherited = not any(any(clauses.denials(each)) for each in chain)
    return inherited and not above & {"deny", "true", "false", "untrue"}


def incomplete(clauses: Clauses, verb: int) -> bool:
    """Whether a subject and an object alone would not be what the clause says."""
    phrases = {clauses.word(child) for child in clauses.children(verb, "prep")}
    objects = clauses.children(verb, "dobj")
    if objects and phrases & {"as", "into", "of", "off", "out"}:
        return True
    if (
        clauses.lemma(verb) in ("put", "tell")
        or (clauses.lemma(verb), clauses.word(verb + 1)) in _IDIOMS
    ):
        return True
    if not objects and any(each > verb + 1 for each in clauses.children(verb, "prt")):
        return True  # "rebuilt from the ground up"
    more = (
        phrases
        or clauses.children(verb, "advcl")
        or any(clauses.children(each, "prep", "acl") for each in objects)
    )
    if objects and more and clauses.lemma(verb) in _THREE_PARTS:
        return True
    degrees = [c for state in clauses.children(verb, "acomp") for c in clauses.children(state)]
    lessened = any(clauses.word(each) in ("less", "least", "too", "as", "so") for each in degrees)
    return lessened or bool(clauses.children(verb, "xcomp", "ccomp", "oprd", "dative", "expl"))
