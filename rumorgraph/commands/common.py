"""What all commands share: `--json`, the workspace, and how results and errors are shown.

Modules here import nothing heavy at the top, so that `--help` is quick.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rumorgraph.errors import RumorgraphError

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace


_MEMORY = click.Option(
    ["--memory"],
    metavar="SIZE",
    envvar="RUMORGRAPH_MEMORY",
    help="Spill to disk to stay near this. Default: 4GB.",
)
_SCHEDULER = click.Option(
    ["--scheduler"],
    metavar="ADDRESS",
    envvar="RUMORGRAPH_SCHEDULER",
    help="Run shards on this Dask cluster, whose workers see the same folder.",
)
_RESOURCES: dict[str, tuple[click.Option, ...]] = dict.fromkeys(
    ("import", "label"), (_MEMORY,)
) | dict.fromkeys(("build", "export", "run", "refresh"), (_MEMORY, _SCHEDULER))


@dataclass
class Outcome:
    data: Any  # printed under --json
    lines: Sequence[str]  # printed otherwise: what was done and what was skipped
    next: str | None = None  # the arguments of the command that usually follows
    exit_code: int = 0


def workspace(path: Path | None = None) -> "Workspace":
    """The workspace that -C names, or the one at `path` inside it."""
    from rumorgraph.workspace import Workspace

    return Workspace(_folder() / (path or ""))


def command(*examples: str, name: str | None = None) -> Callable[..., click.Command]:
    """Make a command of a function that returns an Outcome."""
    epilog = "\b\nExamples:\n" + "\n".join(f"  rumorgraph {example}" for example in examples)

    def decorate(function: Callable[..., Outcome]) -> click.Command:
        resources = _RESOURCES.get(name or function.__name__, ())

        @wraps(function)
        def run(as_json: bool, **options: Any) -> None:
            try:
                if resources:
                    from rumorgraph.resources import configure

                    configure(options.pop("memory"), options.pop("scheduler", None))
                outcome = function(**options)
            except RumorgraphError as error:
                raise click.ClickException(_printable(str(error))) from error
            except Exception as error:
                if message := _about_the_machine(error):
                    raise click.ClickException(_printable(message)) from error
                raise
            _show(outcome, as_json)
            click.get_current_context().exit(outcome.exit_code)

        made = click.command(name, epilog=epilog)(run)
        made.params += resources
        made.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print JSON."))
        return made

    return decorate


def settings(function: Callable[..., Any]) -> Callable[..., Any]:
    """`--set KEY=VALUE`, for the recipe's keys that have no option of their own."""
    return click.option(
        "--set",
        "settings",
        metavar="KEY=VALUE",
        multiple=True,
        callback=_parse_settings,
        help="Any key of the recipe's table for this command. Repeatable.",
    )(function)


def given(**options: Any) -> dict[str, Any]:
    """The options that the user gave, so that the rest fall back to the recipe."""
    return {name: value for name, value in options.items() if value is not None and value != ()}


def counts(values: Mapping[str, int]) -> str:
    """{"posts": 1200, "users": 3} as "1,200 posts, 3 users"."""
    return ", ".join(f"{count:,} {name}" for name, count in values.items()) or "none"


def reasons(title: str, values: Mapping[str, int]) -> list[str]:
    """A titled list of counts, or nothing if there are none."""
    lines = [f"  {count:>9,}  {reason}" for reason, count in values.items() if count]
    return [f"{title}:", *lines] if lines else []


def table(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """Rows as aligned columns under a header."""
    if not rows:
        return []
    cells = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    widths = [min(max(map(len, column)), 60) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]


def _cell(value: Any) -> str:
    return "-" if value is None else " ".join(str(value).split())


def _about_the_machine(error: Exception) -> str | None:
    """A message for a failure of the disk or of memory. Anything else is a fault of ours."""
    import sqlite3

    import duckdb

    if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
        return "There is not enough memory. Raise --memory, or work on less at a time."
    if isinstance(error, OSError) and error.filename:
        return f"{error.strerror}: {error.filename}"
    if isinstance(error, OSError | sqlite3.OperationalError | duckdb.IOException):
        return (
            f"A file could not be read or written: {error}. Check the disk's free space and "
            "run the command again; what was committed is kept."
        )
    return None


def _folder() -> Path:
    return Path(click.get_current_context().find_root().params["folder"])


def _parse_settings(_: click.Context, __: click.Parameter, pairs: Sequence[str]) -> dict[str, Any]:
    import tomllib

    values = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} is not KEY=VALUE")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text  # a word without quotes
        values[key.strip().replace("-", "_")] = value
    return values


def _show(outcome: Outcome, as_json: bool) -> None:
    if as_json:
        import orjson  # writes NaN as null, where the standard library writes invalid JSON

        click.echo(orjson.dumps(outcome.data, _plain, orjson.OPT_SERIALIZE_NUMPY))
        return
    for line in outcome.lines:
        click.echo(_printable(line))
    if outcome.next:
        import shlex

        folder = _folder()
        where = (
            "" if folder == Path() or "-C " in outcome.next else f"-C {shlex.quote(str(folder))} "
        )
        click.echo(f"Next: rumorgraph {where}{outcome.next}")


def _plain(value: Any) -> Any:
    from decimal import Decimal

    if isinstance(value, Decimal):  # DuckDB's sums of integers
        return int(value) if value == int(value) and abs(value) < 2**63 else float(value)
    return str(value)


def _printable(text: str) -> str:
    """Collected text must not drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
