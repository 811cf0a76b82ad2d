"""Previews, compression and health, under a sub-path."""

import gzip
import html
import json
import re
import struct
import time
import urllib.error
import urllib.request

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.core.sources.loopback import Loopback
from tests.support import browser
from tests.support.pages import open_page
from xwins.pages.site import PAGES

NAME = '"><script>$x^$</script>'


@pytest.fixture(scope="module")
def server(tmp_path_factory, cache_directories):
    directory = tmp_path_factory.mktemp("leagues")
    quoted = NAME.replace('"', '""')
    (directory / "odd 2024.csv").write_text(f'home,away,hs,as\n"{quoted}",B,5,3\n')
    environment = {
        "XWINS_CACHE": str(cache_directories["totals"]),
        "XWINS_GAMELOGS": "",
        "XWINS_LEAGUES": str(directory),
        "STREAMLIT_SERVER_BASE_URL_PATH": "baseball",
    }
    with browser.run_server(environment) as process:
        yield process


def fetch_bytes(url, **headers):
    """Return the body, retrying while the server answers 503 because a worker is still busy."""
    request = urllib.request.Request(url, headers=headers)
    deadline = time.monotonic() + 60
    while True:
        try:
            with urllib.request.urlopen(request, timeout=60) as response:
                return response.read()
        except urllib.error.HTTPError as error:
            if error.code != 503 or time.monotonic() > deadline:
                raise


def fetch_preview_tags(url, **headers):
    tags = re.findall(
        r'<meta property="og:([a-z:_]+)" content="([^"]*)">', fetch_bytes(url, **headers).decode()
    )
    return {name: html.unescape(value) for name, value in tags}


def test_server_is_healthy_and_listens_on_loopback_only(server):
    assert fetch_bytes(f"{server.url}/health") == b"ok"
    listening = [
        c.laddr.ip for c in psutil.Process(server.pid).net_connections() if c.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "path",
    [
        *(f"/{page.path}?season=2012&team=BAL" for page in PAGES if page.path != "compare"),
        "/transitions?season=2012&team=BAL&states=3&years=1950-2000",
        "/weibull?data=sample&components=1",
        "/forecast?data=sample&tab=next-year",
        "/compare?years=2012",
    ],
)
def test_preview_description_is_the_page_headline(server, path):
    assert fetch_preview_tags(server.url + path)["description"].endswith(open_page(path).answer)


@pytest.mark.slow
def test_foreign_origin_is_rejected_without_an_outbound_request(tmp_path):
    proxy = Loopback()  # Anything that the server asked of the internet would come here.
    environment = {"XWINS_CACHE": str(tmp_path), "http_proxy": proxy.url, "https_proxy": proxy.url}
    with browser.run_server(environment) as process, pytest.raises(InvalidStatus):
        connect(f"ws{process.url[4:]}/_stcore/stream", origin="https://example.org", proxy=None)
    proxy.close()
    assert proxy.requests == []


def test_preview_has_a_title_and_an_image(server):
    tags = fetch_preview_tags(f"{server.url}/team?season=2012&team=BAL")
    assert tags["title"] == "2012 Orioles · Team explorer · xwins"
    image = fetch_bytes(tags["image"])
    assert struct.unpack(">II", image[16:24]) == (1200, 630)
    assert image != fetch_bytes(fetch_preview_tags(f"{server.url}/?season=2012&team=BAL")["image"])
    proxied = fetch_preview_tags(
        f"{server.url}/team?team=BAL", Host="example.org", **{"X-Forwarded-Proto": "https"}
    )
    assert proxied["image"] == "https://example.org/baseball/preview.png?team=BAL&page=team"


def test_preview_escapes_team_names(server):
    url = f"{server.url}/team?data=odd+2024"
    assert NAME in fetch_preview_tags(url)["title"]
    assert NAME.encode() not in fetch_bytes(url)
    assert fetch_bytes(fetch_preview_tags(url)["image"]).startswith(b"\x89PNG")


def test_upload_has_no_preview(server):
    assert fetch_preview_tags(f"{server.url}/team?data=upload&team=Otters") == {}


@pytest.mark.parametrize("query", ["season=" + "9" * 5000, "team=%00%ff"], ids=["season", "team"])
def test_invalid_query_gets_a_preview_that_says_so(server, query):
    tags = fetch_preview_tags(f"{server.url}/team?{query}")
    assert re.search("is not a season|There is no team", tags["description"])
    assert fetch_bytes(tags["image"]).startswith(b"\x89PNG")


def test_scripts_are_compressed_if_accepted(server):
    script = re.search(r'\./(static/js/PlotlyChart[^"]+)', fetch_bytes(f"{server.url}/").decode())[
        1
    ]
    plain, compressed, declined = (
        fetch_bytes(f"{server.url}/{script}", **{"Accept-Encoding": encoding})
        for encoding in ("identity", "gzip", "gzip;q=0")
    )
    assert gzip.decompress(compressed) == plain == declined
    assert len(compressed) < len(plain) / 3


def test_robots_txt_and_icons_are_real_files(server):
    for url in (server.url, server.url.removesuffix("/baseball")):
        assert fetch_bytes(f"{url}/robots.txt").startswith(b"User-agent: *")
        assert fetch_bytes(f"{url}/favicon.ico").startswith(b"\0\0\1\0")
    assert (
        fetch_bytes(f"{server.url}/favicon.png")
        == (browser.ROOT / "ui/static/public/favicon.png").read_bytes()
    )


def test_pages_advertise_our_openapi_document(server):
    document = fetch_bytes(f"{server.url}/team").decode()
    assert '<link rel="service-desc" href="./api/openapi.json"' in document
    assert "_stcore/agent" not in document
    assert json.loads(fetch_bytes(f"{server.url}/api/openapi.json"))["info"]["title"] == "xwins"
