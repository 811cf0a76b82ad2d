"""Installed into a fresh environment, and run from another folder. These need pip's index."""

import os
import shutil
import subprocess
import sys
import venv

import psutil
import pytest

from tests.support import browser
from tests.support.browser import ROOT

pytestmark = pytest.mark.slow

# No `__main__` guard. The last call is made to use worker processes, however quick it is.
ANALYSIS = """
import sys
import core, pages, xwins
from xwins.core.jobs import batches
print(xwins.luck(2012, team="BAL")["luck"].round(2).item())
assert core.MINE and pages.MINE and xwins.charts.team(2012, team="BAL").data
batches.PARALLEL_THRESHOLD_SECONDS = 0
assert len(xwins.weibull("2020-2025", data="sample")) == 72 and "streamlit" not in sys.modules
print("workers" if "loky" in sys.modules else "alone")
"""
NOTEBOOK = """
from pathlib import Path
from jupyter_client.manager import run_kernel
with run_kernel() as kernel:
    kernel.execute_interactive(Path("analysis.py").read_text(), timeout=200)
"""


def test_an_installed_copy_serves_the_themed_dashboard_on_loopback(tmp_path):
    if not browser.find_chromium() or not shutil.which("git"):
        pytest.skip("Chromium or git is not installed")
    venv.create(tmp_path / "env", with_pip=True)
    bin_directory = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    # pip builds the wheel from the last commit.
    requirements = f"git+{ROOT.as_uri()}", "ipykernel"
    subprocess.run(
        [bin_directory / "pip", "-q", "install", "--no-compile", *requirements], check=True
    )
    assert not list((tmp_path / "env").glob("**/site-packages/core"))
    assert list((tmp_path / "env").glob("**/site-packages/xwins/py.typed"))

    (tmp_path / "core.py").write_text("MINE = True")
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages" / "__init__.py").write_text("MINE = True")
    (tmp_path / "analysis.py").write_text(ANALYSIS)
    (tmp_path / "notebook.py").write_text(NOTEBOOK)
    for script in ("analysis.py", "notebook.py"):
        environment = os.environ | {"XWINS_CACHE": str(tmp_path / f"cache-{script}")}
        process = subprocess.run(
            [bin_directory / "python", script],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert process.stdout.split() == ["11.25", "workers"], process.stderr

    command = [bin_directory / "xwins", "serve", "--port"]
    with browser.run_server({}, command, tmp_path) as server, browser.launch_chromium() as chromium:
        page, requests = chromium.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        browser.load_page(page, f"{server.url}/conditional?season=2012&team=BAL")
        assert "The 2012 Orioles won 93 games" in page.locator("h1").inner_text()
        assert "of 1,000 replays" in page.locator("h2").first.inner_text()
        background = page.evaluate(
            "getComputedStyle(document.querySelector('.stApp')).backgroundColor"
        )
        assert background == "rgb(253, 252, 250)"
        assert all(url.startswith((server.url, "data:", "blob:")) for url in requests)
        connections = psutil.Process(server.pid).net_connections()
        assert [
            connection.laddr.ip for connection in connections if connection.status == "LISTEN"
        ] == ["127.0.0.1"]
