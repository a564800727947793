"""What holds for every command."""

import inspect
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from typing import get_args

import click
import pytest

from rumorgraph import Workspace
from rumorgraph.builders import KINDS, GraphOptions
from rumorgraph.cli import main
from rumorgraph.collectors.archives.options import ImportOptions
from rumorgraph.exporters.options import ExportOptions
from rumorgraph.graphs.splits.options import Method, SplitOptions
from rumorgraph.sandbox import World
from rumorgraph.validation.options import ValidationOptions
from rumorgraph.wording import amount
from rumorgraph.workspace import counting

every_command = pytest.mark.parametrize("name", main.commands)

KEYS = {
    "build": [GraphOptions, SplitOptions],
    "export": [ExportOptions],
    "import": [ImportOptions],
    "validate": [ValidationOptions],
}
ABOUT_THE_TERMINAL = {"as_json", "quiet", "folder", "settings"}


def options_of(name):
    return [each for each in main.commands[name].params if isinstance(each, click.Option)]


def start(workspace, *arguments, **env):
    command = [sys.executable, "-m", "rumorgraph", "-C", workspace.path, *arguments]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, env=os.environ | env)


@every_command
def test_the_help_has_examples_and_explains_each_option(cli, name):
    text = cli(name, "--help").stdout
    assert re.search(rf"Examples:\n +rumorgraph (-C \S+ )?{name}\b", text) and "--json" in text
    assert not re.search(r"\b(TEXT|INTEGER|FLOAT|RANGE)\b", text)
    assert all(option.help.endswith(".") for option in options_of(name))
    assert re.search(rf"^  {name} +[A-Z]", cli("--help").stdout, re.M)


@every_command
def test_an_option_is_named_as_its_argument_or_recipe_key(name):
    verb = getattr(Workspace, "import_" if name == "import" else name)
    known = {*inspect.signature(verb).parameters, *inspect.signature(Workspace).parameters}
    known |= {key for section in KEYS.get(name, ()) for key in section.model_fields}
    for parameter in main.commands[name].params:
        if parameter.name not in ABOUT_THE_TERMINAL:
            assert parameter.name in known
            if isinstance(parameter, click.Option):
                assert "--" + parameter.name.replace("_", "-") in parameter.opts


def test_commands_that_work_on_much_take_the_settings_for_it():
    def taking(setting):
        return {name for name in main.commands if setting in [o.name for o in options_of(name)]}

    assert main.commands.keys() - taking("memory") == {"init", "status", "explain"}
    assert taking("scheduler") == {"import", "label", "build", "export", "run", "refresh"}


def test_the_help_lists_every_kind_and_split(cli):
    text = cli("build", "--help").stdout
    assert re.findall(r"^    ([a-z]+)  ", text, re.M) == list(KINDS.built_in)
    assert all(method in text for method in get_args(Method))


@pytest.mark.parametrize(
    ("line", "code", "remedy"),
    [
        ("biuld", 2, "Did you mean 'build'?"),
        ("collect claim", 2, "Did you mean 'claims'?"),
        ("export a --audience pubic", 2, "Did you mean 'public'?"),
        ("export a --format pygg", 1, "Did you mean 'pyg'?"),
        ("build propogation", 1, "Did you mean 'propagation'?"),
        ("build propagation --set hour=3", 1, "Did you mean 'hours'?"),
        ("build propagation --set hours", 2, "KEY=VALUE"),
        ("build propagation --set name=a", 2, "cannot be set"),
        ("build propagation --memory 3", 1, "such as 2GB"),
        ("import phem a", 1, "Did you mean 'pheme'?"),
        ("diff v1", 1, "rumorgraph release"),
        ("release v1", 1, "rumorgraph collect"),
        ("refresh", 1, "Add a source"),
        ("restore nowhere", 1, "--shareable"),
        ("forget --file nowhere", 1, "Check the path"),
        ("explain a", 1, "rumorgraph sql"),
        ("explain \udcff", 2, "UTF-8"),
        ("sql 'FROM post'", 1, "Tables: "),
        ("sql \"SELECT DATE '20000-01-01'\"", 1, "::TEXT"),
        ("sql \"SELECT if(range > 5e5, 'a', '1')::INT FROM range(600000)\"", 1, "convert"),
        ("sql 'FROM range(1e10::BIGINT)' --memory 1GB", 1, "LIMIT"),
    ],
)
def test_a_mistake_gets_its_remedy(cli, workspace, line, code, remedy):
    result = cli("-C", workspace.path, *shlex.split(line), exit_code=code)
    assert remedy in result.stderr and not result.stdout


def test_the_folder_may_be_named_after_the_command(cli, workspace):
    assert cli.json("status", "-C", workspace.path)["commit"] == 0


