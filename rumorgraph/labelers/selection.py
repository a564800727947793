"""Chooses the claims and stories to collect for, so that time and topic do not give the class."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest

from rumorgraph.labelers.balance import Item, match, matched_sets
from rumorgraph.labelers.claims import Claim
from rumorgraph.labelers.deciding import Label
from rumorgraph.labelers.groups import near_pairs
from rumorgraph.labelers.stories import BY_RULE, Story
from rumorgraph.labelers.words import tfidf
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.schema.ids import content_id

# Many claims yield no story, so pages are fetched for this many times the partners needed.
_SPARES = 3
# A control whose title shares this much with a claim may repeat it or debunk it.
_TOO_NEAR = 0.5


@dataclass
class Selection:
    claims: list[str] = field(default_factory=list)
    stories: dict[str, str | None] = field(default_factory=dict)  # each with its claim, in order
    controls: list[Label] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Selector:
    def __init__(
        self, claims: Mapping[str, Claim], stories: Mapping[str, Story], settings: LabelSettings
    ) -> None:
        self.claims = claims
        self.stories = stories
        self.settings = settings
        self.named = {
            claim
            for story in stories.values()
            for claim, role in story.roles
            if role in (BY_RULE, "unresolved")
        }

    def select(self, labels: Mapping[str, Label], controls: list[Story]) -> Selection:
        """The claims depend on no fetched page, so that fetching does not change the choice."""
        settings, selection = self.settings, Selection()
        controls = self._unrelated(controls)
        classed = [name for name, claim in self.claims.items() if claim.label]
        sets, rest = self._sets(classed, controls, settings.balance_ratio * _SPARES)
        if not (settings.balance and sets):
            sets += self._alternating(rest)
        selection.claims = [key for keys in sets for key in keys if key in self.claims]

        told: dict[str | None, list[str]] = defaultdict(list)
        for label in sorted(labels.values(), key=lambda label: label.basis == "model"):
            told[label.claim_id].append(label.story_id)
        fruitful = [name for name in selection.claims if name in told]
        sets, _ = self._sets(fruitful, controls, settings.balance_ratio)
        if settings.balance and sets:
            for keys in sets:
                _even_out(keys, told)
        else:
            taken = {key for keys in sets for key in keys}
            sets += self._alternating(n for n in classed if n in told and n not in taken)
            if settings.balance and sets:
                selection.notes.append(
                    "The classes cannot be balanced: no labelled story's claim has a match of "
                    f"another class within {settings.balance_days} days. Collect more fact-checks "
                    "and stories, or list outlets under [sources.controls]."
                )
        self._rank(selection, sets, told)
        # What a person labelled is wanted, whatever its claim.
        for label in labels.values():
            if label.basis == "reviewed" or not settings.balance:
                selection.stories.setdefault(label.story_id, label.claim_id)
        return selection

    def _rank(
        self, selection: Selection, sets: list[list[str]], told: Mapping[str | None, list[str]]
    ) -> None:
        """Every claim's first story comes before any claim's second."""
        queues: list[list[tuple[str, str]]] = []
        for keys in sets:
            for key in keys:
                if key in self.claims:
                    queues.append([(story, key) for story in told[key]])
                else:
                    queues.append([(key, keys[0])])
                    selection.controls.append(Label(key, self.settings.classes["true"], "presumed"))
        turns = [(turn, *entry) for queue in queues for turn, entry in enumerate(queue)]
        turns.sort(key=lambda entry: entry[0])
        selection.stories = {story: claim for _, story, claim in turns}

    def _sets(
        self, names: Collection[str], controls: list[Story], each: int
    ) -> tuple[list[list[str]], list[str]]:
        """Sets of matched claims and controls, and the claims that are in none."""
        days = self.settings.balance_days
        classes = [[self._item(name) for name in members] for members in self._classes(names)]
        sets = matched_sets(classes, each, days) if len(classes) > 1 else []
        taken = {key for keys in sets for key in keys}
        false = self.settings.classes.get("false")
        if controls and false and "true" in self.settings.classes:
            left = [
                self._item(n) for n in names if n not in taken and self.claims[n].label == false
            ]
            pool = [_item(s.story_id, _heading(s), s.topics, s) for s in controls]
            sets += [[key, *found] for key, found in match(left, pool, 1, days).items() if found]
            taken = {key for keys in sets for key in keys}
        # In an order unrelated to time, so that a run that stops early still spans the period.
        sets.sort(key=lambda keys: _shuffled(keys[0]))
        return sets, [name for name in names if name not in taken]

    def _classes(self, names: Iterable[str]) -> list[list[str]]:
        classes = defaultdict(list)
        for name in names:
            classes[self.claims[name].label or ""].append(name)
        return [classes[label] for label in sorted(classes)]

    def _alternating(self, names: Iterable[str]) -> list[list[str]]:
        classes = self._classes(sorted(names, key=_shuffled))
        return [list(filter(None, row)) for row in zip_longest(*classes)]

    def _item(self, name: str) -> Item:
        claim = self.claims[name]
        return _item(name, claim.text, claim.topics, claim, sure=name in self.named)

    def _unrelated(self, controls: list[Story]) -> list[Story]:
        """The controls that are about no claim that is less than true."""
        if not controls:
            return []
        true = self.settings.classes.get("true")
        doubted = [claim.text for claim in self.claims.values() if claim.label != true]
        pairs = near_pairs(tfidf([*map(_heading, controls), *doubted]), _TOO_NEAR)
        near = set(pairs[pairs[:, 1] >= len(controls), 0].tolist())
        return [story for row, story in enumerate(controls) if row not in near]


def _even_out(keys: list[str], told: dict[str | None, list[str]]) -> None:
    """A false claim tends to have more stories than its match, which would undo the balance."""
    first, *others = (len(told[key]) if key in told else 1 for key in keys)
    for key in filter(told.__contains__, keys):
        del told[key][min(first, max(others)) :]


def _item(
    key: str, text: str, topics: list[str] | None, of: Claim | Story, sure: bool = True
) -> Item:
    return Item(key, " ".join([text, *(topics or [])]), of.time, of.language, sure)


def _heading(story: Story) -> str:
    return story.title or story.text[:200]


def _shuffled(key: str) -> str:
    return content_id("", key)
