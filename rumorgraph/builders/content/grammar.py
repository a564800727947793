"""Reads a parsed sentence: its names, and which of its verbs are denied."""

from collections.abc import Iterator

from rumorgraph.text.language import Sentence, Token, words_of

VERBS = ("VERB", "AUX")
SUBJECTS = ("nsubj", "nsubjpass", "csubj")
_NOT = {"not", "n't", "nt", "never", "neither", "nor", "cannot", "hardly", "scarcely", "barely"}
_OPENERS = ("advmod", "prep", "npadvmod")
_NO = {"no", "neither", "none", "nobody", "nothing", "nowhere", "noone", "zero"}
# "not only" adds to what is said.
_BUT_ALSO = {"only", "just", "merely"}
# What they govern did not happen, or is said not to have.
_AGAINST = {
    "fail", "refuse", "decline", "deny", "neglect", "forget", "unable", "false", "untrue",
    "dispute", "refute", "debunk", "disprove", "myth", "hoax", "lie",
}  # fmt: skip


class Clauses:
    """Tokens are known by their places in the sentence."""

    def __init__(self, tokens: Sentence) -> None:
        self.tokens = tokens
        self._children: list[list[int]] = [[] for _ in tokens]
        for place, token in enumerate(tokens):
            if token.head != place:
                self._children[token.head].append(place)

    def children(self, place: int, *deps: str) -> list[int]:
        found = self._children[place]
        return [child for child in found if self.tokens[child].dep in deps] if deps else found

    def word(self, place: int) -> str:
        word = self.tokens[place].text.lower() if 0 <= place < len(self.tokens) else ""
        numbering = word == "no" and self.word(place + 1) == "."
        return "no." if numbering and self.word(place + 2).isdigit() else word

    def lemma(self, place: int) -> str:
        return self.tokens[place].lemma.lower()

    def with_conjuncts(self, places: list[int]) -> list[int]:
        found = list(places)
        for place in found:
            found += [c for c in self.children(place, "conj") if self.tokens[c].pos not in VERBS]
        return found

    def name_span(self, place: int) -> range:
        """The name that the token is part of."""
        tokens, start, end = self.tokens, place, place + 1
        while start and not tokens[start].begins and tokens[start - 1].entity:
            start -= 1
        while end < len(tokens) and tokens[end].entity and not tokens[end].begins:
            end += 1
        return range(start, end)

    def names(self) -> Iterator[tuple[str, str]]:
        """Each name's type and words."""
        for place, token in enumerate(self.tokens):
            if token.begins and (name := trimmed([self.tokens[i] for i in self.name_span(place)])):
                yield token.entity, name

    def excluded(self, place: int) -> bool:
        """Whether a noun is ruled out, as in "no law", "nobody" or "neither Ann nor Bo"."""
        token = self.tokens[place]
        if self.word(place) in _NO or any(
            self._denies(c, _NO | _NOT) for c in self.children(place)
        ):
            return True
        if token.dep != "conj":
            return False
        joined = {self.word(child) for child in self.children(token.head, "cc")}
        between = any(self.word(i) in _NOT for i in range(token.head, place))
        return between or ("but" not in joined and self.excluded(token.head))

    def negated(self, verb: int) -> bool:
        """By its own "not", or by a clause above it. Two denials are not taken to cancel."""
        token, head = self.tokens[verb], self.tokens[verb].head
        for child in self.children(verb):
            no_longer = (self.word(child - 1), self.word(child)) == ("no", "longer")
            if no_longer or self._denies(child, _NOT | {"nowhere"}):
                return True
        # "Never before has she", "At no time did he"
        if any(
            place < verb and self.tokens[opener].dep in _OPENERS
            for place, opener in self.denials(verb)
        ):
            return True
        if head == verb:
            return False
        if token.dep == "conj":
            joined = {self.word(child) for child in self.children(head, "cc")}
            own = self.children(verb, "aux", "auxpass", *SUBJECTS)
            return "nor" in joined or (not own and "but" not in joined and self.negated(head))
        if token.dep == "pcomp":
            return self.word(head) == "without"
        if token.dep in ("xcomp", "ccomp", "acl", "csubj"):
            above = [head, *self.children(head, "acomp", "attr")]
            if any(self.lemma(each) in _AGAINST for each in above):
                return True
            # A clause before its head is not under the head's "not": "He left, she did not".
            if verb > head or token.dep == "csubj":
                nouns = (*above, *self.children(head, *SUBJECTS))
                return self.negated(head) or any(map(self.excluded, nouns))
        return False

    def denials(self, verb: int) -> Iterator[tuple[int, int]]:
        """Each negative word in the verb's own clause, with the verb's child that leads to it."""
        for child in self.children(verb):
            phrase = [child]
            for place in phrase:
                if self.tokens[place].pos not in VERBS or self.tokens[place].dep.startswith("aux"):
                    phrase += self.children(place)
                    if self.word(place) in _NOT | _NO and self.word(place + 1) not in _BUT_ALSO:
                        yield place, child

    def _denies(self, place: int, words: set[str]) -> bool:
        token = self.tokens[place]
        if token.dep in ("cc", "conj", "intj") or self.word(place + 1) in _BUT_ALSO:
            return False
        if token.dep in ("nummod", "advmod", "amod") and self.children(place, "neg"):
            return True
        return token.dep == "neg" or self.word(place) in words


def trimmed(tokens: list[Token]) -> str:
    """The words without an article before them, or a possessive or punctuation around them."""
    loose = ("PUNCT", "SPACE")
    start, end = 0, len(tokens)
    while start < end and (tokens[start].pos in loose or tokens[start].tag == "DT"):
        start += 1
    while start < end and (tokens[end - 1].pos in loose or tokens[end - 1].tag == "POS"):
        end -= 1
    return words_of(tokens[start:end])
