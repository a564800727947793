"""The keys that every [platforms.NAME] table has."""

from pydantic import Field

from rumorgraph.recipe import Section


class PlatformOptions(Section):
    replies: bool = True
    """Collect the replies below each post."""
    quotes: bool = True
    """Collect the posts that quote each post."""
    reposts: bool = True
    """Collect each post's reposts."""
    profiles: bool = True
    """Collect the profile of everyone in a cascade."""
    follows: bool = True
    """Collect who follows whom among a story's sharers."""
    hydrate: bool = True
    """Fetch the posts that an imported set gives only as ids."""
    timelines: bool = False
    """Collect each sharer's recent posts."""
    max_posts_per_story: int = Field(default=2000, ge=1)
    """No more is asked for once a story has this many posts. Early shares are served first."""
    max_shares_per_story: int = Field(default=1000, ge=1)
    """The most search hits to take for one URL."""
    max_follow_users: int = Field(default=300, ge=2, le=5000)
    """Follows are collected among this many of a story's sharers, the earliest first."""
    max_follows_per_user: int = Field(default=5000, ge=1)
    """The most accounts to take from one follow list."""
    timeline_posts: int = Field(default=100, ge=1)
    """The most posts to take from one timeline."""
    term_searches: int = Field(default=50, ge=0)
    """The most key-term searches, and as many again in each refresh, for claims without a URL."""
    term_hits: int = Field(default=25, ge=1, le=500)
    """The most candidate stories to take from one key-term search."""
    term_days: int = Field(default=14, ge=1, le=3650)
    """A key-term search covers this many days before and after the claim's date."""


class PaidOptions(PlatformOptions):
    budget: float | None = Field(default=None, ge=0, le=1e9)
    """The most dollars that this workspace ever spends here. With no budget, nothing is bought."""
    monthly_budget: float | None = Field(default=None, ge=0, le=1e9)
    """The most dollars that it spends in one calendar month (UTC)."""
    min_posts_per_story: int = Field(default=50, ge=1)
    """A tight budget buys fewer stories rather than cut their cascades below this size."""
    follows: bool = False
    """Collect who follows whom among a story's sharers. One list can cost dollars."""
    term_searches: int = Field(default=0, ge=0)
    """The most key-term searches. Every hit is paid for, and most are off topic."""
