"""The HTTP endpoints of each page: its document, embeds, downloads and preview image."""

import asyncio
import functools
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from xwins.core import formats, jobs
from xwins.core.cache import Call
from xwins.core.errors import Error, UserError
from xwins.core.importers import UPLOAD
from xwins.core.selection.parsing import parse_choice
from xwins.core.sources.catalog import DEFAULT_DATA, open_dataset
from xwins.ui.content.blocks import Answer, Block, Pending
from xwins.ui.content.links import Query, format_url
from xwins.ui.content.page import Page, PageRequest, clean_query
from xwins.ui.renderers import documents, files
from xwins.ui.renderers.html import Location
from xwins.ui.renderers.pages import RenderedPage, build_footer, build_header, render_page
from xwins.ui.server import limiter
from xwins.ui.server.job_requests import (
    NO_STORE,
    RETRY_AFTER_SECONDS,
    NotFoundError,
    describe_failure,
    run_job,
)

_THEMES = ("auto", "light", "dark")

# The requests that depend on a reader's own file, by token. Each lives as long as its session.
private_requests = weakref.WeakValueDictionary[str, PageRequest]()


@dataclass(frozen=True)
class Timeouts:
    """How long each kind of request waits for a worker, in seconds."""

    browser: float = 2  # After this, the app is left to draw the page.
    crawler: float = 5
    embed: float = 4
    preview: float = 10
    download: float = 20


def build_routes(pages: Sequence[Page], base_path: str, timeouts: Timeouts) -> list[Route]:
    endpoints = {
        page.path: functools.partial(_serve_document, pages, page, timeouts) for page in pages
    }
    endpoints |= {
        "league": endpoints[""],
        "embed/{page}": functools.partial(_serve_embed, pages, timeouts.embed),
        "download/{page}.csv": functools.partial(_serve_csv, pages, timeouts.download),
        "preview.png": functools.partial(_serve_preview, pages, timeouts.preview),
        "{page}": functools.partial(_serve_not_found, pages),
    }
    gzip = Middleware(GZipMiddleware, compresslevel=4)
    return [
        Route(f"{base_path}/{path}", endpoint, middleware=[] if "png" in path else [gzip])
        for path, endpoint in endpoints.items()
    ]


def _build_page_request(page: Page, query: Query) -> PageRequest:
    if (name := query.get("data") or DEFAULT_DATA) == UPLOAD:
        raise UserError("An upload is private. Share or publish the league to show it elsewhere.")
    return PageRequest(page, open_dataset(name), query)


def _find_page(pages: Sequence[Page], slug: str) -> Page:
    pages_by_slug = {page.slug: page for page in pages}
    if slug not in pages_by_slug:
        names = formats.format_list(list(pages_by_slug), "or")
        raise NotFoundError(f"There is no page {formats.quote_input(slug)}; use {names}.")
    return pages_by_slug[slug]


async def _serve_document(
    pages: Sequence[Page], page: Page, timeouts: Timeouts, request: Request
) -> Response:
    query = clean_query(request.query_params)
    # Browsers send this header to open a page. Chats and feeds keep whatever comes with a 200.
    is_browser = "upgrade-insecure-requests" in request.headers
    starts_app = not limiter.is_overloaded() or query.get("data") == UPLOAD or page.path == "upload"

    def create_call() -> Call[RenderedPage]:
        return render_page.deferred(_build_page_request(page, query))

    def render_placeholder(block: Block, status_code: int, headers: Query) -> Response:
        blocks = [build_header(pages, page, {}, ""), block]
        is_pending = isinstance(block, Pending)
        location = Location(page.path, query)
        title = f"{page.name} · xwins"
        document = documents.render_page_document(
            title, {}, blocks, location, starts_app, is_pending
        )
        return HTMLResponse(document, status_code, headers)

    if query.get("data") == UPLOAD:
        return render_placeholder(Answer("Opening your league…"), 200, NO_STORE)
    timeout = timeouts.browser if is_browser and starts_app else timeouts.crawler
    try:
        async with asyncio.timeout(timeout):
            rendered = await run_job(
                request, create_call, jobs.Priority.PAGE, timeout, partial=True
            )
            if not rendered.description and not is_browser:
                rendered = await run_job(request, create_call, jobs.Priority.PAGE, timeout)
    except TimeoutError as error:
        _, status_code, headers = describe_failure(error)
        return render_placeholder(Pending("Loading"), 200 if is_browser else status_code, headers)
    except Error as error:
        is_temporary = isinstance(error, jobs.JobFailedError) and not is_browser
        return render_placeholder(Answer(str(error)), 503 if is_temporary else 200, NO_STORE)

    links = rendered.selection_query
    blocks = [
        build_header(pages, page, links, rendered.latest_day),
        *rendered.blocks,
        build_footer(pages, page, links),
    ]
    document = documents.render_page_document(
        rendered.title,
        _build_metadata(request, page, rendered) if rendered.description else {},
        blocks,
        Location(page.path, rendered.query),
        starts_app,
        rendered.is_pending,
    )
    # A browser always revalidates, since an upgrade changes the names of the app's scripts.
    is_shareable = rendered.is_final and starts_app and not rendered.is_pending
    cache_control = "public, max-age=0, s-maxage=3600" if is_shareable else "no-cache"
    return HTMLResponse(document, headers={"Cache-Control": cache_control})


