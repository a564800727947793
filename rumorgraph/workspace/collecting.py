"""The verb `collect`, and the loop of searching, labelling and collecting again."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from rumorgraph.errors import InputError, RecipeError
from rumorgraph.registry import unknown_name
from rumorgraph.store.tasks import tables
from rumorgraph.workspace import counting
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.collectors.base import Scope
    from rumorgraph.collectors.session import Session
    from rumorgraph.workspace import Workspace

STAGES = ("claims", "stories", "posts", "follows")

_COUNTED = ("claims", "factchecks", "stories", "posts", "users", "follows")


def collect(
    ws: "Workspace",
    what: str | None = None,
    *,
    estimate: bool = False,
    pilot: int | None = None,
    live: bool = False,
    seconds: float | None = None,
) -> Result:
    """Fetch claims, stories, posts or follows; by default all, in that order.

    It goes on from wherever an earlier call stopped. `estimate` sends nothing, and gives the
    requests, hours and dollars that are left. `pilot` collects that many stories' cascades
    and projects the rest. `live` watches for posts until Ctrl-C, or for `seconds`.
    """
    from rumorgraph.collectors.base import Scope
    from rumorgraph.collectors.social.pilot import outlook

    _check_arguments(what, estimate, pilot, live, seconds)
    session = new_session(ws)
    stages = [what] if what else list(STAGES)
    sources = session.sources if "claims" in stages else []
    platforms = session.platforms if stages != ["claims"] else []
    if not (sources or platforms or what == "stories"):
        table = "[sources.datacommons]" if what == "claims" else "[platforms.bluesky]"
        raise RecipeError(f"{ws.recipe_path} names nothing to collect from. Add {table}.")
    if estimate:
        with closing(session):
            return outlook(session, wanted_stories(ws))
    before = table_sizes(ws)
    with session.running("collect"):
        result: Result = {}
        if live:
            from rumorgraph.collectors.social.bluesky.live import watch

            ws.label()
            result["live"] = watch(session, Scope("posts", wanted_stories(ws)), seconds)
        else:
            session.check_credentials([*sources, *platforms])
            run_stages(ws, session, stages, Scope(""), pilot)
        result |= session.result() | changes_since(ws, before)
        return result | ({"pilot": outlook(session, wanted_stories(ws))} if pilot else {})


def check_credentials(ws: "Workspace") -> None:
    with closing(new_session(ws)) as session:
        session.check_credentials([*session.sources, *session.platforms])


def recover(ws: "Workspace") -> None:
    with ws.store.journal() as journal:
        if not tables.exist(journal):
            return
    session = new_session(ws)
    with session.running("collect"):
        session.recover()


def collect_urls(ws: "Workspace", urls: list[str]) -> Result:
    """Collect the stories at these addresses, whether or not a fact-check names them."""
    from rumorgraph.collectors.base import Scope, Task
    from rumorgraph.urls import canonical_url, post_id, story_id, unwrap

    session, before = new_session(ws), table_sizes(ws)
    asked = {story_id(url): unwrap(url) for url in urls}
    with session.running("collect"):
        session.check_credentials(session.platforms)
        with ws.store.reading() as db:
            query = "SELECT story_id FROM stories WHERE story_id IN ?"
            known = {story for (story,) in db.execute(query, [list(asked)]).fetchall()}
        new = [
            {"story_id": story, "url": url, "canonical_url": canonical_url(url)}
            | {"kind": "post" if post_id(url) else "article", "post_id": post_id(url)}
            | {"discovery": "asked"}
            for story, url in asked.items()
            if story not in known
        ]
        with ws.store.transaction("collect") as change:
            change.observe("stories", new)
        if session.context.recipe.claims.stories.fetch:
            pages = [Task("page", url, story=s) for s, url in asked.items() if not post_id(url)]
            session.run([session.pages(pages)], Scope("stories"))
        for stage in ("posts", "follows"):
            session.run(session.platforms, Scope(stage, dict.fromkeys(asked, ""), sample=1))
        return session.result() | changes_since(ws, before)


def new_session(ws: "Workspace") -> "Session":
    from rumorgraph.collectors.session import Session

    return Session(ws.recipe(), ws.path, ws.store)


def run_stages(
    ws: "Workspace", session: "Session", stages: list[str], scope: "Scope", pilot: int | None = None
) -> None:
    from rumorgraph.collectors.social.pilot import guard_spend, sampled

    platforms = session.platforms
    if "claims" in stages:
        session.run(session.sources, replace(scope, stage="claims"))
    _relabel(ws, session)
    if "stories" in stages:
        session.run([session.pages(), *platforms], replace(scope, stage="stories"))
        _relabel(ws, session)
        if not pilot:
            session.run(platforms, replace(scope, stage="terms"))
            _relabel(ws, session)
    if not scope.visit:  # a refresh names the few that need it
        scope = replace(scope, stories=wanted_stories(ws))
    if pilot:
        session.run(platforms, replace(scope, stage="counts"))
        scope = sampled(scope, pilot)
    elif len(stages) > 1 and not scope.visit:
        guard_spend(session, scope)
    for stage in ("posts", "follows"):
        if stage in stages:
            session.run(platforms, replace(scope, stage=stage))
    _relabel(ws, session)  # a story that is a post has only now been read


def _relabel(ws: "Workspace", session: "Session") -> None:
    """Label, unless no claim or story has changed since this session last did."""
    with ws.store.snapshot() as snapshot:
        facts = snapshot.fingerprint("claims", "factchecks", "appearances", "stories")
    if facts != session.labelled:
        ws.label()
        session.labelled = facts


def wanted_stories(ws: "Workspace") -> dict[str, str]:
    with ws.store.reading() as db:
        query = "SELECT story_id, coalesce(label, '') FROM selected_stories ORDER BY rank"
        return dict(db.execute(query).fetchall())


def table_sizes(ws: "Workspace") -> dict[str, int]:
    return counting.table_sizes(ws, _COUNTED)


def changes_since(ws: "Workspace", before: Mapping[str, int]) -> Result:
    from rumorgraph.collectors.factchecks.sources.health import source_warnings

    now = table_sizes(ws)
    counting.count_ahead(ws)
    with ws.store.reading() as db:
        warnings = source_warnings(db)
    added = {name: now[name] - before[name] for name in now}
    return {"added": added, "tables": now, "warnings": warnings}


def _check_arguments(
    what: str | None, estimate: bool, pilot: int | None, live: bool, seconds: float | None
) -> None:
    if what is not None and what not in STAGES:
        raise InputError(unknown_name("thing to collect", what, STAGES))
    if estimate + (pilot is not None) + live > 1:
        raise InputError("Choose one of --estimate, --pilot and --live.")
    if pilot is not None and pilot < 1:
        raise InputError("--pilot takes a number of stories, 1 or more.")
    if (pilot or live) and what not in (None, "posts"):
        raise InputError("--pilot and --live are about posts: use `collect posts`.")
    if seconds is not None and not (live and seconds > 0):
        raise InputError("--seconds takes a positive number, and goes with --live.")
