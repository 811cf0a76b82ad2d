"""Builds the click command of a table from its declaration."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import click

from xwins.commands import print_note
from xwins.core.cache import cached_on_disk, unwrap_outcome
from xwins.core.settings import get_setting_variables
from xwins.core.sources.store import compute_fingerprint
from xwins.core.tables.registry import load_table
lazy from xwins.core import export
lazy from xwins.core.table_api.options import format_flag
lazy from xwins.core.table_api.table import Table

_IGNORE_ARGUMENTS = {"ignore_unknown_options": True, "allow_extra_args": True}


class CommandOutput(NamedTuple):
    stdout: str | bytes  # CSV and JSON are UTF-8 bytes, whatever the console's code page is.
    notes: list[str]

    def print(self) -> None:
        click.echo(self.stdout, nl=False)
        for note in self.notes:
            print_note(note)


def build_table_command(name: str, arguments: Sequence[str]) -> click.Command:
    """Return the command of the table `name`, to be invoked with `arguments`.

    The output is cached by `arguments`, so a repeated command does not import the table.
    """
    call = _render_arguments.deferred(
        compute_fingerprint(), get_setting_variables(), name, arguments
    )
    if any(argument.startswith("--season") for argument in arguments):  # Else never cached.
        with contextlib.suppress(KeyError):
            return click.Command(name, _IGNORE_ARGUMENTS, unwrap_outcome(call.lookup()).print)
    table = load_table(name)

    def run_command(output_format: str, **values: Any) -> None:
        if table.is_cacheable(table.validate_arguments(**values)):
            call.result().print()
        else:
            _render_output(table, output_format, **values).print()

    return _TableCommand(
        name, callback=run_command, params=_build_parameters(table), help=table.description
    )


@cached_on_disk
def _render_arguments(
    data_fingerprint: str, environment: Mapping[str, str], name: str, arguments: Sequence[str]
) -> CommandOutput:
    """`data_fingerprint` and `environment` only contribute to the cache key."""
    table = load_table(name)
    parser = click.Command(name, params=_build_parameters(table))
    return _render_output(table, **parser.make_context(name, list(arguments)).params)


def _render_output(table: Table, output_format: str, **values: Any) -> CommandOutput:
    rows = table.compute(table.validate_arguments(**values)).rows
    notes = rows.attrs.pop("notes")
    if output_format == "table":
        return CommandOutput(export.to_text(rows, table.formatters), notes)
    return CommandOutput(export.SERIALIZERS[output_format](rows).encode(), notes)


def _build_parameters(table: Table) -> list[click.Parameter]:
    format_option = click.Option(
        ["--format", "output_format"],
        type=click.Choice(["table", *export.SERIALIZERS], case_sensitive=False),
        default="table",
        help="csv and json are unrounded.",
    )
    return [format_option, *(_build_click_option(table, name) for name in table.options)]


def _build_click_option(table: Table, name: str) -> click.Option:
    """Return an option that passes its text through, since `Table` validates the values."""
    option, default, flag = table.options[name], table.defaults[name], format_flag(name)
    if option.is_flag and default is not False:
        flag += f"/--no-{flag.removeprefix('--')}"
    return click.Option(
        [flag, name],
        type=click.BOOL if option.is_flag else click.STRING,
        default=default,
        show_default=bool(default),
        is_flag=option.is_flag or None,
        multiple=option.repeatable,
    )


class _TableCommand(click.Command):
    """Describes its options only for `--help`, because their JSON Schema is slow to build."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        table = load_table(str(self.name))
        for parameter in self.params:
            if isinstance(parameter, click.Option) and (name := parameter.name) in table.options:
                option, choices = table.options[name], table.get_choices(name)
                parameter.metavar = f"[{'|'.join(choices)}]" if choices else option.metavar
                parameter.help = option.description + " May be repeated." * option.repeatable
                if value_range := table.describe_range(name):
                    parameter.help += f" [{value_range}]"
        super().format_options(ctx, formatter)
