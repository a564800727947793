"""What an import brought, and what in it is worth a second look."""

from collections.abc import Collection
from typing import Any

from rumorgraph.schema import TABLES
from rumorgraph.store import Store
from rumorgraph.store.sql import database, scalar

_IN_TWO_CLASSES = """
    SELECT count(DISTINCT post) FROM (
        SELECT hash(post_id) AS post FROM shares JOIN (
            SELECT story_id, hash(story_id) AS story, hash(task) AS task, hash(label) AS class
            FROM given_labels WHERE dataset IN (SELECT unnest($datasets))) USING (story_id)
        GROUP BY post, task HAVING min(class) <> max(class) AND min(story) <> max(story))
"""
_DATED = """
    CREATE TABLE dated AS SELECT story_id, published_at FROM stories
    SEMI JOIN (FROM members WHERE dataset IN (SELECT unnest($datasets))) USING (story_id)
    WHERE post_id IS NULL AND published_at IS NOT NULL
"""
_TOO_EARLY = """
    SELECT count(DISTINCT hash(posts.post_id))
    FROM shares JOIN dated USING (story_id) JOIN posts ON hash(posts.post_id) = hash(shares.post_id)
    WHERE created_at < published_at - INTERVAL 1 DAY
"""
_READ = ("posts", "shares", "stories", "members", "given_labels")


def brought(store: Store, commit: int, tables: Collection[str]) -> dict[str, Any]:
    """The distinct rows and the labels that a commit observed, and the conflicts that now stand."""
    labels: dict[str, dict[str, int]] = {}
    conflicts = 0
    with store.snapshot() as snapshot:
        rows = {
            name: f'FROM ({snapshot.merged(TABLES[name])}) WHERE "commit" = {commit}'
            " AND deleted IS NOT true"
            for name in TABLES
            if name in tables
        }
        with database() as db:
            sizes = {name: scalar(db, f"SELECT count(*) {query}") for name, query in rows.items()}
            for name in rows.keys() & {"given_labels", "post_labels"}:
                query = f"SELECT task, label, count(*) {rows[name]} GROUP BY ALL ORDER BY ALL"
                for task, label, count in db.execute(query).fetchall():
                    labels.setdefault(task, {})[label] = count
        if "given_labels" in rows:
            with snapshot.connect() as db:
                conflicts = scalar(db, "SELECT count(*) FROM label_conflicts")
    return {"tables": sizes, "labels": labels, "label_conflicts": conflicts}


def doubtful(store: Store, datasets: list[str], tables: Collection[str]) -> dict[str, int]:
    """Posts of these sets that would mislead a model, counted by reason. They stay as given."""
    found = {}
    with store.snapshot() as snapshot:
        if not (snapshot.has("shares") and {"shares", "stories"} & set(tables)):
            return {}
        with database() as db:
            for name in _READ:
                rows = f"FROM ({snapshot.merged(TABLES[name])}) WHERE deleted IS NOT true"
                db.execute(f"CREATE VIEW {name} AS {rows}")
            among = {"datasets": datasets}
            if snapshot.has("given_labels"):
                in_two = scalar(db, _IN_TWO_CLASSES, among)
                found["posts in stories of different classes, kept"] = in_two
            if scalar(db, _DATED, among):
                found["posts dated over a day before their article, kept"] = scalar(db, _TOO_EARLY)
    return {reason: count for reason, count in found.items() if count}
