"""Links each story with claims: by rule where a fact-check names it, and otherwise by model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rumorgraph.errors import MissingExtraError
from rumorgraph.labelers.claims import Claim
from rumorgraph.labelers.guards import DOUBTFUL, Guards
from rumorgraph.labelers.stories import BY_RULE, GIVEN, GUARD, UNREAD, Link, Story
from rumorgraph.recipe.labels import LabelSettings


@dataclass
class Linked:
    links: dict[str, list[Link]] = field(default_factory=dict)  # by story
    notes: list[str] = field(default_factory=list)


def link_stories(
    stories: Mapping[str, Story],
    claims: Mapping[str, Claim],
    guards: Guards,
    settings: LabelSettings,
    cache: Path | None,
) -> Linked:
    linked = Linked()

    def add(story: Story, role: str | None, relation: str, method: str, reason: str) -> None:
        linked.links[story.story_id] = [
            Link(claim, story.story_id, relation, method, None, reason)
            for claim in story.claims(role)
            if claim in claims
        ]

    to_read = []
    for story in stories.values():
        if not claims or (story.discovery == "control" and not story.roles):
            continue
        named = bool(story.claims(BY_RULE))
        reason = guards.barred(story)
        if story.given and not reason:
            linked.links[story.story_id] = [
                Link(claim, story.story_id, relation, GIVEN, None, f"its source says: {relation}")
                for claim, relation in story.given
            ]
        elif reason:
            # A rumour can pose as a fact-check, so where the markup names it a person decides.
            relation = "unsure" if named and reason in DOUBTFUL else "unrelated"
            add(story, BY_RULE if named else None, relation, GUARD, reason)
        elif named:
            add(story, BY_RULE, "supports", BY_RULE, "a fact-check names it as an appearance")
        elif not (story.title.strip() or story.text.strip()):
            add(story, None, "unsure", UNREAD, "its text has not been collected")
        elif not settings.align:
            add(story, None, "unsure", UNREAD, "alignment is off in the recipe")
        else:
            to_read.append(story)
    if not to_read:
        return linked
    from rumorgraph.labelers.alignment.aligner import align

    try:
        for link in align(to_read, claims, settings, cache):
            linked.links.setdefault(link.story_id, []).append(link)
    except MissingExtraError as error:
        linked.notes.append(f"Only the stories that fact-checks name were labelled. {error}")
        for story in to_read:
            add(story, None, "unsure", UNREAD, "the alignment models are not installed")
    return linked
