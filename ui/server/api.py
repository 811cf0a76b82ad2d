"""The HTTP endpoints under `/api`: each table as CSV and JSON, an index and an OpenAPI document."""

import functools
import json
from collections.abc import Awaitable, Callable, Sequence

from servestatic.utils import parse_accept_encoding
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from xwins.core import formats, jobs
from xwins.core.cache import Call
from xwins.core.errors import Error
from xwins.core.table_api.query import parse_query
from xwins.core.tables import openapi
from xwins.core.tables.endpoints import TableFile, build_render_call
from xwins.core.tables.registry import TABLES, load_table
from xwins.core.text.captions import ATTRIBUTION_NOTICES
from xwins.ui.server.api_index import render_index_page
from xwins.ui.server.job_requests import NotFoundError, describe_failure, run_job

TIMEOUT_SECONDS = 20.0
_MAX_NOTES_LENGTH = 2000  # By default, nginx accepts 4 KB of headers.
# Sent without an `Origin` too, so that a proxy's cached copy is valid for every origin.
_COMMON_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Expose-Headers": (
        f"ETag, Retry-After, {openapi.NOTES_HEADER}, {openapi.NOTICES_HEADER}"
    ),
    "X-Content-Type-Options": "nosniff",
}


def build_routes(base_path: str, timeout_seconds: float = TIMEOUT_SECONDS) -> list[Route]:
    """Return the routes. A table that is not ready within `timeout_seconds` gets status 503."""
    cors = Middleware(
        CORSMiddleware, allow_origins=["*"], allow_methods=["GET", "HEAD"], allow_headers=["*"]
    )
    endpoints: dict[str, Callable[[Request], Response | Awaitable[Response]]] = {
        "api": lambda request: HTMLResponse(render_index_page("./api/")),
        "api/": lambda request: HTMLResponse(render_index_page("./")),
        "api/openapi.json": lambda request: JSONResponse(
            openapi.build_document(), headers=_COMMON_HEADERS
        ),
        "api/{file_name:path}": functools.partial(_serve_table, timeout_seconds),
    }
    return [
        Route(f"{base_path}/{path}", endpoint, methods=["GET", "OPTIONS"], middleware=[cors])
        for path, endpoint in endpoints.items()
    ]


async def _serve_table(timeout_seconds: float, request: Request) -> Response:
    file_name = request.path_params["file_name"]
    name, _, file_format = file_name.partition(".")

    def create_call() -> Call[TableFile]:
        if name not in TABLES or file_format not in openapi.MEDIA_TYPES:
            names = formats.format_list(list(TABLES), "or")
            raise NotFoundError(
                f"There is no {formats.quote_input(file_name)}; use {names}, with .csv or .json."
            )
        options = parse_query(load_table(name), request.query_params.multi_items())
        return build_render_call(name, options, file_format)

    try:
        file = await run_job(request, create_call, jobs.Priority.API, timeout_seconds)
    except (TimeoutError, Error) as error:
        message, status_code, headers = describe_failure(error)
        line = " ".join(message.split()) + "\n"
        return PlainTextResponse(line, status_code, _COMMON_HEADERS | headers)
    return _build_file_response(request, file, file_format)


def _build_file_response(request: Request, file: TableFile, file_format: str) -> Response:
    entity_tag = f'"{file.content_hash}"'
    headers = _COMMON_HEADERS | {
        "ETag": f"W/{entity_tag}",  # Weak, since it is the same for every content encoding.
        "Cache-Control": f"public, max-age={file.ttl_seconds}",
        "Vary": "Accept-Encoding",
        openapi.NOTES_HEADER: _encode_notes(file.notes),
        openapi.NOTICES_HEADER: json.dumps(ATTRIBUTION_NOTICES),
    }
    if_none_match = request.headers.get("if-none-match", "")
    if if_none_match == "*" or entity_tag in if_none_match:
        return Response(None, 304, headers)
    body = file.body
    if "gzip" in parse_accept_encoding(request.headers.get("accept-encoding", "")):
        body, headers["Content-Encoding"] = file.gzip_body, "gzip"
    return Response(body, 200, headers, openapi.MEDIA_TYPES[file_format])


def _encode_notes(notes: Sequence[str]) -> str:
    """Return `notes` as ASCII JSON, replacing those beyond `_MAX_NOTES_LENGTH` with a count."""
    encoded, included_count = json.dumps(notes), len(notes)
    while len(encoded) > _MAX_NOTES_LENGTH:
        included_count -= 1
        summary = (
            f"The command prints {formats.format_count(len(notes) - included_count, 'more note')}."
        )
        encoded = json.dumps([*notes[:included_count], summary])
    return encoded
