"""The recipe's [platforms.bluesky] table."""

from pydantic import Field

from rumorgraph.collectors.social.options import PlatformOptions
from rumorgraph.recipe.values import Origin, Variable


class BlueskyOptions(PlatformOptions):
    service: Origin = "https://bsky.social"
    """Where your account logs in. Only search needs the login."""
    appview: Origin = "https://public.api.bsky.app"
    """Where threads, quotes, reposts, profiles and follows are read."""
    plc: Origin = "https://plc.directory"
    """The directory that says which server holds an account."""
    jetstream: Origin = "wss://jetstream1.us-east.bsky.network"
    """The stream that `collect posts --live` watches."""
    handle_env: Variable = "BLUESKY_HANDLE"
    """The name of the environment variable that holds your handle."""
    password_env: Variable = "BLUESKY_APP_PASSWORD"
    """The name of the environment variable that holds your app password."""
    remember_login: bool = True
    """Keep the login's tokens in your own state folder, since Bluesky limits logins."""
    repost_times: bool = True
    """Ask each reposter's server when they reposted, and through whose repost."""
    max_repost_pages: int = Field(default=20, ge=1)
    """How far back to look for a repost, in pages of 100 of that user's reposts."""
    search_interval: float = Field(default=0.0, ge=0, le=3600)
    """The least time between two searches, in seconds, on top of the announced rate limit."""
