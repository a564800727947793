import json
import signal

import pytest
from click.testing import CliRunner

from benchmarks.data import real_data
from rumorgraph import Workspace
from rumorgraph.cli import main
from tests.extras import hide_all_but


def pytest_configure(config):
    """Quick tests see only what `make test` installs, however much more is installed here."""
    if "not real" in config.option.markexpr:
        hide_all_but("dev")


class Cli:
    """The command line, run in this process."""

    def __call__(self, *arguments, exit_code=0):
        result = CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    def fails(self, *arguments):
        """The message of a command that must exit 1."""
        return self(*arguments, exit_code=1).stderr


@pytest.fixture(scope="session")
def cli():
    return Cli()


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_works():
    """A shell starts background jobs with SIGINT ignored, and some tests press Ctrl-C."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def no_model_downloads(request, monkeypatch, tmp_path_factory):
    """Quick tests must pass on a machine that has no model and cannot get one."""
    if not request.node.get_closest_marker("real"):
        monkeypatch.setenv("RUMORGRAPH_MODELS", str(tmp_path_factory.getbasetemp()))


@pytest.fixture
def workspace(tmp_path):
    """An empty workspace with an empty recipe."""
    folder = tmp_path / "workspace"
    folder.mkdir()
    (folder / "rumorgraph.toml").touch()
    return Workspace(folder)


@pytest.fixture(scope="session")
def data():
    """data("social/upfd") is the folder of that real set, unpacked once outside the checkout."""
    return real_data


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and item.get_closest_marker("real"):
        report.outcome = "failed"
        report.longrepr = f"A test on real data or servers may not be skipped: {report.longrepr}"
    return report
