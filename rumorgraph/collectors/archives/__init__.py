"""Importers: published datasets, platform dumps and the user's own files.

An importer is a function that takes a `Job`, reads the job's paths and adds rows to it.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from rumorgraph.registry import Registry

if TYPE_CHECKING:
    from rumorgraph.collectors.archives.job import Job

FORMATS: Registry[Callable[["Job"], None]] = Registry(
    "import format",
    "rumorgraph.importers",
    {
        name: f"{__name__}.{importer}"
        for name, importer in {
            "claims": "own.facts:read_claims",
            "stories": "own.facts:read_stories",
            "posts": "own.social:read_posts",
            "users": "own.social:read_users",
            "follows": "own.social:read_follows",
            "claimreview": "claimreview:read",
            "community-notes": "community_notes:read",
            "twarc": "twarc:read",
            "pheme": "sets.pheme:read",
            "twitter15": "sets.twitter15:read_15",
            "twitter16": "sets.twitter15:read_16",
            "rumoureval": "sets.rumoureval:read",
            "weibo-ced": "sets.weibo:read",
            "fakenewsnet": "sets.fakenewsnet:read",
            "fakenewsnet-hpn": "sets.hpn:read",
            "upfd": "sets.upfd:read",
            "fang": "sets.fang:read",
            "fakehealth": "sets.health:read_fakehealth",
            "coaid": "sets.health:read_coaid",
            "liar": "sets.texts:read_liar",
            "isot": "sets.texts:read_isot",
            "fa-kes": "sets.texts:read_fa_kes",
            "horne": "sets.texts:read_horne",
            "fnc1": "sets.pairs:read_fnc1",
            "emergent": "sets.pairs:read_emergent",
            "yelp": "sets.reviews:read_yelp",
            "op-spam": "sets.reviews:read_op_spam",
        }.items()
    },
)
