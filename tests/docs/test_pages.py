"""The docs hold together, and nothing in them escapes the tests that run them."""

import re
import tomllib
from pkgutil import resolve_name

import pytest
import tomli_w

from docs import generate
from rumorgraph import Workspace
from rumorgraph.sandbox.recipes import merged
from tests.docs.pages import PAGES, ROOT, blocks

_CRON = re.compile(r"[\d*,/-]+( [\d*,/-]+){4} ")


def test_the_generated_pages_are_current():
    for path, text in generate.pages().items():
        assert path.read_text("utf-8") == text, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_a_heading(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_stands_in_a_block_that_is_run(page):
    for block in blocks(page):
        assert block.file or block.language in {
            "sh",
            "python",
            "toml",
            "bash",
            "py",
            "text",
            "yaml",
        }
    for block in blocks(page, "bash"):
        for line in block.commands:
            assert _CRON.match(line) or not re.search(r"(^|[ /])rumorgraph [-a-z]", line), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_recipe_that_is_shown_is_valid(page, workspace):
    recipe = {}  # a later block may go on from an earlier one
    for block in blocks(page, "toml"):
        if "project" not in (tables := tomllib.loads(block.text)):  # a pyproject.toml
            recipe = merged(recipe, tables)
            workspace.recipe_path.write_text(tomli_w.dumps(recipe), "utf-8")
            workspace.recipe()


def test_the_python_page_has_every_public_method():
    text = (ROOT / "docs" / "python.md").read_text("utf-8")
    methods = [name for name in dir(Workspace) if not name.startswith("_")]
    assert [name for name in methods if not re.search(rf"`{name}\b", text)] == []


def test_the_plug_in_table_names_classes_that_exist():
    text = (ROOT / "docs" / "python.md").read_text("utf-8")
    names = re.findall(r"`(rumorgraph\.[\w.]+\.[A-Z]\w+)`", text)
    assert len(names) >= 7 and all(isinstance(resolve_name(name), type) for name in names)