def _build_metadata(request: Request, page: Page, rendered: RenderedPage) -> dict[str, str]:
    is_secure = request.headers.get("x-forwarded-proto") == "https"
    url = request.url.replace(scheme="https") if is_secure else request.url
    image_url = url.replace(
        path=f"{url.path.rpartition('/')[0]}/preview.png",
        query=urlencode({**clean_query(request.query_params), "page": page.slug}),
    )
    return {
        "description": rendered.description,
        "twitter:card": "summary_large_image",
        "og:site_name": "xwins",
        "og:type": "website",
        "og:url": str(url),
        "og:title": rendered.title,
        "og:description": rendered.description,
        "og:image": str(image_url),
        "og:image:width": str(files.PREVIEW_WIDTH),
        "og:image:height": str(files.PREVIEW_HEIGHT),
    }


async def _serve_not_found(pages: Sequence[Page], request: Request) -> Response:
    message = f"There is no page {formats.quote_input(request.path_params['page'])}."
    current = Page("missing", "", message, pages[0].build)
    blocks = [build_header(pages, current, {}, ""), Answer(message)]
    document = documents.render_page_document(message, {}, blocks, Location("", {}), False, False)
    return HTMLResponse(document, 404)


async def _serve_embed(pages: Sequence[Page], timeout_seconds: float, request: Request) -> Response:
    query = clean_query(request.query_params)
    theme, name = query.pop("theme", _THEMES[0]), query.pop("block", None)
    page_url, status_code, headers = "./", 200, {"Cache-Control": "public, max-age=300"}
    try:
        page = _find_page(pages, request.path_params["page"])
        page_url = format_url(page.path, query)
        theme = parse_choice("theme", theme, _THEMES)
        embed = await run_job(
            request,
            lambda: documents.render_embed.deferred(_build_page_request(page, query), name),
            jobs.Priority.API,
            timeout_seconds,
            partial=True,
        )
    except (TimeoutError, Error) as error:
        message, status_code, headers = describe_failure(error)
        if "Retry-After" in headers and not isinstance(error, jobs.JobFailedError):
            headers["Refresh"] = str(RETRY_AFTER_SECONDS)
        embed = documents.render_embed_error(message, page_url)
    headers["Content-Security-Policy"] = documents.build_embed_policy()
    document = documents.render_embed_document(embed, theme if theme in _THEMES else _THEMES[0])
    return HTMLResponse(document, status_code, headers)


async def _serve_csv(pages: Sequence[Page], timeout_seconds: float, request: Request) -> Response:
    query = clean_query(request.query_params)
    name, token = query.pop("block", ""), query.pop("token", "")

    def create_call() -> Call[files.CsvFile]:
        page = _find_page(pages, request.path_params["page"])
        page_request = private_requests.get(token) if token else _build_page_request(page, query)
        if page_request is None:
            raise NotFoundError("This download has expired. Reload the page, and try again.")
        return files.render_csv.deferred(page_request, name)

    try:
        file = await run_job(
            request, create_call, jobs.Priority.PAGE, timeout_seconds, partial=True
        )
    except (TimeoutError, Error) as error:
        return PlainTextResponse(*describe_failure(error))
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name)}"}
    return Response(file.contents, 200, NO_STORE | disposition, "text/csv")


async def _serve_preview(
    pages: Sequence[Page], timeout_seconds: float, request: Request
) -> Response:
    query = clean_query(request.query_params)
    slug = query.pop("page", "team" if "team" in query else "league")
    try:
        page = _find_page(pages, slug)
        png = await run_job(
            request,
            lambda: files.render_preview.deferred(_build_page_request(page, query)),
            jobs.Priority.API,
            timeout_seconds,
            partial=True,
        )
    except (TimeoutError, Error) as error:
        return PlainTextResponse(*describe_failure(error))
    return Response(png, 200, {"Cache-Control": "public, max-age=900"}, "image/png")
