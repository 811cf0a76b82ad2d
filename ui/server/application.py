"""The server's routes and middleware, and its startup and shutdown."""

import contextlib
import gc
import threading
from collections.abc import AsyncIterator, Iterable, Sequence
from concurrent.futures import CancelledError
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from xwins.core import jobs
from xwins.core.cache import Call
from xwins.core.settings import get_settings
from xwins.ui import workarounds
from xwins.ui.content.page import Page
from xwins.ui.server import WORKER_MODULES, api, assets
from xwins.ui.server import pages as page_endpoints


def build_app_arguments(pages: Sequence[Page], idle_calls: Iterable[Call[Any]]) -> dict[str, Any]:
    """Return the routes, middleware and lifespan arguments of `st.App`.

    The server runs `idle_calls` in order, whenever it has no requests.
    """
    workarounds.disable_ip_lookups()
    workarounds.cache_theme_options()
    workarounds.send_messages_in_batches()
    # Streamlit puts its own routes under the base path, but not ours.
    base_path = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return {
        "routes": [
            Route(f"{base_path}/health", _serve_health),
            *api.build_routes(base_path),
            *page_endpoints.build_routes(pages, base_path, page_endpoints.Timeouts()),
        ],
        "middleware": [Middleware(assets.StaticFilesMiddleware, base_path=base_path)],
        "lifespan": lambda app: _run_lifespan(idle_calls),
    }


async def _serve_health(request: Request) -> Response:
    return PlainTextResponse("ok", headers={"Cache-Control": "no-store"})


@contextlib.asynccontextmanager
async def _run_lifespan(idle_calls: Iterable[Call[Any]]) -> AsyncIterator[None]:
    jobs.scheduler.start(preload=WORKER_MODULES)
    if get_settings().precompute:
        threading.Thread(target=_run_idle_calls, args=[idle_calls], daemon=True).start()
    # Otherwise every full collection walks all that is loaded so far, and stalls requests.
    gc.collect()
    gc.freeze()
    yield
    jobs.scheduler.stop()


def _run_idle_calls(calls: Iterable[Call[Any]]) -> None:
    """Submit one call at a time, until all are done or the scheduler stops."""
    with contextlib.suppress(CancelledError):
        for call in calls:
            jobs.scheduler.submit(call, jobs.Priority.BACKGROUND).exception()
