"""A server on loopback that stands in for every source."""

import http.server
import json
import threading
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

HANG = object()
ERROR_PAGE = b"<!doctype html><html><body><h1>Something went wrong</h1></body></html>"


@dataclass
class Reply:
    """A response with headers. It becomes a 304 if a request's validator matches one of them."""

    body: bytes = ERROR_PAGE
    status: int = 200
    headers: dict = field(default_factory=dict)


class Loopback(http.server.ThreadingHTTPServer):
    """`answers` maps the start of a path to bytes, JSON, a status, a `Reply`, `HANG`, or a
    function of the path and query that returns one of those. Anything else is a 404.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.requests, self.delay = {}, [], 0
        self.statuses = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def count_requests(self, path_prefix):
        return sum(path.startswith(path_prefix) for path in self.requests)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        url, answers = urlsplit(self.path), self.server.answers
        self.server.requests.append(url.path)
        time.sleep(self.server.delay)
        starts = sorted(filter(url.path.startswith, answers), key=len)
        response = answers[starts[-1]] if starts else 404
        if callable(response):
            response = response(url.path, dict(parse_qsl(url.query)))
        if response is HANG:
            self.server.closing.wait()
            return
        reply = _build_reply(response)
        if self._matches_validator(reply):
            reply = Reply(b"", 304)
        self.server.statuses.append(reply.status)
        self.send_response(reply.status)
        for name, value in (reply.headers | {"Content-Length": len(reply.body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body)

    def _matches_validator(self, reply):
        if etag := self.headers["If-None-Match"]:
            return etag == reply.headers.get("ETag")
        date = self.headers["If-Modified-Since"]
        return date is not None and date == reply.headers.get("Last-Modified")

    def log_message(self, *_):
        pass


def _build_reply(response):
    if isinstance(response, Reply):
        return response
    if isinstance(response, int):
        return Reply(status=response)
    return Reply(response if isinstance(response, bytes) else json.dumps(response).encode())
