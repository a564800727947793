"""What the workspace knows about a GraphSet, and the GraphSet does not."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from rumorgraph.exporters.pseudonyms import Pseudonyms
from rumorgraph.graphs import GraphSet
from rumorgraph.recipe import Recipe
from rumorgraph.store.sql import Database, arrow

_PUBLIC_IDS = """
    SELECT story_id FROM stories ANTI JOIN shares ON hash(shares.post_id) = hash(stories.story_id)
    WHERE kind IN ('article', 'statement', 'product') AND stories.post_id IS NULL
    UNION ALL SELECT claim_id FROM claims WHERE starts_with(claim_id, 'claim:')
"""

_PUBLISHERS = """
    SELECT DISTINCT factchecks.publisher FROM computed_labels JOIN factchecks USING (factcheck_id)
    SEMI JOIN targets ON target_id = story_id WHERE factchecks.publisher IS NOT NULL ORDER BY 1
"""


@dataclass
class Context:
    pseudonyms: Pseudonyms
    public_ids: pa.Array  # of articles and claims, which need no pseudonym
    recipe: dict[str, Any]
    facts: dict[str, Any]  # for the manifest: `date`, `audit`, `publishers`, `simulated`

    @classmethod
    def of(
        cls,
        graphs: GraphSet,
        db: Database,
        recipe: Recipe,
        pseudonyms: Pseudonyms,
        date: str | None,
        validation: dict[str, Any] | None,
    ) -> "Context":
        """`db` and `recipe` are those that the graphs were built from."""
        db.register("targets", graphs.targets.select(["target_id"]))
        publishers = arrow(db, _PUBLISHERS)[0].to_pylist()
        # Only the names of sources and platforms: their tables can name accounts and folders.
        shown = {"sources": list(recipe.sources), "platforms": list(recipe.platforms)}
        shown |= recipe.model_dump(mode="json", include={"claims", "labels"}, exclude_unset=True)
        facts = {
            "date": date,
            "publishers": publishers,
            # The sandbox's fact-checkers are under a domain that is reserved for examples.
            "simulated": any(name.endswith(".example") for name in publishers),
            "audit": validation and _audit(validation),
        }
        return cls(pseudonyms, arrow(db, _PUBLIC_IDS)[0].combine_chunks(), shown, facts)


def _audit(result: dict[str, Any]) -> dict[str, Any]:
    """Names and scores only: the audit's sentences can quote an id, a handle or a text."""
    kept = ("accuracy", "macro_f1", "auc", "outcome")
    return {
        "leaks": result["leaks"],
        "warnings": [each["name"] for each in result["findings"] if each["level"] == "warning"],
        "probes": {name: {k: got.get(k) for k in kept} for name, got in result["probes"].items()},
    }
