"""The options that several commands share, and the completion of names."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_args

import click

from rumorgraph.errors import RumorgraphError
from rumorgraph.registry import Registry, unknown_name

Completer = Callable[[click.Context, click.Parameter, str], list[str]]

FILE = click.Path(path_type=Path)
DIR = click.Path(path_type=Path, file_okay=False)

JSON = click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON.")
MEMORY = click.Option(
    ["--memory"],
    metavar="SIZE",
    envvar="RUMORGRAPH_MEMORY",
    help="The most memory to use, 1GB or more. Default: 4GB.",
)
SCHEDULER = click.Option(
    ["--scheduler"],
    metavar="ADDRESS",
    envvar="RUMORGRAPH_SCHEDULER",
    help="Work on this Dask cluster, whose workers see the same folder.",
)

estimate = click.option(
    "--estimate", is_flag=True, help="Send nothing; give the requests, hours and dollars needed."
)
device = click.option(
    "--device",
    metavar="NAME",
    help="Where networks run, such as cpu or cuda. Default: a GPU if there is one.",
)


class OneOf(click.Choice[str]):
    """A choice in any letter case, which guesses what a wrong word was meant to be."""

    def __init__(self, *choices: str) -> None:
        super().__init__(choices, case_sensitive=False)

    def get_invalid_choice_message(self, value: Any, ctx: click.Context | None) -> str:
        return unknown_name("choice", str(value), self.choices)


def given(**options: Any) -> dict[str, Any]:
    """The options that the user gave, so that the rest fall back to the recipe."""
    return {name: value for name, value in options.items() if value is not None and value != ()}


def folder_option(hidden: bool = False) -> click.Option:
    """`-C`, which may come before the command or after it."""
    return click.Option(
        ["-C", "folder"],
        type=DIR,
        metavar="DIR",
        hidden=hidden,
        expose_value=False,
        callback=lambda context, _, path: enter(context, path or Path()),
        help="The workspace's folder. Default: the current one.",
    )


def folder(context: click.Context) -> Path:
    return Path(context.meta.get("folder", "."))


def enter(context: click.Context, path: Path) -> None:
    """Make `path`, which counts from the folder so far, the workspace's folder."""
    context.meta["folder"] = folder(context) / path.expanduser()


def settings(table: str, *reserved: str) -> Callable[..., Any]:
    """`--set KEY=VALUE`. `reserved` names the verb's arguments that are no keys of its table."""

    def parse(_: click.Context, __: click.Parameter, pairs: Sequence[str]) -> dict[str, Any]:
        values = {}
        for pair in pairs:
            name, equals, text = pair.partition("=")
            if not equals:
                raise click.BadParameter(f"{pair!r} is not KEY=VALUE, such as split=random.")
            key = name.strip().replace("-", "_")
            if key in ("ws", *reserved):
                raise click.BadParameter(f"{key} cannot be set this way. See the usage above.")
            values[key] = _value(text)
        return values

    return click.option(
        "--set",
        "settings",
        metavar="KEY=VALUE",
        multiple=True,
        callback=parse,
        help=f"Any key of the recipe's [{table}.NAME]; docs/recipe.md lists them. Repeatable.",
    )


def _value(text: str) -> Any:
    import tomllib

    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text.strip()  # a word without quotes


def _completer(names: Callable[[click.Context], Iterable[str]]) -> Completer:
    def complete(context: click.Context, _: click.Parameter, begun: str) -> list[str]:
        try:
            return [name for name in names(context) if name.startswith(begun)]
        except (RumorgraphError, OSError):  # a message would land in the line being typed
            return []

    return complete


def names_in(target: str) -> Completer:
    """Completes the names of a Registry or a Literal, which is imported only then."""

    def names(_: click.Context) -> Iterable[str]:
        found = resolve_name(f"rumorgraph.{target}")
        return found.names() if isinstance(found, Registry) else get_args(found)

    return _completer(names)


@_completer
def graph_sets(context: click.Context) -> Iterable[str]:
    return sorted(path.parent.name for path in folder(context).glob("graphs/*/manifest.json"))


@_completer
def versions(context: click.Context) -> Iterable[str]:
    from rumorgraph.store.versions import all_versions
    from rumorgraph.workspace import Workspace

    with Workspace(folder(context)).store.journal() as journal:
        return list(all_versions(journal))


models = names_in("validation.models:MODELS")
split = click.option(
    "--split",
    metavar="METHOD",
    shell_complete=names_in("graphs.splits.options:Method"),
    help="How stories are shared between training, validation and test: temporal, grouped, event, "
    "publisher, user, random or published.",
)