@pytest.mark.parametrize(
    ("plural", "one"),
    [("stories", "story"), ("fetches", "fetch"), ("given edges", "given edge"), ("nodes", "node")],
)
def test_one_of_a_thing_is_singular(plural, one):
    assert [amount(n, plural) for n in (0, 1, 1000)] == [
        f"0 {plural}",
        f"1 {one}",
        f"1,000 {plural}",
    ]


def test_the_next_steps_lead_from_a_table_to_a_version(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.csv").write_text(
        "post_id,user_id,story_id,created_at,text\n1,2,s,2024-03-01 09:00,The bridge is closed\n"
    )
    words, verbs = ["-C", "my data", "import", "posts", "posts.csv", "--platform", "x"], []
    while words[2] not in verbs:
        verbs.append(words[2])
        said = cli(*words).stdout
        assert not re.search(r"\b1 (posts|stories|users|shares|graphs|nodes|edges)", said)
        words = shlex.split(said.rpartition("\nNext: rumorgraph ")[2])
    assert verbs[:4] == ["import", "build", "export", "release"]


def test_run_fails_where_the_recipe_is_strict_about_a_leak(cli, workspace):
    recipe = "[graphs.propagation]\nsplit = 'random'\n[validation.propagation]\naudit_only = true\n"
    workspace.recipe_path.write_text(recipe + "strict = true")
    with workspace.store.transaction("test") as change:
        for n in range(120):  # the later half is false
            ids = {"story_id": f"s{n}", "post_id": f"x:{n}"}
            label = {"dataset": "own", "task": "veracity", "label": str(n < 60).lower()}
            change.observe("stories", [ids])
            change.observe("shares", [ids])
            change.observe("given_labels", [label | {"story_id": f"s{n}"}])
            change.observe("posts", [{"post_id": f"x:{n}", "created_at": 10**15 + n * 10**11}])
    assert "leaks through time" in cli("-C", workspace.path, "run", exit_code=1).stdout
    workspace.recipe_path.write_text(recipe)
    cli("-C", workspace.path, "run")


def test_rows_alone_go_down_a_pipe_in_any_encoding_and_it_may_close(workspace):
    with start(
        workspace, "sql", "SELECT '謠' AS s FROM range(50000)", PYTHONIOENCODING="ascii"
    ) as sql:
        assert sql.stdout.readline() == b"s\n" and sql.stdout.readline() == b"\\u8b20\n"
        sql.stdout.close()
        assert b"Error" not in sql.stderr.read()


def test_ctrl_c_in_a_query_gives_one_line(workspace):
    with start(workspace, "sql", "SELECT sum(hash(range)) FROM range(1e13::BIGINT)") as sql:
        while not list(workspace.path.glob("store/readers/*")) and sql.poll() is None:
            time.sleep(0.05)
        time.sleep(0.3)
        sql.send_signal(signal.SIGINT)
        try:
            said = sql.communicate(timeout=30)[1].decode()
        finally:
            sql.kill()
    assert sql.returncode == 1 and re.fullmatch(r"Error: Stopped\. .*\n", said)


def test_the_quick_commands_load_nothing_heavy(workspace):
    world = World(stories=4)
    world.fill(workspace.store)
    workspace.recipe_path.write_text("[platforms.bluesky]\n[graphs.propagation]\n")
    script = """if True:
        import sys
        from rumorgraph.cli import main
        for line in (["--help"], ["sql", "FROM posts"], ["explain", sys.argv[1]], ["status"]):
            main(line, standalone_mode=False)
            print("loaded:", *sys.modules)
    """
    command = [sys.executable, "-c", script, world.story_urls[0]]
    said = subprocess.check_output(
        command, cwd=workspace.path, text=True, stderr=subprocess.DEVNULL
    )
    helped, _, explained, all_four = (set(s.split()) for s in re.findall("loaded:.*", said))
    assert not helped & {"numpy", "pyarrow", "duckdb"} and "duckdb" in all_four
    assert "pydantic" not in explained
    assert not all_four & {"pandas", "scipy", "requests", "torch", "pyarrow.compute"}


def test_a_cached_count_lasts_only_as_long_as_it_is_true(workspace, monkeypatch):
    monkeypatch.setattr(counting, "SLOW", 0)
    for change, count in (({"post_id": "x:1"}, 1), ({"post_id": "x:1", "deleted": True}, 0)):
        with workspace.store.transaction("test") as transaction:
            transaction.observe("posts", [change])
        assert workspace.status()["tables"]["posts"] == count
    monkeypatch.setattr(counting, "scalar", lambda *_: 99)
    assert workspace.status()["tables"]["posts"] == 0
    monkeypatch.undo()
    (workspace.cache / "counts" / "posts.json").write_text("[")
    assert workspace.status()["tables"]["posts"] == 0
