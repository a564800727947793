"""The `rumorgraph` command."""

import click

from rumorgraph.commands import (
    building,
    collecting,
    exporting,
    importing,
    inspecting,
    labelling,
    options,
    refreshing,
    reviewing,
    running,
    validating,
    versioning,
)  # fmt: skip

SECTIONS = {
    "Start": [running.demo, running.init, running.run],
    "Gather and label": [collecting.collect, importing.import_, labelling.label, reviewing.review],
    "Make and use graphs": [
        building.build, validating.validate, validating.predict, exporting.export,
    ],
    "Maintain": [
        refreshing.refresh, versioning.release, versioning.diff, refreshing.restore,
        versioning.forget,
    ],
    "Look inside": [
        inspecting.status, reviewing.explain, inspecting.sql, building.triples, exporting.identify,
    ],
}  # fmt: skip

_EPILOG = """\b
New here? This needs no key and no network:
  rumorgraph demo
`rumorgraph COMMAND --help` has each command's options and examples."""


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{each.name:{width}}", each.get_short_help_str(90)) for each in commands]
                )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for argument in args:
            if any("\ud800" <= character <= "\udfff" for character in argument):
                ctx.fail(f"{argument!a} is not UTF-8 text. Rename it, or set a UTF-8 locale.")
        return super().parse_args(ctx, args)


def _print_completion(context: click.Context, _: click.Parameter, shell: str | None) -> None:
    from click.shell_completion import shell_complete

    if shell and not context.resilient_parsing:
        script = f"{shell}_source"
        context.exit(shell_complete(main, {}, "rumorgraph", "_RUMORGRAPH_COMPLETE", script))


@click.group(
    cls=Commands,
    commands=[command for commands in SECTIONS.values() for command in commands],
    params=[options.folder_option()],
    epilog=_EPILOG,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--completion",
    type=options.OneOf("bash", "zsh", "fish"),
    is_eager=True,
    expose_value=False,
    callback=_print_completion,
    help="Print the script that makes Tab complete commands, options and names. For Bash, put "
    'this in ~/.bashrc: eval "$(rumorgraph --completion bash)"',
)
@click.version_option(package_name="rumorgraph")
def main() -> None:
    """Build, refresh, audit and export labelled misinformation graph datasets."""
