"""Processes on one cache compute nothing twice, even for concurrent requests."""

import collections
import contextlib
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.support import browser
from tests.ui.server.test_replicas import run_nginx

# Logs each saved result, which is a rename. As `sitecustomize`, it also runs in workers.
AUDIT_HOOK = """
import os, sys

def log_rename(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(".pickle.gz"):
        with open(os.path.join(os.path.dirname(__file__), "saved"), "a") as log:
            log.write(f"{os.environ['REPLICA']} {arguments[1]}\\n")

sys.addaudithook(log_rename)
"""


@pytest.mark.slow
@pytest.mark.skipif(
    not (shutil.which("nginx") and shutil.which("openssl")),
    reason="nginx or OpenSSL is not installed",
)
@pytest.mark.filterwarnings("ignore::urllib3.exceptions.InsecureRequestWarning")
def test_replicas_behind_nginx_share_the_work(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(AUDIT_HOOK)
    settings = {
        "XWINS_CACHE": str(tmp_path / "cache"),
        "STREAMLIT_SERVER_BASE_URL_PATH": "xwins",
        "PYTHONPATH": str(tmp_path),
    }

    def fetch_rows(site, seasons):
        url = f"{site}/api/conditional.json?data=sample&season={seasons}"
        while (response := requests.get(url, verify=False, timeout=60)).status_code == 503:
            pass
        return [row for row in response.json() if row["season"] == 2020]

    with contextlib.ExitStack() as stack:
        a, b = (stack.enter_context(browser.run_server(settings | {"REPLICA": n})) for n in "ab")
        site = stack.enter_context(run_nginx(tmp_path, [a, b]))
        # Also request each replica directly, since nginx may route one client to one replica.
        sites, seasons = [a.url, b.url, site], ["2019-2021", "2019-2022", "2018-2021"]
        with ThreadPoolExecutor(3) as threads:
            first, second, third = threads.map(fetch_rows, sites, seasons)
    assert first == second == third != []
    saved = [line.split(maxsplit=1) for line in (tmp_path / "saved").read_text().splitlines()]
    assert {replica for replica, _ in saved} == {"a", "b"}
    assert set(collections.Counter(file for _, file in saved).values()) == {1}
