"""Bluesky's own server software, on loopback. `install.sh` installs it."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.devnet.client import Devnet

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def devnet():
    with running_devnet() as network:
        yield network


@contextmanager
def running_devnet():
    installed = Path(os.environ.get("RUMORGRAPH_DEVNET", "")).absolute()
    if not (installed / "node_modules/@atproto/dev-env").is_dir():
        pytest.fail(f"Set RUMORGRAPH_DEVNET to a folder, and run {HERE / 'install.sh'}.")
    programs = installed / "env/bin"
    with ExitStack() as stack:
        # Not pytest's folder: PostgreSQL's user must be able to enter it.
        work = Path(stack.enter_context(TemporaryDirectory(prefix="devnet-")))
        work.chmod(0o755)
        key = secrets.token_hex(8)
        settings = {
            "DB_POSTGRES_URL": stack.enter_context(_postgres(programs, work / "postgres")),
            "REDIS_HOST": "127.0.0.1:1",  # demanded at the start, and never used
            "SEEDING_KEY": key,
            "TMPDIR": str(work),
        }
        node = stack.enter_context(
            subprocess.Popen(
                [programs / "node", HERE / "start.mjs"],
                cwd=installed,
                env=settings,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stack.enter_context((work / "log").open("w")),
            )
        )
        stack.callback(node.kill)
        if not (line := node.stdout.readline()):
            pytest.fail(f"Bluesky's server did not start:\n{(work / 'log').read_text()}")
        yield Devnet(**json.loads(line), seeding_key=key)


@contextmanager
def _postgres(programs, folder):
    folder.mkdir()
    as_user = {"cwd": folder}
    if os.geteuid() == 0:  # it refuses to run as root
        shutil.chown(folder, "nobody")
        as_user["user"] = "nobody"
    options = ["-U", "devnet", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
    subprocess.run(
        [programs / "initdb", "-D", folder, *options],
        check=True,
        stdout=subprocess.DEVNULL,
        **as_user,
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    address = ["-h", "127.0.0.1", "-p", port]
    command = [programs / "postgres", "-D", folder, *address, "-k", "", "-F"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **as_user) as server:
        try:
            while subprocess.run([programs / "pg_isready", "-q", *address]).returncode:
                if server.poll() is not None:
                    pytest.fail("PostgreSQL did not start.")
                time.sleep(0.1)
            yield f"postgresql://devnet@127.0.0.1:{port}/postgres"
        finally:
            server.terminate()
