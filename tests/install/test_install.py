"""A wheel and a git URL install outside the checkout, alone and with every extra, and then work."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.real

ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=clean, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """The URLs of a repository that holds the working tree, and of a wheel built from it."""
    folder = tmp_path_factory.mktemp("sources")
    git = ["git", f"--git-dir={folder}/repository.git", f"--work-tree={ROOT}"]
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    run("git", "init", "--quiet", "--bare", "repository.git", cwd=folder)
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, *author, "commit", "--quiet", "--no-gpg-sign", "--message", "All", cwd=ROOT)
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT, cwd=folder)
    (wheel,) = folder.glob("rumorgraph-*.whl")
    return {"wheel": wheel.as_uri(), "git": f"git+file://localhost{folder}/repository.git"}


@pytest.fixture
def installs(sources, tmp_path):
    """installs(extras) installs from each source in turn, and gives the command each time.

    They share one new environment, so that the dependencies are installed once.
    """
    programs = tmp_path / "env" / "bin"

    def install(extras):
        run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
        options = ["--quiet", "--no-compile", "--constraint", ROOT / "constraints.txt"]
        for name, url in sources.items():
            (folder := tmp_path / name).mkdir()
            run(programs / "pip", "install", *options, f"rumorgraph{extras} @ {url}", cwd=folder)
            yield programs, folder
            run(programs / "pip", "uninstall", "--quiet", "--yes", "rumorgraph", cwd=folder)

    yield install
    shutil.rmtree(programs.parent, ignore_errors=True)  # gigabytes, which pytest would keep


def demo(programs, folder):
    return json.loads(run(programs / "rumorgraph", "demo", "--stories", "80", "--json", cwd=folder))


def test_the_core_runs_the_demo_and_names_the_extras_for_the_rest(installs):
    for programs, folder in installs(""):
        assert "torch" not in run(programs / "pip", "freeze", cwd=folder)
        done = demo(programs, folder)
        assert done["build"]["propagation"]["graphs"] == 80
        assert "[models]" in json.dumps(done)
        assert (folder / "rumorgraph-demo/validation/propagation/report.html").is_file()


def test_every_extra_installs_and_the_demo_skips_nothing(installs):
    for programs, folder in installs("[all]"):
        run(programs / "pip", "check", cwd=folder)
        done = demo(programs, folder)
        assert not done["skipped"] and "gcnfn" in done["validate"]["propagation"]["models"]
        assert (folder / "rumorgraph-demo/exports/propagation/data.pt").is_file()
