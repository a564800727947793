"""Turns rulings into rows of claims, factchecks, appearances and stories."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from sys import intern
from typing import Any

import pyarrow as pa

from rumorgraph.collectors.factchecks import candidates
from rumorgraph.collectors.factchecks.candidates import APPEARANCE, CITED
from rumorgraph.collectors.factchecks.ruling import MAX_LINKS, MAX_TEXT, Ruling, claim_id, fold
from rumorgraph.collectors.factchecks.wanted import Wanted
from rumorgraph.schema import TABLES
from rumorgraph.schema.ids import content_id
from rumorgraph.urls import Link, LinkKind, read_link

BATCH = 2_000
UNDATED = datetime(1970, 1, 1, tzinfo=UTC)

Sink = Callable[[str, pa.Table], None]
# For each ruling, the keys of the appearances that this source has given it before.
Named = Mapping[str, list[dict[str, str]]]


class RulingRows:
    """Hands rows to `sink` in batches.

    Rows count as observed at `seen_at`. Without it, as for a saved file, each counts from its
    ruling's own date, so that an old copy never undoes a correction.
    """

    def __init__(
        self,
        source: str,
        sink: Sink,
        skipped: Counter[str],
        seen_at: datetime | None = None,
        wanted: Wanted | None = None,
        named: Named | None = None,
    ) -> None:
        self.source = source
        self.sink = sink
        self.skipped = skipped
        self.seen_at = seen_at
        self.wanted = wanted
        self.named = named or {}
        self._still_named: dict[str, set[str]] = {}
        self.kept: list[str] = []  # ids of rulings
        self._now = seen_at or datetime.now(UTC)
        self._rows: dict[str, list[dict[str, Any]]] = {}
        self._ratings: dict[str, tuple[str, datetime]] = {}

    def add_all(self, rulings: Iterable[Ruling]) -> int:
        """Adds and flushes. Returns how many rulings there were, kept or not."""
        count = 0
        for ruling in rulings:
            count += 1
            if reason := _fault(ruling) or self._add(ruling):
                self.skipped[reason] += 1
            elif len(self.kept) % BATCH == 0:
                self.flush()
        self.flush()
        return count

    def add_links(self, claim: str, factcheck: str, review: Link | None, ruling: Ruling) -> None:
        """The stories that a ruling names, under ids that the caller gives."""
        seen: set[str] = set()
        for role, urls in ((APPEARANCE, ruling.appearances), (CITED, ruling.cited)):
            for url in urls[:MAX_LINKS]:
                link = read_link(url)
                if link.story_id in seen:
                    continue
                seen.add(link.story_id)
                if role == APPEARANCE and factcheck in self.named:
                    self._still_named.setdefault(factcheck, set()).add(link.story_id)
                if what := candidates.refusal(link, role, review):
                    if role == APPEARANCE:
                        self.skipped[f"appearance that is {what}"] += 1
                    continue
                self.put("stories", candidates.story_row(link, role))
                appearance = {
                    "claim_id": claim,
                    "story_id": link.story_id,
                    "role": candidates.role_of(link, role),
                    "url": url,
                    "factcheck_id": factcheck,
                    "position": len(seen),
                    "source": self.source,
                    "observed_at": self.seen_at or self._current_at(ruling),
                    "deleted": None,  # one that a fetch ruled out stays out
                }
                self.put("appearances", appearance)

    def withdrawn(self) -> list[dict[str, str]]:
        """The keys of appearances that the rulings just read no longer name.

        A page reached through a short link has no source, and no record of which link it was. So
        when a ruling drops a short link, all such pages of that ruling go.
        """
        keys = []
        for factcheck in dict.fromkeys(self.kept):
            still = self._still_named.get(factcheck, ())
            gone = [row for row in self.named.get(factcheck, ()) if row["story_id"] not in still]
            link_dropped = any(row["role"] == candidates.UNRESOLVED for row in gone)
            keys += [
                {name: row[name] for name in ("claim_id", "story_id", "role")}
                for row in gone
                if row["source"] or link_dropped
            ]
        return keys

    def put(self, table: str, row: dict[str, Any]) -> None:
        self._rows.setdefault(table, []).append(row)

    def flush(self) -> None:
        for table, rows in self._rows.items():
            schema = pa.schema([TABLES[table].schema.field(name) for name in rows[0]])
            self.sink(table, pa.Table.from_struct_array(pa.array(rows, pa.struct(schema))))
        self._rows.clear()

    def _current_at(self, ruling: Ruling) -> datetime:
        """The last time at which the publisher is known to have held this ruling."""
        return min(max(ruling.published_at or UNDATED, ruling.modified_at or UNDATED), self._now)

    def _add(self, ruling: Ruling) -> str | None:
        review = read_link(ruling.url, LinkKind.FACTCHECK) if ruling.url else None
        if review and review.kind == LinkKind.INVALID:
            review = None
        publisher = review.host if review else ruling.publisher_name
        claim = claim_id(ruling.claim or "")
        factcheck = content_id("check", review.canonical if review else publisher or "", claim)
        if self.wanted and (reason := self.wanted.refusal(ruling, factcheck, publisher or "")):
            return reason
        # Never null, or the words of an earlier ruling would show through a correction.
        rating = intern(ruling.rating or f"{ruling.rating_value:g}")
        current_at = self._current_at(ruling)
        earlier, earlier_at = self._ratings.get(factcheck, (rating, current_at))
        if current_at < earlier_at and fold(earlier) != fold(rating):
            return "ruling that a later one corrects"
        if current_at == earlier_at and earlier != rating and fold(earlier) != fold(rating):
            # Nothing says which holds, so both are kept and the labeler sees them disagree.
            factcheck = content_id("check", factcheck, fold(rating))
        self._ratings[factcheck] = rating, max(current_at, earlier_at)

        self.kept.append(factcheck)
        observed_at = self.seen_at or current_at
        self.put(
            "claims",
            {
                "claim_id": claim,
                "text": ruling.claim,
                "claimant": ruling.claimant,
                "claimed_at": ruling.claimed_at,
                "language": ruling.language,
                "topics": ruling.topics,
                "observed_at": observed_at,
                "deleted": False,
            },
        )
        self.put(
            "factchecks",
            {
                "factcheck_id": factcheck,
                "claim_id": claim,
                "url": review.url if review else None,
                "publisher": publisher,
                "rating": rating,
                "rating_value": ruling.rating_value,
                "rating_best": ruling.rating_best,
                "rating_worst": ruling.rating_worst,
                "title": ruling.title,
                "language": ruling.language,
                "licence": ruling.licence,
                "published_at": ruling.published_at,
                "source": self.source,
                "page_read": ruling.page_read,
                "observed_at": observed_at,
                "deleted": False,
            },
        )
        self.add_links(claim, factcheck, review, ruling)
        return None


def _fault(ruling: Ruling) -> str | None:
    if not ruling.claim or not any(map(str.isalnum, ruling.claim)):
        return "ruling without a claim"
    if not ruling.rating and ruling.rating_value is None:
        return "ruling without a rating"
    if max(len(ruling.claim), len(ruling.rating or ""), len(ruling.title or "")) > MAX_TEXT:
        return f"ruling with a text over {MAX_TEXT:,} characters"
    return None
