"""How collection stands, for `status`."""

import sqlite3
from typing import Any

from rumorgraph.store.tasks import tables
from rumorgraph.store.tasks.spend import MILLION


def summary(journal: sqlite3.Connection) -> dict[str, dict[str, Any]]:
    """For each service: tasks by outcome, tasks still to do, and dollars spent."""
    if not tables.exist(journal):
        return {}
    services: dict[str, dict[str, Any]] = {}
    for service, outcome, count in journal.execute(
        "SELECT service, outcome, count(*) FROM tasks GROUP BY 1, 2"
    ):
        state = services.setdefault(service, {"outcomes": {}, "pending": 0, "spent": 0.0})
        if outcome:
            state["outcomes"][outcome] = count
        else:
            state["pending"] = count
    for service, amount in journal.execute("SELECT service, sum(amount) FROM spend GROUP BY 1"):
        if service in services:
            services[service]["spent"] = amount / MILLION
    return services
