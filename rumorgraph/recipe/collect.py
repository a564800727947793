"""The recipe's [collect] table."""

from pydantic import Field

from rumorgraph.recipe.section import Section
from rumorgraph.recipe.values import Origin


class CollectSettings(Section):
    """How collection runs on every service."""

    concurrency: int = Field(default=16, ge=1, le=256)
    """The most requests in flight to one source or platform."""
    timeout: float = Field(default=30, gt=0, le=3600)
    """Seconds of silence after which a request has failed."""
    attempts: int = Field(default=8, ge=1, le=50)
    """Tries for one request before it is left, as `failed`, to the next run."""
    backoff: float = Field(default=0.5, ge=0, le=60)
    """Seconds before the second try. The pause doubles with each try, up to a minute."""
    max_wait: float = Field(default=3600, ge=0)
    """The longest wait for a rate limit, in seconds. Work behind a longer one is left for later."""
    usable_posts: int = Field(default=3, ge=1)
    """The fewest posts in a cascade that `--pilot` counts as a usable graph."""
    large_spend: float = Field(default=10, ge=0)
    """Dollars above which `run` first makes sure that more than one class has cascades."""
    revisit_days: int = Field(default=128, ge=0)
    """`refresh` stops searching for a story's new shares once it has been quiet this long."""
    contact: str | None = Field(default=None, pattern=r"^[ -~]{1,200}$")
    """Your email or URL, sent in the User-Agent so that a site can reach you."""
    allow_origins: list[Origin] = Field(default_factory=list)
    """Private or loopback origins that may be reached, beside those of sources and platforms."""
    connect_to: dict[str, Origin] = Field(default_factory=dict)
    """Send requests for a host, or for every host that ends in ".suffix", to another origin."""
