"""Platforms on which stories spread."""

from typing import TYPE_CHECKING, Any

from rumorgraph.registry import Registry

if TYPE_CHECKING:
    from rumorgraph.collectors.social.platform import Platform

PLATFORMS: Registry[type["Platform[Any]"]] = Registry(
    "platform",
    "rumorgraph.platforms",
    {
        "bluesky": "rumorgraph.collectors.social.bluesky.collector:Bluesky",
        "mastodon": "rumorgraph.collectors.social.mastodon.collector:Mastodon",
        "reddit": "rumorgraph.collectors.social.reddit.collector:Reddit",
        "x": "rumorgraph.collectors.social.x.collector:X",
    },
)
