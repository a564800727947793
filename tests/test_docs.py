"""The docs say what the code does."""

import re
import shlex
import sys
from pathlib import Path

import click
import pytest

from docs import generate
from rumorgraph import Workspace
from rumorgraph.cli import main
from rumorgraph.sandbox import World

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def test_the_generated_pages_are_current():
    for path, text in generate.pages().items():
        assert path.read_text() == text, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_command_that_is_shown_has_those_options():
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    shown = [shlex.split(line, comments=True) for line in lines if line.startswith("rumorgraph ")]
    assert len(shown) > 30
    for words in shown:
        name, *arguments = words[3:] if words[1] == "-C" else words[1:]
        command = main.commands[name]
        command.make_parser(click.Context(command)).parse_args(arguments)


def test_the_python_page_runs_and_its_graph_kind_plugs_in(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rumorgraph-demo").mkdir()
    Path("rumorgraph-demo/rumorgraph.toml").touch()
    World(stories=40).fill(Workspace("rumorgraph-demo").store)
    *examples, plugin = blocks(ROOT / "docs" / "python.md", "python")
    exec("\n".join(examples), {})
    assert Path("early-pyg/data.pt").is_file()

    Path("my_package.py").write_text(plugin)
    Path("my_package-1.dist-info").mkdir()
    Path("my_package-1.dist-info/METADATA").write_text("Name: my-package\nVersion: 1\n")
    entry = "[rumorgraph.builders]\nstar = my_package:Star\n"
    Path("my_package-1.dist-info/entry_points.txt").write_text(entry)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    built = cli.json("-C", "rumorgraph-demo", "build", "star")
    assert built["graphs"] == 40 and built["edges"] == built["nodes"] - 40
    assert cli.json("-C", "rumorgraph-demo", "export", "star")["nodes"] == built["nodes"]
