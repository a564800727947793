"""Every command and program in the manual runs. The workflows have tests of their own."""

import re
import shutil

import pyarrow.parquet as pq
import pytest

from rumorgraph import Workspace
from rumorgraph.sandbox import Sandbox, World
from rumorgraph.validation.models import MODELS
from tests.docs.pages import PAGES, ROOT, blocks
from tests.docs.reader import reading

pytestmark = pytest.mark.real

WORKFLOWS = {"researcher.md", "maintainer.md", "modeller.md"}
RUNNABLE = [page for page in PAGES if page.name not in WORKFLOWS and blocks(page, "sh", "python")]
RECIPE = "[sources.datacommons]\n[platforms.bluesky]\n[labels]\nalign = false\nbalance = false\n"


@pytest.fixture(scope="module")
def box():
    with Sandbox(World(seed=2, stories=60, posts=600)) as running:
        yield running


@pytest.fixture(scope="module")
def collected(box, tmp_path_factory):
    """The workspace that each page starts in, and the variables that name things in it."""
    folder = tmp_path_factory.mktemp("collected")
    (folder / "rumorgraph.toml").write_text(RECIPE)
    out = tmp_path_factory.mktemp("export") / "parquet"
    with reading(box, folder):
        workspace = Workspace(folder)
        workspace.collect()
        workspace.build("propagation")
        workspace.export("propagation", format="parquet", out=out)
    replies = workspace.sql("FROM posts WHERE kind = 'reply' ORDER BY post_id")
    return folder, {
        "STORY_URL": box.world.story_urls[0],
        "POST_ID": replies[0]["post_id"],
        "USER_ID": replies[-1]["user_id"],
        "PSEUDONYM": pq.read_table(out / "map" / "nodes.post.parquet")["id"][0].as_py(),
    }


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_a_reader_can_follow(page, box, collected, tmp_path):
    folder, variables = collected
    with reading(box, shutil.copytree(folder, tmp_path / "study")) as reader:
        reader.set(**variables)
        if page.name == "README.md":  # its `run` is the researcher's, whose test has the models
            reader.set(RUMORGRAPH_MODELS=str(tmp_path))
        reader.follow(page)


def test_each_detector_s_command_builds_what_its_format_takes(box, collected, tmp_path):
    lines = (ROOT / "docs/detectors.md").read_text("utf-8").splitlines()
    table = [line.split(" | ") for line in lines if line.startswith("| ")][1:]
    assert len(table) >= 16
    with reading(box, shutil.copytree(collected[0], tmp_path / "study")) as reader:
        reader.type("rumorgraph -C reviews import yelp YelpChi")
        reader.type("rumorgraph -C statements import liar liar")
        for _, *cells in table:
            (build, *_), models, (format,) = (re.findall("`(.*?)`", cell) for cell in cells)
            kind = build.split()[0]
            folder = "reviews" if kind == "review" else "statements" if "creator" in build else "."
            reader.type(f"rumorgraph -C {folder} build {build}")
            reader.type(f"rumorgraph -C {folder} export {kind} --format {format}")
            assert {name for name in models if name[0] != "-"} <= set(MODELS.names())
