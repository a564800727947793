"""Money. A request's worst case is on disk before it is sent, so no kill can lose a charge."""

import sqlite3
from collections import Counter
from datetime import UTC, datetime

MILLION = 1_000_000


def millionths(dollars: float) -> int:
    return round(dollars * MILLION)


class Ledger:
    """One service's spend against its caps, which are in dollars. Amounts are in millionths."""

    def __init__(
        self,
        journal: sqlite3.Connection,
        service: str,
        total: float | None = None,
        monthly: float | None = None,
    ) -> None:
        self.journal = journal
        self.service = service
        self.caps = total, monthly
        self.by_label: Counter[str] = Counter()
        self._by_month: Counter[str] = Counter()
        for label, month, amount in journal.execute(
            "SELECT label, month, sum(amount) FROM spend WHERE service = ? GROUP BY 1, 2", [service]
        ):
            self._count(label, month, amount)

    @property
    def spent(self) -> int:
        """Requests whose charge is unknown count at their worst case."""
        return self.by_label.total()

    @property
    def left(self) -> int:
        """With no cap, nothing may be spent."""
        used = self.spent, self._by_month[_month()]
        room = [millionths(c) - u for c, u in zip(self.caps, used, strict=True) if c is not None]
        return max(0, min(room, default=0))

    def reserve(self, label: str, job: int, amount: int) -> int:
        month = _month()
        self._count(label, month, amount)
        insert = "INSERT INTO spend (service, label, job, month, amount) VALUES (?, ?, ?, ?, ?)"
        return (
            self.journal.execute(insert, [self.service, label, job, month, amount]).lastrowid or 0
        )

    def settle(self, reservation: int, amount: int) -> None:
        label, month, reserved = self.journal.execute(
            "SELECT label, month, amount FROM spend WHERE id = ?", [reservation]
        ).fetchone()
        self._count(label, month, amount - reserved)
        self.journal.execute(
            "UPDATE spend SET amount = ?, settled = 1 WHERE id = ?", [amount, reservation]
        )

    def _count(self, label: str, month: str, amount: int) -> None:
        self.by_label[label] += amount
        self._by_month[month] += amount


def _month() -> str:
    return f"{datetime.now(UTC):%Y-%m}"
