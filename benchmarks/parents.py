"""The share of parents that each rule gets right on the sandbox's known trees. Simulated.

python -m benchmarks.parents
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from rumorgraph import Workspace
from rumorgraph.builders.common.linking import ends
from rumorgraph.sandbox import World
from rumorgraph.store.sql import database

RULES = ("followed", "diffusion", "window", "probabilistic")
SEEDS = (0, 1, 2)

_SCORES = """
    SELECT count(*), avg(hit::INTEGER), avg(hit::INTEGER / parents),
        avg((truth.parent_id = named.parent_id)::INTEGER)
    FROM truth JOIN named USING (post_id) JOIN (
        SELECT post_id, count(*) AS parents, bool_or(parent = parent_id) AS hit
        FROM found JOIN truth USING (post_id) GROUP BY ALL) USING (post_id)
    WHERE kind = 'repost' AND via_id IS NULL
"""


def shares(world: World, folder: Path) -> dict[str, tuple[float, ...]]:
    """For the reposts that name only the original: how many they are, the share whose true parent
    is among those given, the share of given parents that are true, and the original's share."""
    folder.mkdir()
    (folder / "rumorgraph.toml").touch()
    workspace = Workspace(folder)
    world.fill(workspace.store)
    scores = {}
    for rule in RULES:
        workspace.build("propagation", parents=rule, hours="all", features=[])
        graphs, found = workspace.graphs("propagation"), []
        (kind,) = graphs.spec.edges
        for shard in graphs.shards():
            ids = shard.nodes["post"]["id"]
            pairs = [ids.take(ends(shard, kind, end)) for end in ("source", "target")]
            spread = shard.edges[kind.relation]["spread_to"]
            found.append(pa.table(pairs, ["parent", "post_id"]).filter(spread))
        with database() as db:
            db.register("found", pa.concat_tables(found))
            db.register("truth", world.truth())
            db.register("named", world.tables()["posts"])
            scores[rule] = db.sql(_SCORES).fetchall()[0]
    return scores


if __name__ == "__main__":
    with TemporaryDirectory() as path:
        # With via=0 no repost names its path, as on X.
        worlds = [World(seed=seed, stories=200, posts=20_000, via=0) for seed in SEEDS]
        runs = [shares(world, Path(path, str(n))) for n, world in enumerate(worlds)]
    for rule in RULES:
        reposts, right, precise, original = np.mean([run[rule] for run in runs], axis=0)
        print(f"{rule:<14} true parent given {right:.1%}, given parents true {precise:.1%}")
    print(f"{'the original':<14} {original:.1%}, of {reposts:,.0f} reposts a world (simulated)")
