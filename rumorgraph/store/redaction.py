"""Takes users and posts out of table files, and keeps them from coming back.

Two temporary tables of ids say what goes. The rows of those in `gone` are dropped. Those in
`erased` were forgotten on request, so their ids also leave the rows of others. What a source
deleted keeps its id there: the replies below it keep their shape, and it is not asked for again.
"""

import sqlite3
from collections.abc import Callable, Iterable, Sequence

import pyarrow as pa

from rumorgraph.schema import TABLES, Table
from rumorgraph.store.snapshot import File, Snapshot
from rumorgraph.store.sql import Database, arrow, quoted, scalar

GONE = "IN (SELECT id FROM gone)"
# True of the rows that the last call of `redact` dropped or changed.
AFFECTED = "get_bit(getvariable('affected'), file_row_number::INTEGER) = 1"

# A row goes when one of these columns names something that is gone.
_NAMING = ("post_id", "user_id", "follower_id", "followee_id", "node_id", "source_id", "target_id")
# How the rows that stay point at a post.
_POINTERS = {"posts": ("parent_id", "via_id", "root_id", "quoted_id"), "shares": ("parent_id",)}
# A story that is a forgotten post keeps its place, its label and its side, and loses its content.
_KEPT = {"stories", "splits", "published_splits"}
_CONTENT = ("title", "text", "author", "publisher", "topics", "image_url", "links")


def digest(column: str, erased: bool = False) -> str:
    """SQL for an id's entry in the suppression list. An erased id has a second one."""
    return f"(md5_number_lower({f'chr(1) || {column}' if erased else column}) >> 1)::BIGINT"


def name_gone(db: Database, snapshot: Snapshot, files: Sequence[File], ids: Iterable[str]) -> None:
    """Make the table `gone`: these ids, the posts of these users, and the reposts of all those."""
    db.register("named", pa.table({"id": pa.array(list(ids), pa.string())}))
    db.execute("CREATE OR REPLACE TEMP TABLE gone AS SELECT DISTINCT id FROM named")
    if posts := [file for file in files if file.table == "posts"]:
        for condition in (f"user_id {GONE}", f"kind = 'repost' AND parent_id {GONE}"):
            db.execute(
                f"INSERT INTO gone SELECT post_id FROM {snapshot.scan(posts)} WHERE {condition}"
                " EXCEPT FROM gone"
            )


def suppressed_in(
    db: Database, journal: sqlite3.Connection, snapshot: Snapshot, files: Sequence[File]
) -> list[str]:
    """The ids in these files that are on the suppression list. Also makes the table `erased`."""
    named = [
        f"SELECT unnest({ids}) AS id FROM {snapshot.scan([file])}"
        for file in files
        if (ids := _ids_in(TABLES[file.table]))
    ]
    digests = named and [found for (found,) in journal.execute("SELECT digest FROM suppressed")]
    if not digests:
        return []
    db.register("suppressed", pa.table({"digest": digests}))
    listed = "IN (SELECT digest FROM suppressed)"
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE refused AS
        SELECT DISTINCT id FROM ({" UNION ALL ".join(named)}) WHERE {digest("id")} {listed};
        CREATE OR REPLACE TEMP TABLE erased AS FROM refused WHERE {digest("id", True)} {listed}
    """)
    return list(arrow(db, "FROM refused")[0].to_pylist())


def redact(
    db: Database, snapshot: Snapshot, file: File, write: Callable[[str, str], tuple[str, int]]
) -> File | None:
    """A copy of the file without what is gone or erased, or None if it holds none of it.

    Merging relies on the rows' order, which a join does not keep. So the rows are found first, and
    marked in strings of bits. The copy then streams, with no join and no sort.
    """
    table, rows = TABLES[file.table], snapshot.observations([file])
    erasing = bool(scalar(db, "SELECT count(*) FROM erased"))
    marks: list[str] = []

    def marked(source: str) -> str:
        """SQL that is true of the rows that a query finds."""
        name = f"mark{len(marks)}"
        db.execute(f"""SET VARIABLE {name} = (
            SELECT bitstring_agg(file_row_number, 0, {file.rows}) {source})""")
        if not scalar(db, f"SELECT getvariable('{name}') IS NOT NULL"):
            return "false"
        marks.append(f"getvariable('{name}')")
        return f"get_bit({marks[-1]}, file_row_number::INTEGER) = 1"

    conditions = _dropping(table, erasing)
    dropped = marked(f"{rows} WHERE {' OR '.join(conditions)}") if conditions else "false"
    values = {name: quoted(name) for name in table.schema.names}
    for name in _POINTERS.get(table.name, ()) if erasing else ():
        values[name] = f"if({marked(f'{rows} WHERE {_is_erased(name)}')}, NULL, {name})"
    if table.name == "stories":
        filled = " OR ".join(f"{quoted(name)} IS NOT NULL" for name in _CONTENT)
        emptied = marked(f"{rows} WHERE (story_id {GONE} OR post_id {GONE}) AND ({filled})")
        values |= {name: f"if({emptied}, NULL, {quoted(name)})" for name in _CONTENT}
    elif table.name == "posts":
        db.execute(f"""
            CREATE OR REPLACE TEMP TABLE mentioned AS
            FROM (SELECT file_row_number, unnest(mentions) AS id {rows}) WHERE id {GONE};
            SET VARIABLE mentioned = (SELECT coalesce(list(DISTINCT hash(id)), []) FROM mentioned)
        """)
        stays = "NOT list_contains(getvariable('mentioned'), hash(id))"
        others = f"list_filter(mentions, lambda id: {stays})"
        values["mentions"] = f"if({marked('FROM mentioned')}, {others}, mentions)"
    if not marks:
        return None
    db.execute(f"SET VARIABLE affected = {' | '.join(marks)}")
    columns = ", ".join(f"{value} AS {quoted(name)}" for name, value in values.items())
    name, count = write(file.table, f"SELECT {columns} {rows} WHERE NOT ({dropped})")
    return file._replace(name=name, rows=count)


def _dropping(table: Table, erasing: bool) -> list[str]:
    if table.name == "fetches":  # that of a cascade is about a story, which stays
        return [f"kind != 'cascade' AND {_is_erased('subject')}"] * erasing
    naming = ("story_id",) if table.name == "images" else _NAMING
    columns = [] if table.name in _KEPT else table.columns
    return [f"{name} {GONE}" for name in columns if name in naming]


def _ids_in(table: Table) -> str | None:
    """SQL for a list of the users and posts that a row names."""
    pointers = _POINTERS.get(table.name, ("subject",) if table.name == "fetches" else ())
    ids = [*(name for name in table.columns if name in _NAMING), *pointers, *map(_author, pointers)]
    if table.name == "posts":
        return f"list_concat([{', '.join(ids)}], mentions)"
    return f"[{', '.join(ids)}]" if ids else None


def _is_erased(column: str) -> str:
    return f"({column} IN (FROM erased) OR {_author(column)} IN (FROM erased))"


def _author(column: str) -> str:
    """The id of a Bluesky post spells out its author's, also where the post was never stored."""
    author = f"'bluesky:' || split_part({column}, '/', 3)"
    return f"if(starts_with({column}, 'bluesky:at://'), {author}, NULL)"
