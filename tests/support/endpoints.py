"""Requests to the pages' HTTP endpoints, through the real scheduler but with no socket."""

import asyncio
from dataclasses import astuple, dataclass
from urllib.parse import urlsplit

from bs4 import BeautifulSoup
from starlette.applications import Starlette

from xwins.pages.site import PAGES
from xwins.ui.server.pages import Timeouts, build_routes


@dataclass
class Response:
    status_code: int
    headers: dict
    body: bytes

    def select(self, selector):
        return BeautifulSoup(self.body, "lxml").select(selector)

    def get_text(self, selector):
        return " ".join(element.get_text() for element in self.select(selector))


def fetch_url(url, headers=(), timeout_seconds=120):
    timeouts = Timeouts(*[timeout_seconds] * len(astuple(Timeouts())))
    app = Starlette(routes=build_routes(PAGES, "", timeouts))
    parts, messages = urlsplit(url.removeprefix(".")), []
    scope = {
        "type": "http",
        "method": "GET",
        "path": parts.path,
        "query_string": parts.query.encode(),
        "headers": [(b"host", b"localhost"), *headers],
    }

    async def send_message(message):
        messages.append(message)

    asyncio.run(app(scope, None, send_message))
    start, *chunks = messages
    received = {name.decode(): value.decode() for name, value in start["headers"]}
    return Response(start["status"], received, b"".join(chunk["body"] for chunk in chunks))
