"""The posts whose stance people marked, as the labeler sees them."""

from tempfile import TemporaryDirectory

import pyarrow as pa

from benchmarks.data import real_data
from rumorgraph import Workspace
from rumorgraph.labelers.stance.threads import THREADS
from rumorgraph.store.sql import arrow


def marked(format: str, folder: str) -> pa.Table:
    """Every marked post, with `stance`, `to_parent`, `split` and `event`. Some have no `text`."""
    with TemporaryDirectory() as path:
        workspace = Workspace(path)
        workspace.import_(format, real_data(folder))
        with workspace.store.reading() as db:
            query = f"""
                FROM (SELECT story_id, post_id, stance, to_parent FROM given_stances)
                LEFT JOIN ({THREADS}) USING (story_id, post_id)
                LEFT JOIN (SELECT target_id AS story_id, split FROM published_splits)
                    USING (story_id)
                LEFT JOIN (SELECT story_id, min(event) AS event FROM events GROUP BY ALL)
                    USING (story_id)
                ORDER BY story_id, post_id
            """
            return arrow(db, query)


def rumoureval() -> pa.Table:
    return marked("rumoureval", "social/rumoureval2019")


def scheme() -> pa.Table:
    """The PHEME scheme set, which also marks deep replies against their parents."""
    return marked("pheme", "social/pheme-rumour-scheme-dataset")
