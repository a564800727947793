"""The verb `refresh`."""

import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from rumorgraph.errors import RecipeError
from rumorgraph.store.journal import atomic
from rumorgraph.store.tasks import tables
from rumorgraph.workspace import checking, collecting, running
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.collectors.base import Scope
    from rumorgraph.collectors.session import Session
    from rumorgraph.workspace import Workspace

RESUMABLE = timedelta(hours=20)  # after this, what an interrupted refresh saw is asked for again

_VISIT, _LAST_CLOCK = "refresh", "clock at the last refresh"
_UNSETTLED = "start of the first refresh that some platform has not finished"


def refresh(ws: "Workspace", *, deletions: bool = True) -> Result:
    """Collect what is new, check what is stored, and then relabel and rebuild what changed.

    Without `deletions`, stored posts are checked only in the stories that are still spreading.
    An interrupted refresh is finished by the next call.
    """
    from rumorgraph.collectors.social.pilot import guard_spend
    from rumorgraph.collectors.social.planning.revisits import due_stories, settled_stories

    session = collecting.new_session(ws)
    recipe, platforms = session.context.recipe, session.platforms
    if not (session.sources or platforms):
        raise RecipeError(
            f"{ws.recipe_path} names nothing to refresh from. Add a source or a platform, "
            "or bring new files with `rumorgraph import`."
        )
    checking.check_names(ws, recipe)
    with session.running("refresh"):
        session.check_credentials([*session.sources, *platforms])
        session.recover()
        sizes, labels = collecting.table_sizes(ws), _labels(ws)
        scope, last_visit = _begin_visit(ws, session)
        collecting.run_stages(ws, session, ["claims", "stories"], scope)
        with ws.store.reading() as db:
            due, hot = due_stories(db, last_visit, recipe.collect.revisit_days)
        wanted = collecting.wanted_stories(ws)
        visited = {story: label for story, label in wanted.items() if story in due}
        scope = replace(scope, stories=visited, due=due, hot=hot)
        session.run(platforms, replace(scope, stage="revisit"))
        checks = -session.requests()
        if deletions:
            session.run(platforms, replace(scope, stage="deletions"))
        checks += session.requests()
        since = float(tables.mark(session.scheduler.journal, _UNSETTLED) or 0)
        with ws.store.reading() as db:
            settled = settled_stories(db, list(recipe.platforms), since) - due
        active = {story: label for story, label in wanted.items() if story not in settled}
        guard_spend(session, replace(scope, stories=wanted))
        collecting.run_stages(ws, session, ["posts", "follows"], replace(scope, stories=active))
        # What one service says is deleted must go, even if another has had to stop.
        purged = ws.forget()
        _end_visit(ws, session)
        collected = session.result() | collecting.changes_since(ws, sizes)
        done = {"collect": collected, "label": ws.label()} | running.make_outputs(ws, recipe)
        now = _labels(ws)
    left = running.left_undone(collected, [*session.sources, *platforms])
    return done | {
        "requests": collected["requests"] - checks,
        "deletion_checks": checks,
        "revisited": len(due),
        "deleted": purged,
        "labels_changed": sum(now.get(story) != label for story, label in labels.items()),
        "left": left,
        "complete": not (left or purged["unfinished"] or done["skipped"]),
    }


def _labels(ws: "Workspace") -> dict[str, str]:
    with ws.store.reading() as db:
        query = "SELECT concat_ws(' ', story_id, dataset, task), label FROM labels"
        return dict(db.execute(query).fetchall())


def _begin_visit(ws: "Workspace", session: "Session") -> tuple["Scope", float]:
    """An interrupted refresh, or else a new one; and the data's time at the last."""
    from rumorgraph.collectors.base import Scope
    from rumorgraph.collectors.social.planning.revisits import clock
    from rumorgraph.store.tasks.log import TaskLog

    journal = session.scheduler.journal
    visit, last = (tables.mark(journal, name) for name in (_VISIT, _LAST_CLOCK))
    if not visit or datetime.now(UTC) - datetime.fromisoformat(visit) > RESUMABLE:
        visit = datetime.now(UTC).isoformat()
        with ws.store.reading() as db, atomic(journal):
            last = last or str(clock(db))
            journal.executemany(tables.SET_MARK, [(_VISIT, visit), (_LAST_CLOCK, last)])
            journal.execute("INSERT OR IGNORE INTO marks VALUES (?, ?)", [_UNSETTLED, time.time()])
            for collector in (*session.sources, *session.platforms):
                TaskLog(journal, collector.name).renew(collector.renewed)
    return Scope("", visit=visit, now=datetime.fromisoformat(visit)), float(last or 0)


def _end_visit(ws: "Workspace", session: "Session") -> None:
    from rumorgraph.collectors.social.planning.revisits import clock
    from rumorgraph.store.tasks.log import TaskLog

    with ws.store.reading() as db, atomic(session.scheduler.journal) as journal:
        journal.execute(tables.SET_MARK, [_LAST_CLOCK, str(clock(db))])
        for platform in session.platforms:
            TaskLog(journal, platform.name).drop_checks()
        journal.execute("DELETE FROM marks WHERE name = ?", [_VISIT])
        if not any(tally.stopped for tally in session.scheduler.tallies.values()):
            journal.execute("DELETE FROM marks WHERE name = ?", [_UNSETTLED])
