"""Each example in a `--help` runs, and so does each kind of step that they suggest."""

import re
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from rumorgraph import Workspace
from rumorgraph.cli import main
from rumorgraph.sandbox import Sandbox, World
from tests.docs.files import workbook
from tests.docs.reader import reading

RECIPE = """
[sources.datacommons]
[platforms.bluesky]
[labels]
align = false
balance = false
[graphs.propagation]
split = "random"
[validation.propagation]
epochs = 1
seeds = 1
shuffled_edges = false
"""
# Later examples use what earlier ones make. The demo brings its own sandbox: test_flow.py runs it.
ORDER = [
    "init", "collect", "release", "label", "review", "build", "run", "validate", "predict",
    "export", "identify", "triples", "status", "sql", "explain", "diff", "restore", "refresh",
    "forget", "import",
]  # fmt: skip


def prepare(name, reader, world):
    """Make what the examples of a command name. Gives what stands in for their made-up parts."""
    here = Workspace()
    story = {"https://example.org/a-story": world.story_urls[0]}
    match name:
        case "collect":
            return {"3600": "0.1"}
        case "predict":
            Path("other-dataset").symlink_to(".")
            here.validate("propagation", models="text")
            return story
        case "identify":
            return {"p3f0.*": pq.read_table("dataset/map/nodes.post.parquet")["id"][0].as_py()}
        case "triples":
            reader.type("rumorgraph build knowledge --split random")
        case "explain":
            return story | {"x:.*": here.sql("SELECT post_id FROM shares LIMIT 1")[0]["post_id"]}
        case "forget":
            Path("requests.txt").write_text("x:20\n")
            return {"name.bsky.social": here.sql("SELECT handle FROM users LIMIT 1")[0]["handle"]}
        case "run":
            return {"-C my-dataset ": ""}
        case "import":
            workbook(Path("posts.xlsx"), [("id", "Sent on", "text"), ("7", "2024-03-01", "Hello")])
            return {"rumorgraph": "rumorgraph -C imported"}
    return {}


@pytest.mark.real
def test_every_example_and_next_step_runs(tmp_path):
    assert sorted([*ORDER, "demo"]) == sorted(main.commands)
    world, taken = World(stories=90, posts=400), set()
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "rumorgraph.toml").write_text(RECIPE)
    with Sandbox(world) as box, reading(box, tmp_path / "study") as reader:
        for name in ORDER:
            stand_ins = prepare(name, reader, world)
            for line in re.findall("rumorgraph .*", main.commands[name].epilog):
                for made_up, real in stand_ins.items():
                    line = re.sub(made_up, real, line)
                said = reader.type(line)
                if re.search("--(json|quiet|help)", line):
                    continue
                [step] = re.findall("^Next: (rumorgraph .*)", said, re.M)
                shape = re.sub(r"-C \S+ ", "", step).split()[1], *re.findall(r"--\S+", step)
                if shape not in taken:
                    taken.add(shape)
                    reader.type(step)
