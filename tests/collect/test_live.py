import os
import signal
import threading
import time

from rumorgraph.collectors.social.bluesky import live
from rumorgraph.sandbox import World
from tests.collect.helpers import POST, expected, rows


def test_live_hears_posts_and_deletions_and_resumes_from_its_cursor(serve, cli, monkeypatch):
    world = World(stories=5, posts=200)
    world.clock = int(world.stories.checked.max())  # so that every story is known
    box, workspace = serve(world)
    workspace.collect("claims")
    # Go back to the start of the newest story, and let it unfold in two halves.
    start = world.clock = int(world.stories.published.max()) - 1
    times = sorted(at for at in world.posts.time.tolist() if start < at < start + 30 * 3600)
    middle, end = times[len(times) // 2], times[-1]

    def listen(action, until):
        """Act once the stream is open, and press Ctrl-C when the tables show `until`."""
        known = len(box.jetstream.subscriptions)

        def act():
            while len(box.jetstream.subscriptions) == known:
                time.sleep(0.01)
            action()
            deadline = time.monotonic() + 120
            while not workspace.sql(until) and time.monotonic() < deadline:
                time.sleep(0.3)
            os.kill(os.getpid(), signal.SIGINT)

        threading.Thread(target=act, daemon=True).start()
        return cli.json("-C", workspace.path, "collect", "posts", "--live")["live"]

    monkeypatch.setattr(live, "SAVE_SECONDS", 0.2)
    first = listen(
        lambda: world.advance(seconds=middle - start),
        f"FROM posts WHERE epoch(created_at) = {middle}",
    )
    world.advance(seconds=end - middle)  # while nobody listens
    parents = "SELECT unnest([parent_id, via_id]) FROM posts"
    (gone,) = min(
        rows(workspace, f"SELECT post_id FROM posts WHERE kind = 'repost' EXCEPT {parents}")
    )
    box.jetstream.drop_after = 7
    second = listen(
        lambda: world.delete(gone), f"SELECT 1 WHERE '{gone}' NOT IN (SELECT post_id FROM posts)"
    )

    assert first["posts"] + first["reposts"] > 0
    assert second["deletions"] == 1
    assert "cursor" in box.jetstream.subscriptions[1]
    world.clock, now = int(world.stories.checked.max()), world.now
    truth = expected(world.tables()["posts"], POST)
    heard = {row for row in truth if row[6].timestamp() > start and row[6] <= now}
    assert rows(workspace, f"SELECT {POST} FROM posts") == heard
    assert len(workspace.sql("FROM shares")) == len(heard)
    assert not [entry for entry in box.log if entry.service != "web"]
