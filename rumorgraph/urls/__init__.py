"""What a URL means, worked out from its spelling alone. Nothing here uses the network."""

from rumorgraph.urls.canonical import canonical_url, post_id, story_id, unwrap
from rumorgraph.urls.kinds import Link, LinkKind, host, link_kind, read_link, site

__all__ = [
    "Link",
    "LinkKind",
    "canonical_url",
    "host",
    "link_kind",
    "post_id",
    "read_link",
    "site",
    "story_id",
    "unwrap",
]
