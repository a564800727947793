"""Sources of fact-checks, and of the control stories that balance them."""

from typing import TYPE_CHECKING

from rumorgraph.registry import Registry

if TYPE_CHECKING:
    from rumorgraph.collectors.base import Collector

_HERE = "rumorgraph.collectors.factchecks.sources"

SOURCES: Registry[type["Collector"]] = Registry(
    "source",
    "rumorgraph.sources",
    {
        "datacommons": f"{_HERE}.datacommons:DataCommons",
        "google": f"{_HERE}.google:Google",
        "community_notes": f"{_HERE}.community_notes:CommunityNotes",
        "crawl": f"{_HERE}.crawl:Crawl",
        "politifact": f"{_HERE}.crawl:PolitiFact",
        "snopes": f"{_HERE}.crawl:Snopes",
        "controls": f"{_HERE}.controls:Controls",
    },
)
