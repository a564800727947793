"""Calls the production services with your own credentials. CI never runs this.

    RUMORGRAPH_SMOKE_URL=https://a.site/a-story-shared-this-week pytest -m live -k bluesky

Each platform reads its usual environment variables. On X it spends at most one dollar.
"""

import os

import pytest

from rumorgraph.collectors.social import PLATFORMS

pytestmark = pytest.mark.live

EXTRA = {
    "x": "budget = 1.0",
    "mastodon": f'server = "{os.environ.get("RUMORGRAPH_SMOKE_SERVER", "https://mastodon.social")}"',
}


@pytest.mark.parametrize("platform", PLATFORMS.built_in)
def test_a_story_s_cascade_is_collected(platform, workspace):
    url = os.environ.get("RUMORGRAPH_SMOKE_URL")
    assert url, "Set RUMORGRAPH_SMOKE_URL to the address of a story that people have shared lately."
    workspace.recipe_path.write_text(
        f"[platforms.{platform}]\nmax_posts_per_story = 30\nmax_follow_users = 10\n"
        f"{EXTRA.get(platform, '')}\n"
    )
    outcomes = workspace._collect_urls([url])["services"][platform]["outcomes"]
    assert outcomes["ok"] > 5 * outcomes.get("failed", 0), workspace.sql("FROM fetches")
    posts = workspace.sql("FROM shares JOIN posts USING (post_id) WHERE kind != 'repost'")
    assert posts, f"{platform} answered, but with no post that links to {url}"
    assert all(
        post["created_at"] and post["user_id"] and post["text"] is not None for post in posts
    )
    assert workspace.sql("FROM users WHERE handle IS NOT NULL")
