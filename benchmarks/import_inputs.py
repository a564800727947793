"""Generated input for `import`: `python -m benchmarks.import_inputs FORMAT SIZE PATH [SEED]`.

A table's path says its type: .csv, .csv.gz, .jsonl or .parquet.
"""

import random
import re
import sys
from pathlib import Path

import duckdb

from benchmarks.data import real_data

_ID = re.compile(rb'("(?:id|author_id|conversation_id|in_reply_to_user_id)": ")(\d+)')
_RECORDED = 500  # tweets in the recorded pages

# Row n of `size`. A draw is from 0 to 1, and its power gives a heavy tail.
_MACROS = """
    CREATE MACRO draw(n, k) AS hash(n * 64 + k + ({seed}::BIGINT << 40)) / 18446744073709551616;
    CREATE MACRO post(n) AS (1200000000000000000 + n::BIGINT * 4194311777)::TEXT;
    CREATE MACRO account(n) AS (1000003 + n::BIGINT * 7919)::TEXT;
    CREATE MACRO moment(n) AS TIMESTAMP '2020-01-01' + to_seconds(n::BIGINT);
    CREATE MACRO page(n) AS 'https://www.news' || n % 300 || '.example/2020/story-' || n;
    CREATE MACRO words(n) AS 'They say, "' || md5(n::TEXT) || '" is what happened to ' || hash(n)
"""
_TABLES = {
    "posts": """
        SELECT post(n) AS post_id, account(size // 5 * draw(n, 0) ** 2) AS user_id,
            CASE kind WHEN 'repost' THEN post(floor(tops * draw(n, 2) ** 4))
                WHEN 'reply' THEN post(floor(n * draw(n, 2))) END AS parent_id,
            kind, moment(n) AS created_at, if(kind = 'post', page(n // 3), NULL) AS url,
            if(kind = 'repost', NULL, words(n)) AS text, (99 * draw(n, 3) ** 9)::INT AS likes
        FROM (SELECT *, size // 50 + 1 AS tops, CASE WHEN n < tops THEN 'post'
            WHEN draw(n, 1) < 0.7 THEN 'repost' ELSE 'reply' END AS kind FROM rows)
    """,
    "users": """
        SELECT account(n) AS user_id, 'user' || n AS handle, words(n) AS description,
            moment(-n) AS created_at, draw(n, 0) < 0.02 AS verified,
            (1e5 * draw(n, 1) ** 9)::INT AS followers, (900 * draw(n, 2))::INT AS following
        FROM rows
    """,
    "follows": """
        SELECT account(n // 10) AS follower_id, account(size // 10 * draw(n, 0) ** 3) AS followee_id
        FROM rows
    """,
    "stories": """
        SELECT page(n) AS url, words(n) AS title, repeat(words(-n), 8) AS text,
            if(draw(n, 0) < 0.5, 'true', 'false') AS label, moment(n) AS published_at
        FROM rows
    """,
    "claims": """
        SELECT words(n) AS text, if(draw(n, 0) < 0.5, 'True', 'Pants on Fire') AS rating,
            page(n) AS url, 'https://checker.example/' || n AS factcheck_url, moment(n) AS date
        FROM rows
    """,
}


def write_table(name: str, rows: int, path: Path, seed: int) -> None:
    with duckdb.connect() as db:
        db.execute(_MACROS.format(seed=seed))
        db.execute(f"CREATE VIEW rows AS SELECT range AS n, {rows} AS size FROM range({rows})")
        db.execute(f"SET enable_progress_bar = false; COPY ({_TABLES[name]}) TO ?", [str(path)])


def write_dump(tweets: int, path: Path) -> None:
    """Recorded search pages over and over, each time with other post and user ids."""
    pages = real_data("social/api_payloads") / "twitter_v2_twarc2/twarc-network/tweets.jsonl"
    parts = _ID.split(pages.read_bytes())
    ids = [int(number) for number in parts[2::3]]
    with path.open("wb") as file:
        for copy in range(tweets // _RECORDED):
            parts[2::3] = [b"%d" % (number + copy * 1_000_003) for number in ids]
            file.write(b"".join(parts))


def write_trees(trees: int, folder: Path, seed: int) -> None:
    """In the layout of Twitter15, and like its trees of 400 posts on average."""
    draw = random.Random(seed)
    (folder / "tree").mkdir(parents=True)
    ids = [600_000_000_000_000_000 + number * 10**12 for number in range(trees)]
    (folder / "label.txt").write_text("".join(f"false:{story}\n" for story in ids))
    for story in ids:
        nodes = [
            f"['{draw.getrandbits(31)}', '{story}', '{number * 0.25}']"
            for number in range(1 + int(1200 * draw.random() ** 2))
        ]
        edges = [f"{nodes[int(n * draw.random() ** 5)]}->{nodes[n]}" for n in range(1, len(nodes))]
        lines = [f"['ROOT', 'ROOT', '0.0']->{nodes[0]}", *edges]
        (folder / "tree" / f"{story}.txt").write_text("\n".join(lines))


def write(format: str, size: int, path: Path, seed: int = 0) -> None:
    if format == "twarc":
        write_dump(size, path)
    elif format == "twitter15":
        write_trees(size, path, seed)
    else:
        write_table(format, size, path, seed)


if __name__ == "__main__":
    write(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]), *map(int, sys.argv[4:]))
