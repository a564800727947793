"""Trying a sample before buying the rest: the pilot, its projection, and the guard on spend."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

from rumorgraph.collectors.base import Scope
from rumorgraph.collectors.session import Session
from rumorgraph.collectors.social.planning.estimate import Progress, estimate, progress
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.errors import ServiceError
from rumorgraph.schema.ids import content_id
from rumorgraph.store import Store
from rumorgraph.store.tasks.log import TaskLog

PILOT_SHARE = 0.25  # of the budget, which a pilot may use however small its sample
GUARD_PILOT = 100  # stories that `run` tries before it believes that a class has no cascades


def sampled(scope: Scope, size: int) -> Scope:
    """Classes take turns, and a larger sample holds a smaller one."""
    classes = defaultdict(list)
    for story in sorted(scope.stories, key=lambda story: content_id("sample", story)):
        classes[scope.stories[story]].append(story)
    chosen = list(filter(None, chain(*zip_longest(*classes.values()))))[:size]
    share = max(PILOT_SHARE, len(chosen) / max(len(scope.stories), 1))
    return replace(
        scope, stage="posts", stories={s: scope.stories[s] for s in chosen}, sample=share
    )


def outlook(session: Session, stories: Mapping[str, str]) -> dict[str, Any]:
    """The requests, hours and dollars that these stories still need."""
    platforms = {each.name: _estimate(session.store, each, stories) for each in session.platforms}
    return {
        "stories": len(stories),
        "requests": sum(each["requests"] for each in platforms.values()),
        "hours": max((each["hours"] for each in platforms.values()), default=0.0),
        "dollars": round(sum(each["dollars"] for each in platforms.values()), 2),
        "platforms": platforms,
    }


def guard_spend(session: Session, scope: Scope) -> None:
    """Stop before a large spend that would buy one class only."""
    for platform in session.platforms:
        if platform.paid and scope.stories:
            dollars = _estimate(session.store, platform, scope.stories)["dollars"]
            large = dollars > session.context.recipe.collect.large_spend
            if large and (label := _only_class(session, platform, scope)) is not None:
                raise ServiceError(
                    f"Stopped before spending about ${dollars:,.2f} on {platform.name}: only "
                    f"stories labelled {label!r} were found there, and one class makes no "
                    "dataset. Add claims or control stories of the other class, or buy them "
                    "anyway with `rumorgraph collect posts`."
                )


def _only_class(session: Session, platform: Platform[Any], scope: Scope) -> str | None:
    """The class that has cascades, if counts and then a sample show that just one has."""

    def spreading() -> set[str]:
        stories = _progress(session.store, platform, scope.stories).values()
        return {story.label for story in stories if story.size or story.count}

    if len(labels := set(scope.stories.values())) > 1:
        for trial in (replace(scope, stage="counts"), sampled(scope, GUARD_PILOT)):
            if len(spreading()) < 2:
                session.run([platform], trial)
        labels = set() if session.scheduler.tallies[platform.name].stopped else spreading()
    return labels.pop() if len(labels) == 1 else None


def _estimate(store: Store, platform: Platform[Any], stories: Mapping[str, str]) -> dict[str, Any]:
    with store.journal() as journal:
        return estimate(platform, journal, _progress(store, platform, stories))


def _progress(
    store: Store, platform: Platform[Any], stories: Mapping[str, str]
) -> dict[str, Progress]:
    with store.journal() as journal, store.reading() as db:
        db.register("tasks", TaskLog(journal, platform.name).table())
        return progress(platform, db, stories)
