"""A reader who types in what a page shows, in a world where every service is on loopback."""

import doctest
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

from rumorgraph import resources
from rumorgraph.cli import main
from rumorgraph.recipe import Recipe
from rumorgraph.sandbox.recipes import merged
from tests.docs.files import provide
from tests.docs.pages import blocks

_REACHABLE = re.compile(r"127\.0\.0\.1|localhost|(.+\.)?(huggingface|hf)\.co")


@contextmanager
def reading(box, folder, platforms=None):
    """A reader in `folder`. `platforms` gives other addresses than the sandbox's."""
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        stack.callback(resources.configure)
        patch.chdir(folder)
        _redirect(patch, box.settings({"platforms": platforms or {}}))
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        state = str(folder.parent / "state")
        for name, value in (box.env | {"PATH": path, "XDG_STATE_HOME": state}).items():
            patch.setenv(name, value)
        yield Reader(patch, stack, set(box.env))


def _redirect(patch, local):
    """Recipes stay as the pages write them, but their services get local addresses."""
    parse, resolve = Recipe.parse, socket.getaddrinfo

    def parse_locally(values, where):
        addresses = {key: local[key] for key in ("claims", "collect")} | {
            key: {name: table for name, table in local[key].items() if name in values.get(key, {})}
            for key in ("sources", "platforms")
        }
        return parse(merged(addresses, values), where)

    def resolve_locally(host, *arguments, **options):
        if host and not _REACHABLE.fullmatch(host):
            raise socket.gaierror(socket.EAI_NONAME, f"The docs' tests do not reach {host}")
        return resolve(host, *arguments, **options)

    patch.setattr(Recipe, "parse", parse_locally)
    patch.setattr(socket, "getaddrinfo", resolve_locally)


class Reader:
    def __init__(self, patch, stack, credentials):
        self._patch, self._stack, self._credentials = patch, stack, credentials
        self.names = {}  # those that the page's Python has defined

    def set(self, **variables):
        for name, value in variables.items():
            self._patch.setenv(name, value)

    def follow(self, page, *sections):
        """Run a page, or those sections of it. Gives what its commands printed."""
        chosen = [each for each in blocks(page) if not sections or each.section in sections]
        assert {each.section for each in chosen} >= set(sections)
        printed = []
        for block in chosen:
            if block.file:
                Path(block.file).parent.mkdir(parents=True, exist_ok=True)
                with Path(block.file).open("a", encoding="utf-8") as file:
                    file.write(block.text)
            elif block.language == "sh":
                printed += map(self.type, block.commands)
            elif block.language == "python":
                self._python(block)
        return "".join(printed)

    def type(self, line):
        words = [os.path.expandvars(word) for word in shlex.split(line, comments=True)]
        provide(words)
        code, output = 0, ""
        match words:
            case ["rumorgraph", *arguments]:
                if "--live" in arguments:  # a watch ends only when it is told to
                    arguments += ["--seconds", "1"]
                # In this process, where recipes are redirected and PyTorch is imported once.
                result = CliRunner().invoke(main, arguments, catch_exceptions=False)
                code, output = result.exit_code, result.output
            case ["cd", folder]:
                self._patch.chdir(folder)
            case ["export", *pairs]:
                given = dict(pair.split("=", 1) for pair in pairs)
                self.set(**{name: given[name] for name in given.keys() - self._credentials})
            case [*command, "&"]:
                job = self._stack.enter_context(subprocess.Popen(command, start_new_session=True))
                self._stack.callback(os.killpg, job.pid, signal.SIGKILL)
            case _:
                assert "rumorgraph" not in words, f"rumorgraph must begin its line: {line}"
                done = subprocess.run(["bash", "-ec", line], capture_output=True, text=True)
                code, output = done.returncode, done.stdout + done.stderr
        print(f"$ {line}\n{output}")
        assert code == 0 or f"exits {code}" in line, f"{line}\nexited {code}:\n{output}"
        return output

    def _python(self, block):
        provide(re.findall(r'"([^"\n]+)"', block.text))
        if block.text.startswith(">>>"):
            test = doctest.DocTestParser().get_doctest(block.text, self.names, block.section, "", 0)
            assert not doctest.DocTestRunner().run(test).failed
        else:
            exec(compile(block.text, f"<{block.section}>", "exec"), self.names)
