"""Two replicas behind nginx, set up as docs/hosting.md says."""

import contextlib
import re
import shutil
import subprocess
import time

import psutil
import pytest

from tests.support import browser
from tests.support.browser import ROOT, load_page, wait_until_rendered

VIEW = "conditional?data=sample&season=2020&team=ALD"


@contextlib.contextmanager
def run_nginx(directory, replicas):
    guide = (ROOT / "docs" / "hosting.md").read_text("utf-8")
    site, port = re.search(r"```nginx\n(.*?)```", guide, re.DOTALL)[1], browser.find_free_port()
    http_port = browser.find_free_port()
    certificate = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=xwins "
        "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run(certificate.split(), cwd=directory, check=True, capture_output=True)
    for documented, replacement in {
        "listen 80": f"listen 127.0.0.1:{http_port}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "https://$host": f"https://$host:{port}",
        "/etc/ssl/xwins": str(directory),
        "/var/cache/nginx": str(directory / "proxied"),
    }.items():
        site = site.replace(documented, replacement)
    for documented_port, replica in zip((8501, 8502), replicas, strict=True):
        site = site.replace(f"127.0.0.1:{documented_port}", replica.url.split("/")[2])
    temp_paths = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (directory / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {} "
        f"http {{ access_log off; {temp_paths} {site} }}"
    )
    with subprocess.Popen(["nginx", "-p", directory, "-e", "log", "-c", "nginx.conf"]) as proxy:
        try:
            while proxy.poll() is None and not (directory / "pid").exists():
                time.sleep(0.05)
            yield f"http://127.0.0.1:{http_port}/xwins"
        finally:
            proxy.kill()


def has_reader(replica):
    return any(
        link.status == "ESTABLISHED" for link in psutil.Process(replica.pid).net_connections()
    )


@pytest.mark.slow
@pytest.mark.skipif(
    not (shutil.which("nginx") and shutil.which("openssl") and browser.find_chromium()),
    reason="nginx, OpenSSL or Chromium is not installed",
)
def test_replicas_share_a_cache_and_killing_one_loses_nothing(tmp_path):
    settings = {"XWINS_CACHE": str(tmp_path / "cache"), "STREAMLIT_SERVER_BASE_URL_PATH": "xwins"}
    with contextlib.ExitStack() as stack:
        replicas = [stack.enter_context(browser.run_server(settings)) for _ in range(2)]
        site = stack.enter_context(run_nginx(tmp_path, replicas))
        chromium = stack.enter_context(browser.launch_chromium())
        page = chromium.new_page()

        def read_figures(url):
            load_page(page, f"{url}/{VIEW}")
            return page.locator("h1").inner_text(), page.locator("table").inner_text()

        def list_replay_times():
            results = (tmp_path / "cache" / "results").glob("*.pickle.gz")
            return [file.stat().st_mtime_ns for file in results if b"Replays" in file.read_bytes()]

        first, saved = read_figures(replicas[0].url), list_replay_times()
        assert "of 1,000 replays" in first[0]
        assert read_figures(replicas[1].url) == first
        page.close()
        page = chromium.new_page(ignore_https_errors=True)
        assert read_figures(site) == first
        assert list_replay_times() == saved != [], "the second replica computed nothing"

        view_url = page.url
        assert view_url.startswith("https://")
        image = page.locator('meta[property="og:image"]').get_attribute("content")
        assert image.startswith(view_url.partition("conditional")[0])

        [serving] = [replica for replica in replicas if has_reader(replica)]
        serving.kill()
        page.wait_for_timeout(1000)
        page.get_by_role("navigation", name="Pages").get_by_role("link", name="Team").click()
        page.get_by_role("heading", name="The 2020 Otters won").wait_for(timeout=60_000)
        wait_until_rendered(page)
        load_page(page, view_url)
        assert page.locator("table").inner_text() == first[1]

        data = f"{site}/api/wins.csv?data=sample"
        fresh, again = page.request.get(data), page.request.get(data)
        assert [fresh.headers["x-cache"], again.headers["x-cache"]] == ["MISS", "HIT"]
        assert again.text().startswith("season,team,")
