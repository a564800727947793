"""How things without an id of their own get one, so that every source arrives at the same."""

from hashlib import blake2b

REPOST = "/repost/"


def content_id(prefix: str, *parts: str) -> str:
    """An id that depends only on the parts."""
    digest = blake2b("\0".join(parts).encode(errors="replace"), digest_size=10)
    return f"{prefix}:{digest.hexdigest()}"


def repost_id(post_id: str, user_id: str) -> str:
    """The key of a repost that the source names only by its post and its user."""
    return f"{post_id}{REPOST}{user_id}"
