"""The subcommands: `fetch`, `serve`, and one for each table."""

import click


def print_note(note: str) -> None:
    """Print `note` to stderr without control characters, which could come from a team name."""
    click.echo("".join(filter(str.isprintable, note)), err=True)
