"""Makes a command of a function: its common options, and how its result or failure is shown."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rumorgraph import resources
from rumorgraph.commands import options
from rumorgraph.commands.interrupting import interruptible
from rumorgraph.errors import RumorgraphError

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace

STOPPED = "Stopped. All that was finished is kept; run the command again to go on from there."


@dataclass
class Outcome:
    data: Any  # printed under --json
    lines: Sequence[str]  # printed otherwise: what was done and what was skipped
    next: Sequence[str] = ()  # a command's arguments. Default: what the workspace is ready for
    exit_code: int = 0
    listing: bool = False  # the lines may feed another program, so the next step goes to stderr


def workspace() -> "Workspace":
    from rumorgraph.workspace import Workspace

    return Workspace(options.folder(click.get_current_context()))


def command(
    *examples: str, name: str | None = None, memory: bool = True, shards: bool = False
) -> Callable[[Callable[..., Outcome]], click.Command]:
    """`memory` is whether the command can use much, and `shards` whether a cluster can help."""
    epilog = "\b\nExamples:\n" + "\n".join(f"  rumorgraph {example}" for example in examples)

    def decorate(function: Callable[..., Outcome]) -> click.Command:
        @wraps(function)
        def run(as_json: bool, **given: Any) -> None:
            try:
                resources.configure(given.pop("memory", None), given.pop("scheduler", None))
                with interruptible():
                    outcome = function(**given)
                _show(outcome, as_json)
            except BrokenPipeError:
                raise  # the reader has seen enough, and click leaves quietly
            except (Exception, KeyboardInterrupt) as error:
                if message := _explained(error):
                    raise click.ClickException(_printable(message)) from error
                raise
            click.get_current_context().exit(outcome.exit_code)

        made = click.command(name, epilog=epilog)(run)
        made.params += [options.MEMORY] * memory + [options.SCHEDULER] * shards
        made.params += [options.JSON, options.folder_option(hidden=True)]
        return made

    return decorate


def _explained(error: BaseException) -> str | None:
    """The message for what the user or the machine caused. Anything else is a fault of ours."""
    if isinstance(error, RumorgraphError):
        return str(error)
    # DuckDB reports Ctrl-C as an error of its own.
    if any(isinstance(each, KeyboardInterrupt) for each in (error, error.__context__)):
        return STOPPED

    import sqlite3

    import duckdb

    if isinstance(error, duckdb.InterruptException) or str(error) == "Query interrupted":
        return STOPPED
    if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
        return "There is not enough memory. Raise --memory, or work on less at a time."
    if isinstance(error, OSError) and error.filename:
        return f"{error.strerror}: {error.filename}. Check the path, its permissions and its disk."
    if isinstance(error, OSError | sqlite3.OperationalError | duckdb.IOException):
        return (
            f"A file could not be read or written: {error}. Check the disk's free space and "
            "run the command again; what was committed is kept."
        )
    return None


def _show(outcome: Outcome, as_json: bool) -> None:
    if as_json:
        import orjson  # writes NaN as null, where the standard library writes invalid JSON

        click.echo(orjson.dumps(outcome.data, _plain, orjson.OPT_SERIALIZE_NUMPY))
    elif outcome.lines:
        text = "\n".join(outcome.lines)
        click.echo(_printable(text if outcome.listing else _from_here(text)))
        folder = options.folder(click.get_current_context())
        where = [] if folder == Path() else ["-C", str(folder)]
        step = shlex.join(["rumorgraph", *where, *(outcome.next or workspace().next_step())])
        click.echo(_printable(f"Next: {_from_here(step)}"), err=outcome.listing)


def _from_here(text: str) -> str:
    """Paths below the current folder, as one would type them."""
    with suppress(OSError):  # the folder has been removed
        return re.sub(rf"(?<![^\s']){re.escape(f'{Path.cwd()}{os.sep}')}(?=\w)", "", text)
    return text


def _plain(value: Any) -> Any:
    from decimal import Decimal

    if isinstance(value, Decimal):  # DuckDB's sums of integers
        return int(value) if value == int(value) and abs(value) < 2**63 else float(value)
    return str(value)


def _printable(text: str) -> str:
    """Collected text must not drive the terminal, nor fail in its encoding."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
