"""The `xwins` command group and its error handling."""

import gc
import os
import signal
import sys
from typing import NoReturn

import click

from xwins.core.environment import configure_libraries
from xwins.core.errors import Error, UserError
from xwins.core.tables.registry import TABLES
lazy from xwins.commands.fetch import command as fetch
lazy from xwins.commands.serve import command as serve
lazy from xwins.commands.table import build_table_command

_SUMMARIES = {name: entry.summary for name, entry in TABLES.items()} | {
    "fetch": "Download game scores into the cache.",
    "serve": "Serve the dashboard.",
}


class _LazyGroup(click.Group):
    """A group that imports only the subcommand that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_SUMMARIES)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(sorted(_SUMMARIES.items()))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        ctx.meta["arguments"] = args[1:]
        return super().resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUMMARIES:
            names = ", ".join(self.list_commands(ctx))
            raise UserError(f"There is no command {cmd_name!r}; use one of {names}.")
        # Imports allocate many objects and no garbage; collection would add 10% to a short run.
        gc.disable()
        try:
            if cmd_name in TABLES:
                return build_table_command(cmd_name, ctx.meta.get("arguments", ()))
            return fetch if cmd_name == "fetch" else serve
        finally:
            gc.freeze()
            gc.enable()


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="xwins")
@click.pass_context
def xwins(context: click.Context) -> None:
    """How many games a baseball team should have won. With no command, serves the dashboard."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_DFL:  # Set by `__main__`.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        context.call_on_close(lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    if context.invoked_subcommand is None:
        context.invoke(serve)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. An error prints one line to stderr and exits with a non-zero status."""
    configure_libraries()
    try:
        xwins.main(arguments, prog_name="xwins", standalone_mode=False)
    except Error as error:
        _exit_with_error(str(error), 1)
    except click.ClickException as error:
        _exit_with_error(error.format_message(), 2)
    except click.Abort:
        _exit_with_error("Stopped.", 130)
    except MemoryError:
        _exit_with_error("There is not enough memory.", 1)
    except OSError as error:
        _discard_unwritable_output()
        _exit_with_error(f"The command could not finish: {error}", 1)


def _discard_unwritable_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:  # Python would retry the flush at exit, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _exit_with_error(message: str, status: int) -> NoReturn:
    click.echo(f"xwins: {' '.join(message.split())}", err=True)
    sys.exit(status)
