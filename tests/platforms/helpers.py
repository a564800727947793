"""Comparisons with a simulated world, and ways to drive one collector."""

from rumorgraph.collectors.base import Context, Job, Task
from rumorgraph.collectors.http import Http, Reply
from rumorgraph.collectors.http.guard import named_origins
from rumorgraph.collectors.social import PLATFORMS
from rumorgraph.recipe import Recipe
from rumorgraph.workspace.collecting import new_session
from tests.collect.helpers import expected, rows

POST = "post_id, user_id, kind, parent_id, created_at"


def assert_cascades(workspace, world):
    tables = world.tables()
    assert rows(workspace, f"SELECT {POST} FROM posts") == expected(tables["posts"], POST)
    shares = "story_id, post_id"
    assert rows(workspace, f"SELECT {shares} FROM shares") == expected(tables["shares"], shares)
    texts = dict(rows(workspace, "SELECT post_id, text FROM posts"))
    for post, text in expected(tables["posts"], "post_id, text"):
        assert text is None or texts[post].startswith(text)
    profiles = rows(workspace, "SELECT user_id, created_at FROM users")
    assert profiles <= expected(tables["users"], "user_id, created_at")
    assert {user for user, _ in profiles} == set(tables["posts"]["user_id"].to_pylist())


def outcomes(workspace, kind):
    return dict(rows(workspace, f"SELECT subject, outcome FROM fetches WHERE kind = '{kind}'"))


def requests_to(box, ending):
    return [entry for entry in box.log if entry.path.endswith(ending)]


def name_as_stories(workspace, post_ids):
    """As an imported set does that gives only ids."""
    with workspace.store.transaction("import") as change:
        change.observe("stories", [{"story_id": "s", "kind": "statement", "discovery": "import"}])
        change.observe("members", [{"dataset": "d", "story_id": "s"}])
        change.observe("shares", [{"story_id": "s", "post_id": post} for post in post_ids])


def run_tasks(workspace, name, tasks):
    """Run tasks that the planner would not make, through the ordinary scheduler."""
    from rumorgraph.collectors.base import Scope

    session = new_session(workspace)
    (platform,) = (each for each in session.platforms if each.name == name)
    platform.plan = lambda db, scope: tasks
    with session.running("collect"):
        session.run([platform], Scope("follows"))
        return session.result()


def collector(name, tmp_path, **options):
    kind, recipe = PLATFORMS.load(name), Recipe()
    context = Context(recipe, Http(recipe.collect, tmp_path, named_origins([options])), tmp_path)
    return kind(name, kind.Options(**options), context)


def parsed(platform, kind, subjects, body, *, args=None, cursor=None, **reply):
    """The page for one reply, checked as the scheduler checks it."""
    subjects = [subjects] if isinstance(subjects, str) else subjects
    job = Job(kind, tuple(Task(kind, subject, args or {}) for subject in subjects), cursor=cursor)
    body = body.encode() if isinstance(body, str) else body
    page = platform.parse(job, Reply("https://service.example/", body=body, **reply))
    page.screen()
    return page


def by_id(page, table="posts"):
    return {row[f"{table[:-1]}_id"]: row for row in page.rows.get(table, ())}


def close_some(world):
    """Gives posts by what X should say of them."""
    posts = {row["user_id"]: row for row in world.tables()["posts"].to_pylist() if row["text"]}
    fates = {}
    for state, (user, post) in zip(
        ("protected", "suspended", "deleted"), posts.items(), strict=False
    ):
        fates[post["post_id"]] = state
        world.delete(post["post_id"]) if state == "deleted" else world.close_account(user, state)
    return fates
