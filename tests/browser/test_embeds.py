"""Charts that leave the site: framed in another site's page, and saved as images."""

import io
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit
from xml.etree import ElementTree

import matplotlib.image
import pytest
from playwright.sync_api import expect

from tests.support.browser import click_share_action, download_file, follow_url, load_page

pytestmark = pytest.mark.slow

MARKUP_NAME = "\"></title><img src=x onerror='top.isInjected=1'>&amp; $x$ %{y}"
SHORT_NAME = "<a href=x>b</a>"  # Whole even where a chart shortens its labels.
_QUOTED_NAME = MARKUP_NAME.replace('"', '""')
SCORES = "date,home,away,hs,as\n" + "".join(
    f'2024-05-{day:02},"{_QUOTED_NAME}",{SHORT_NAME},{day % 7 + 2},{day % 2 * 9}\n'
    for day in range(1, 13)
    if day % 7 + 2 != day % 2 * 9
)


@pytest.fixture
def open_host_page(page, tmp_path):
    """Returns a function that serves HTML on another port, opens it and returns its frame."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()

        def open_page(code):
            (tmp_path / "index.html").write_text(f"<!doctype html><meta charset=utf-8>{code}")
            page.goto(f"http://127.0.0.1:{server.server_port}/")
            frame = page.locator("iframe").element_handle().content_frame()
            frame.wait_for_selector(".js-plotly-plot .trace", state="attached")
            return frame

        yield open_page
        server.shutdown()


def read_embed_code(page):
    click_share_action(page, "Embed code")
    return page.get_by_role("textbox", name="Embed code").input_value()


def extract_text(svg):
    texts = ElementTree.fromstring(svg).iterfind(".//{*}text")
    return " ".join("".join(text.itertext()) for text in texts)


def test_a_chart_saves_three_ways_and_embeds_in_another_site(site, page, open_host_page):
    load_page(page, f"{site}/?season=2012&league=AL&utm_source=feed&unused=1")
    answer = page.locator("h1").inner_text()
    for choice, size in [("Wide PNG", (1080, 1920)), ("Square PNG", (1440, 1440))]:
        name, png = download_file(page, choice)
        pixels = matplotlib.image.imread(io.BytesIO(png))
        assert name.startswith("xwins-mlb-2012-")
        assert pixels.shape[:2] == size
        middle = pixels[size[0] // 3 : -size[0] // 3, :, :3]
        assert (middle.max(axis=2) - middle.min(axis=2)).max() > 0.3  # The chart, in color.
    name, svg = download_file(page, "SVG")
    assert name.endswith(".svg")
    for text in ("2012", "· AL", "Orioles", "xwins · 2012"):
        assert text in extract_text(svg)

    code, requests, sockets = read_embed_code(page), [], []
    page.goto("about:blank")
    page.on("request", lambda request: requests.append(request.url))
    page.on("websocket", sockets.append)
    frame = open_host_page(code)
    assert frame.locator("h1").inner_text() == answer
    assert frame.locator(".note").count() == 0
    assert not sockets
    # An embed that is not ready yet reloads itself, so its URL may be requested more than once.
    site_urls = {url for url in requests if not url.startswith(page.url)}
    assert sorted(urlsplit(url).path.split("/")[:4] for url in site_urls) == [
        ["", "baseball", "embed", "league"],
        ["", "baseball", "embed", "scripts"],
    ]
    back = frame.get_by_role("link", name="Open in xwins").evaluate("link => link.href")
    assert back.startswith(f"{site}/?")
    assert dict(parse_qsl(urlsplit(back).query)).items() >= {("season", "2012"), ("league", "AL")}

    for width in (280, 1100):
        page.set_viewport_size({"width": width, "height": 900})
        frame.wait_for_function(
            """width => innerWidth == width - 16
                && document.documentElement.scrollWidth <= innerWidth
                && innerWidth - document.querySelector(".main-svg").clientWidth < 45""",
            arg=width,
        )
    for scheme, color in [("dark", "rgb(18, 22, 28)"), ("light", "rgb(253, 252, 250)")]:
        page.emulate_media(color_scheme=scheme)
        expect(frame.locator("html")).to_have_css("background-color", color)


def test_markup_names_stay_text(server, site, page, open_host_page):
    (server.leagues_directory / "odd.csv").write_text(SCORES)
    query = urlencode({"data": "odd", "team": MARKUP_NAME})
    load_page(page, f"{site}/?{query}")
    _, svg = download_file(page, "SVG")
    assert SHORT_NAME in extract_text(svg)
    assert not [*ElementTree.fromstring(svg).iterfind(".//{*}a")]

    follow_url(page, f"./team?{query}")
    assert MARKUP_NAME in extract_text(download_file(page, "SVG")[1])
    frame = open_host_page(read_embed_code(page))
    assert page.locator("body *").count() == 1
    assert MARKUP_NAME in page.locator("iframe").get_attribute("title")
    assert MARKUP_NAME in frame.locator("h1").inner_text()
    assert frame.locator("img").count() == 0

    frame.goto(f"{site}/embed/league?{query}")
    expect(frame.locator(".js-plotly-plot")).to_contain_text(SHORT_NAME)
    assert frame.locator("figure a, img").count() == 0

    head = page.request.get(f"{site}/team?{query}").text()
    tags = page.evaluate(
        """text => [...new DOMParser().parseFromString(text, "text/html")
            .querySelectorAll('img, [property="og:description"]')].map(tag => tag.content)""",
        head,
    )
    assert [MARKUP_NAME in tag for tag in tags] == [True]
