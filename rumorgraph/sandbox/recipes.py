"""The recipe and credentials that point a workspace at a sandbox."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from rumorgraph.sandbox.services import mastodon, reddit
from rumorgraph.sandbox.services.bluesky import login
from rumorgraph.sandbox.services.web import FEED_PATH
from rumorgraph.sandbox.services.x import api
from rumorgraph.sandbox.world import World
from rumorgraph.sandbox.world.names import MASTODON

CREDENTIALS = {
    "BLUESKY_HANDLE": login.HANDLE,
    "BLUESKY_APP_PASSWORD": login.PASSWORD,
    "X_BEARER_TOKEN": api.TOKEN,
    "MASTODON_ACCESS_TOKEN": mastodon.TOKEN,
    "REDDIT_CLIENT_ID": reddit.CLIENT_ID,
    "REDDIT_CLIENT_SECRET": reddit.CLIENT_SECRET,
    "REDDIT_USERNAME": reddit.USERNAME,
}


def settings(world: World, origin: Callable[[str], str]) -> dict[str, Any]:
    since = world.plan.now - timedelta(world.plan.days + 7)
    platforms = {
        "bluesky": {
            "service": origin("bluesky"),
            "appview": origin("appview"),
            "plc": origin("plc"),
            "jetstream": origin("jetstream"),
            "remember_login": False,
        },
        "x": {
            "api": origin("x"),
            "budget": 1000,
            "archive_interval": 0,
            "compliance_interval": 0.1,
        },
        "mastodon": {"server": MASTODON},
        "reddit": {"api": origin("reddit"), "login": origin("reddit")},
    }
    hosts = {  # the first that matches is used
        MASTODON.removeprefix("https://"): origin("mastodon"),
        "storage.example": origin("x"),
        ".example": origin("web"),
    }
    return {
        "sources": {"datacommons": {"url": origin("web") + FEED_PATH}},
        "claims": {"since": since.date(), "stories": {"delay": 0}},
        "platforms": {name: platforms[name] for name in world.plan.networks},
        "collect": {"allow_origins": [origin("pds")], "connect_to": hosts},
        # Every story is wanted, and none needs a model to be tied to its claim.
        "labels": {"align": False, "balance": False},
    }


def merged(base: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in extra.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(base.get(key, {}), value) if isinstance(value, dict) else value
    return result
