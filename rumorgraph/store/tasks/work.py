"""The units of collection: a task is a thing to ask about, a job the tasks that share requests."""

from dataclasses import dataclass, field
from typing import Any

OK = "ok"
FAILED = "failed"
OVER_BUDGET = "over_budget"
# Outcomes that say nothing about the thing itself, so the next run asks again.
PASSING = (FAILED, OVER_BUDGET)
# Asked anew about every post or user in each refresh, so only what they find is kept.
CHECKS = ("check", "check_users")
LIMIT = "stopped at the limit"  # the detail of a list that goes on if its limit is raised


@dataclass(frozen=True)
class Task:
    """Known by service, kind, subject and part: planning it twice asks for it once."""

    kind: str
    subject: str  # the id or URL asked about
    args: dict[str, Any] = field(default_factory=dict)  # JSON; never a credential
    part: str = ""  # tells apart several tasks about one subject
    story: str = ""  # whose turn it takes
    label: str = ""  # the class whose share of the budget it uses
    limit: int | None = None  # the most items to take from a list
    reported: int | None = None  # how many items the service says there are


@dataclass(frozen=True)
class Job:
    """Tasks of one kind that are asked for together, page by page."""

    kind: str
    tasks: tuple[Task, ...]
    id: int = 0
    cursor: Any = None  # what the last page gave; None on the first
    pages: int = 0
    collected: int = 0
    room: int | None = None  # items that the limits and the budget still allow
    memo: Any = None  # what the last page left here, even in an earlier visit

    @property
    def task(self) -> Task:
        """The only task, for kinds that are not batched."""
        return self.tasks[0]

    @property
    def subjects(self) -> list[str]:
        return [task.subject for task in self.tasks]

    def page_size(self, most: int, least: int = 1) -> int:
        """How many items to ask for, within the sizes that the service accepts."""
        return most if self.room is None else max(least, min(most, self.room))


@dataclass(frozen=True)
class Ending:
    """How a task ended."""

    outcome: str = OK
    detail: str = ""
    complete: bool = False
