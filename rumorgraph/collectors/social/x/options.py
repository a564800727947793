"""The recipe's [platforms.x] table."""

from typing import Literal

from pydantic import Field

from rumorgraph.collectors.social.options import PaidOptions
from rumorgraph.recipe.values import Origin, Variable


class XOptions(PaidOptions):
    api: Origin = "https://api.x.com"
    """Where the API is."""
    token_env: Variable = "X_BEARER_TOKEN"
    """The environment variable that holds your app's bearer token."""
    archive: bool = True
    """Search the full archive. If false, searches and replies reach back seven days."""
    archive_interval: float = Field(default=1.05, ge=0, le=3600)
    """Seconds between full-archive searches. X allows one a second, and no header says so."""
    vocabulary: Literal["tweets", "posts"] = "tweets"
    """The names in requests: `tweet.fields`, as in X's guides, or `post.fields`, as in its newer
    specification, which also brings each referenced post along, at its price. Replies are read
    in both."""
    post_price: float = Field(default=0.005, gt=0, le=1000)
    """Dollars for each post returned."""
    user_price: float = Field(default=0.01, gt=0, le=1000)
    """Dollars for each user returned."""
    count_price: float = Field(default=0.01, gt=0, le=1000)
    """Dollars for each request that counts posts in the full archive."""
    recent_count_price: float = Field(default=0.005, gt=0, le=1000)
    """Dollars for each request that counts recent posts."""
    compliance_interval: float = Field(default=30, gt=0, le=600)
    """Seconds between questions about a running compliance job."""

    @property
    def count_cost(self) -> float:
        return self.count_price if self.archive else self.recent_count_price
