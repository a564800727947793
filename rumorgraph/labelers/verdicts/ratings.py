"""Ratings as the recipe reads them: the user's overrides first, then the built-in rules."""

from rumorgraph.labelers.verdicts import normalize_verdict
from rumorgraph.labelers.verdicts.verdict import Verdict
from rumorgraph.labelers.verdicts.vocabulary import fold, publisher_key, publisher_keys, scale_of
from rumorgraph.recipe.labels import NO_LABEL, LabelSettings
from rumorgraph.store import Database


class Ratings:
    def __init__(self, settings: LabelSettings) -> None:
        self._overrides = {
            (publisher_key(publisher), _key(rating)): verdict
            for publisher, table in ({"": settings.overrides} | settings.publishers).items()
            for rating, verdict in table.items()
        }

    def override(self, rating: str | None, publisher: str | None) -> str | None:
        if not (self._overrides and rating):
            return None
        keys = ((name, _key(rating)) for name in (*publisher_keys(publisher or ""), ""))
        return next(filter(None, map(self._overrides.get, keys)), None)

    def verdict(self, rating: str | None, publisher: str | None) -> Verdict | None:
        if override := self.override(rating, publisher):
            return None if override == NO_LABEL else Verdict(override)
        return normalize_verdict(rating, publisher)

    def is_unknown(self, rating: str, publisher: str | None) -> bool:
        """Not understood, as opposed to understood as no ruling."""
        return not (
            self.override(rating, publisher)
            or normalize_verdict(rating, publisher)
            or fold(rating) in scale_of(publisher or "")
        )


def unknown_ratings(
    db: Database, settings: LabelSettings, most: int = 10
) -> list[dict[str, object]]:
    """The commonest ratings that are not understood."""
    ratings = Ratings(settings)
    unknown: list[dict[str, object]] = []
    # Those that the last labelling understood need not be read again.
    db.execute("""
        SELECT rating, publisher, count(*) AS count FROM factchecks
        ANTI JOIN (FROM verdicts WHERE verdict IS NOT NULL) USING (factcheck_id)
        WHERE trim(rating) != '' GROUP BY ALL ORDER BY count DESC, rating, publisher
    """)
    while len(unknown) < most and (row := db.fetchone()):
        if ratings.is_unknown(row[0], row[1]):
            unknown.append({"rating": row[0], "publisher": row[1], "count": row[2]})
    return unknown


def _key(rating: str) -> str:
    return fold(rating) or rating.strip()  # a rating can be an emoji
