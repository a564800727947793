import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from rumorgraph.cli import main


@pytest.fixture
def named(workspace):
    """A workspace with the version `spring` and the graph set `early`."""
    with workspace.store.transaction("test") as change:
        change.observe("stories", [{"story_id": "s"}])
    workspace.release("spring")
    (workspace.path / "graphs" / "early").mkdir(parents=True)
    (workspace.path / "graphs" / "early" / "manifest.json").touch()
    return workspace.path


def completions(line):
    *words, begun = line.split(" ")
    found = ShellComplete(main, {}, "rumorgraph", "").get_completions(words, begun)
    return [item.value for item in found]


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("rel", ["release"]),
        ("build --as", ["--as-of"]),
        ("build prop", ["propagation"]),
        ("build words --split te", ["temporal"]),
        ("build words --version ", ["spring"]),
        ("import twitter", ["twitter15", "twitter16"]),
        ("export ", ["early"]),
        ("export early --format dg", ["dgl", "dgl-csv"]),
        ("validate early --model big", ["bigcn"]),
        ("validate early --study a", ["ablation", "ageing"]),
        ("diff s", ["spring"]),
    ],
)
def test_names_are_completed(named, line, offered):
    assert completions(f"-C {named} {line}") == offered


def test_outside_a_workspace_no_name_is_offered(tmp_path):
    assert completions(f"-C {tmp_path} diff ") == completions(f"-C {tmp_path} export ") == []
    assert not list(tmp_path.iterdir())


# Each loads the script as the docs say, and prints what Tab would offer after `export e`.
SHELLS = {
    "bash": """eval "$(rumorgraph --completion bash)"
        COMP_WORDS=(rumorgraph export e) COMP_CWORD=2
        $(complete -p rumorgraph | grep -o '_rumorgraph\\w*') rumorgraph; echo $COMPREPLY""",
    "zsh": """autoload -U compinit; compinit -uD; eval "$(rumorgraph --completion zsh)"
        compadd() { print -l $completions }
        words=(rumorgraph export e) CURRENT=3; $_comps[rumorgraph]""",
    "fish": "rumorgraph --completion fish | source; complete -C 'rumorgraph export e'",
}


@pytest.mark.real
@pytest.mark.parametrize("shell", SHELLS)
def test_a_real_shell_completes_a_name(named, tmp_path, shell):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "HOME": str(tmp_path)}
    said = subprocess.check_output([shell, "-c", SHELLS[shell]], cwd=named, env=env, text=True)
    assert shlex.split(said) == ["early"]
