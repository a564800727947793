"""What a URL means, worked out from its spelling alone. Nothing here uses the network."""

from rumorgraph.urls.canonical import canonical_url, post_id, story_id, unwrap
from rumorgraph.urls.kinds import LinkKind, link_kind, site

__all__ = ["LinkKind", "canonical_url", "link_kind", "post_id", "site", "story_id", "unwrap"]
