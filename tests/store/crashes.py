"""Stops an action at each of its writes to disk, as a kill or a full disk would."""

import subprocess
import sys

from rumorgraph import Workspace

# Forking saves the start-up of a process for each stop.
_SCRIPT = """
import itertools, os, shutil, sys, traceback
from rumorgraph import Workspace
import rumorgraph.builders.pipeline.build, rumorgraph.builders.propagation

source, action, how, every = sys.argv[1:]
for stop in itertools.count(1, int(every)):
    workspace = Workspace(shutil.copytree(source, f"{source}-{stop}"))
    if not (child := os.fork()):
        calls, fsync = iter(range(1, stop)), os.fsync
        def counted(descriptor):
            if not next(calls, 0):
                os._exit(9) if how == "kill" else os.write(os.open("/dev/full", os.O_WRONLY), b"0")
            fsync(descriptor)
        os.fsync = counted
        try:
            exec(action)
        except Exception as error:
            traceback.print_exc()
            os._exit(9 if isinstance(error, OSError) else 1)
        os._exit(0)
    if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != 9:
        sys.exit(status)
"""


def interrupted(workspace, action, how, every=1):
    """Copies of the workspace, each stopped later in `action`. The last one was not stopped."""
    subprocess.run(
        [sys.executable, "-c", _SCRIPT, workspace.path, action, how, str(every)], check=True
    )
    return [Workspace(path) for path in workspace.path.parent.glob(f"{workspace.path.name}-*")]
