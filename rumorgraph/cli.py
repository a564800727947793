"""The `rumorgraph` command."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import click

from rumorgraph import commands


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option(
    "-C",
    "folder",
    type=click.Path(path_type=Path),
    default=".",
    metavar="DIR",
    help="The workspace's folder. Default: the current one.",
)
@click.version_option(package_name="rumorgraph")
def main(folder: Path) -> None:
    """Build, refresh, audit and export labelled misinformation graph datasets."""


# Commands are found, not listed, so that adding one touches one file.
for module in iter_modules(commands.__path__):
    for value in vars(import_module(f"{commands.__name__}.{module.name}")).values():
        if isinstance(value, click.Command):
            main.add_command(value)
