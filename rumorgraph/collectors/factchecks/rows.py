"""Turns rulings into rows of claims, factchecks, appearances and stories."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from zlib import crc32

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph import resources
from rumorgraph.collectors.factchecks import candidates
from rumorgraph.collectors.factchecks.candidates import APPEARANCE, CITED
from rumorgraph.collectors.factchecks.ruling import MAX_LINKS, MAX_TEXT, Ruling, claim_id, fold
from rumorgraph.collectors.factchecks.wanted import Wanted
from rumorgraph.schema import TABLES
from rumorgraph.schema.ids import content_id
from rumorgraph.urls import Link, LinkKind, read_link

UNDATED = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_BYTES_EACH = 400  # that a ruling needs of the memory setting: its entry here, and its merge


class Batch(NamedTuple):
    """The rows of some rulings. Each table has a column `ruling`, which is an index of `heads`."""

    tables: dict[str, pa.Table]
    heads: list[tuple[str, int, str]]  # a ruling's id, its time in ticks, and its folded rating
    skipped: Counter[str]


class RulingRows:
    """Makes one batch.

    Rows count as observed at `seen_at`. Without it, as for a saved file, each counts from its
    ruling's own date, so that an old copy never undoes a correction.
    """

    def __init__(
        self, source: str, seen_at: datetime | None = None, wanted: Wanted | None = None
    ) -> None:
        self.source = source
        self.seen_at = seen_at
        self.wanted = wanted
        self.read = 0  # rulings, kept or not
        self.skipped: Counter[str] = Counter()
        self.rows: dict[str, list[dict[str, Any]]] = {}
        self._now = seen_at or datetime.now(UTC)
        self._heads: list[tuple[str, int, str]] = []
        self._owners: dict[str, list[int]] = {}

    def add(self, rulings: Iterable[Ruling]) -> None:
        for ruling in rulings:
            self.read += 1
            if reason := _fault(ruling) or self._add(ruling):
                self.skipped[reason] += 1

    def add_links(self, claim: str, factcheck: str, review: Link | None, ruling: Ruling) -> None:
        """The stories that a ruling names, under ids that the caller gives."""
        seen: set[str] = set()
        for role, urls in ((APPEARANCE, ruling.appearances), (CITED, ruling.cited)):
            for url in urls[:MAX_LINKS]:
                link = read_link(url)
                if link.story_id in seen:
                    continue
                seen.add(link.story_id)
                if what := candidates.refusal(link, role, review):
                    if role == APPEARANCE:
                        self.skipped[f"appearance that is {what}"] += 1
                    continue
                self._put("stories", candidates.story_row(link, role))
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
                self._put("appearances", appearance)

    def batch(self) -> Batch:
        tables = {}
        for name, rows in self.rows.items():
            schema = pa.schema([TABLES[name].schema.field(column) for column in rows[0]])
            table = pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))
            tables[name] = table.append_column("ruling", pa.array(self._owners[name]))
        return Batch(tables, self._heads, self.skipped)

    def _put(self, table: str, row: dict[str, Any]) -> None:
        self.rows.setdefault(table, []).append(row)
        self._owners.setdefault(table, []).append(len(self._heads) - 1)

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
        rating = ruling.rating or f"{ruling.rating_value:g}"
        current_at = self._current_at(ruling)
        self._heads.append((factcheck, (current_at - UNDATED) // _TICK, fold(rating)))
        observed_at = self.seen_at or current_at
        self._put(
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
        self._put(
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


class Corrections:
    """Settles, over all batches of one file or import, what several entries for a ruling mean."""

    def __init__(self, skipped: Counter[str]) -> None:
        self.skipped = skipped
        self._latest: dict[int, int] = {}  # a time and a checksum of the words, packed to be small

    def settled(self, batch: Batch) -> dict[str, pa.Table]:
        """The batch's rows, as the store takes them."""
        self.skipped.update(batch.skipped)
        ids = pa.array([self._id(*head) for head in batch.heads], pa.string())
        size = len(self._latest) * _BYTES_EACH
        resources.require(size, "This number of rulings", "import them in parts")
        tables = {}
        for name, table in batch.tables.items():
            own = pc.take(ids, table["ruling"])
            if (place := table.schema.get_field_index("factcheck_id")) >= 0:
                table = table.set_column(place, "factcheck_id", own)
            tables[name] = table.drop_columns("ruling").filter(own.is_valid())
        return tables

    def _id(self, factcheck: str, moment: int, rating: str) -> str | None:
        key, words = hash(factcheck), crc32(rating.encode())
        earlier, earlier_words = divmod(self._latest.get(key, moment << 32 | words), 1 << 32)
        if words != earlier_words and moment < earlier:
            self.skipped["ruling that a later one corrects"] += 1
            return None
        if words != earlier_words and moment == earlier:
            # Nothing says which holds, so both are kept and the labeler sees them disagree.
            return content_id("check", factcheck, rating)
        self._latest[key] = max(moment, earlier) << 32 | words
        return factcheck


def _fault(ruling: Ruling) -> str | None:
    if not ruling.claim or not any(map(str.isalnum, ruling.claim)):
        return "ruling without a claim"
    if not ruling.rated:
        return "ruling without a rating"
    if max(len(ruling.claim), len(ruling.rating or ""), len(ruling.title or "")) > MAX_TEXT:
        return f"ruling with a text over {MAX_TEXT:,} characters"
    return None
