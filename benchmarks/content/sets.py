"""Workspaces of the real sets, and of generated articles with planted changes."""

import random
from pathlib import Path

from benchmarks.data import real_data
from benchmarks.labelling import MODEL_CACHE
from rumorgraph import Workspace

_EVENTS = (
    "{actor} rejected the budget in {city} on Monday. The senators debated the plan for hours.",
    "{actor} opened a hospital in {city} last week. The doctors welcomed the first patients.",
    "{actor} signed a contract in {city} today. The workers demanded higher wages.",
)
_ACTORS = ("Angela Merkel", "Barack Obama", "Justin Trudeau")
_CITIES = ("Boston", "Chicago", "Denver", "Houston", "London", "Paris", "Seattle", "Toronto")
_ENDINGS = ("", " Reporters asked questions.", " The crowd cheered.", " Critics wrote letters.")
PLANTED = {
    "a changed verb": (0, "rejected", "approved"),
    "an added not": (1, "opened", "did not open"),
    "a missing actor": (2, _ACTORS[2], "Someone"),
    "an added sentence": (0, "hours.", "hours. The police arrested a banker."),
}


def empty(folder: Path, shared_cache: bool = True) -> Workspace:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "rumorgraph.toml").touch()
    workspace = Workspace(folder)
    if shared_cache:  # so that texts are embedded and parsed once for all runs
        MODEL_CACHE.mkdir(parents=True, exist_ok=True)
        workspace.cache.parent.mkdir(parents=True, exist_ok=True)
        workspace.cache.symlink_to(MODEL_CACHE)
    return workspace


def imported(folder: Path, format: str, name: str) -> Workspace:
    workspace = empty(folder)
    workspace.import_(format, real_data(name))
    return workspace


def horne(
    folder: Path,
) -> Workspace:
    """Fake against real, without the satire."""
    workspace, root = empty(folder), real_data("facts/horne2017")
    sides = [path for side in ("Fake", "Real") for path in root.glob(f"**/Random*/{side}")]
    workspace.import_("horne", *sides)
    return workspace


def planted(folder: Path, articles: int = 3602) -> Workspace:
    """Three kinds of event, in varying cities and with varying endings. Ids name the changes."""
    rng = random.Random(0)

    def article(event: int) -> str:
        text = _EVENTS[event].format(actor=_ACTORS[event], city=rng.choice(_CITIES))
        return text + rng.choice(_ENDINGS)

    texts = {f"web:{n}": article(n % len(_EVENTS)) for n in range(articles - len(PLANTED))}
    for name, (event, old, new) in PLANTED.items():
        texts[f"web:{name}"] = article(event).replace(old, new)
    workspace = empty(folder)
    with workspace.store.transaction("generate") as change:
        change.observe("stories", [{"story_id": id_, "text": text} for id_, text in texts.items()])
    return workspace
