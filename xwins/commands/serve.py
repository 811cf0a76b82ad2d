"""Serve the dashboard."""

import os
from pathlib import Path

import click
lazy from streamlit.web import cli

from xwins import pages
from xwins.core.settings import MAX_WORKERS, get_settings
from xwins.ui.server import WORKER_MODULES
lazy from xwins.core import jobs


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="By default, the first free from 8501.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--workers",
    type=click.IntRange(1, MAX_WORKERS),
    help="The number of worker processes. By default, XWINS_WORKERS or 2.",
)
def command(port: int | None, host: str, workers: int | None) -> None:
    """Serve the dashboard."""
    if workers:
        os.environ["XWINS_WORKERS"] = str(workers)
    get_settings()  # An invalid setting must stop the server, not fail each page.
    jobs.scheduler.start(preload=WORKER_MODULES)  # Their imports overlap the server's own.
    app_path = Path(pages.__path__[0]).parent / "app.py"
    browser_host = "localhost" if host in ("0.0.0.0", "::") else host
    options = [f"--server.address={host}", f"--browser.serverAddress={browser_host}"]
    options += [f"--server.port={port}"] if port else []
    cli.main(["run", str(app_path), *options], standalone_mode=False)
