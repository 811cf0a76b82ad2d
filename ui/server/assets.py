"""Serves static files with ServeStatic. Scripts and styles are compressed once, into the cache."""

import contextlib
import functools
import tempfile
import threading
from pathlib import Path

import pyarrow as pa
from servestatic import ServeStaticASGI
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from xwins.core.settings import get_settings
from xwins.ui import streamlit_assets
from xwins.ui.renderers import documents

_SITE_FILES = documents.STATIC_DIRECTORY / "public"  # robots.txt and the icon.
_CODECS_BY_SUFFIX = frozendict({".br": "brotli", ".gz": "gzip"})
_COMPRESSION_LEVEL = 5  # The first visitor waits for it. Level 9 saves 4% in five times as long.
_ONE_DAY_SECONDS = 24 * 3600
_compression_lock = threading.Lock()


class StaticFilesMiddleware:
    """Serves static files under `base_path`, and passes every other request to `app`."""

    def __init__(self, app: ASGIApp, base_path: str) -> None:
        self._base_path = base_path
        # A script's name changes whenever its contents do.
        self._server = ServeStaticASGI(
            app, max_age=_ONE_DAY_SECONDS, immutable_file_test=r"\.(js|css)$"
        )
        for prefix in {"/", base_path or "/"}:  # Crawlers request robots.txt at the root only.
            self._server.add_files(_SITE_FILES, prefix)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        url_path = scope.get("path", "")
        if (name := url_path.removeprefix(f"{self._base_path}/")) in _list_source_files():
            # Registered on every request, since the cache directory may be emptied at any time.
            file = await run_in_threadpool(collect_file, name)
            self._server.add_file_to_dictionary(url_path, str(file))
        await self._server(scope, receive, send)


def collect_file(name: str) -> Path:
    """Return a copy of the file at the URL path `name`, with `.br` and `.gz` variants beside it.

    If the cache directory is not writable, return the original, which is served uncompressed.
    """
    source, copy = _list_source_files()[name], get_settings().cache / "static" / name
    with contextlib.suppress(OSError):
        if not copy.exists():
            with _compression_lock:
                if not copy.exists():
                    _write_compressed_copy(source.read_bytes(), copy)
        return copy
    return source


def _write_compressed_copy(contents: bytes, path: Path) -> None:
    """Write the files in a temporary directory, so that no request sees a partial one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as directory:
        original = Path(directory, path.name)
        original.write_bytes(contents)  # First, so that a full disk fails before compression.
        for suffix, codec_name in _CODECS_BY_SUFFIX.items():
            variant = Path(directory, path.name + suffix)
            codec = pa.Codec(codec_name, _COMPRESSION_LEVEL)
            variant.write_bytes(codec.compress(contents, asbytes=True))
            variant.replace(path.with_name(variant.name))
        original.replace(path)  # Last, so that its presence implies the variants'.


@functools.cache
def _list_source_files() -> dict[str, Path]:
    """Return Streamlit's and the embeds' scripts and styles, by URL path under the base path."""
    names = [*streamlit_assets.list_files("js/*.js"), *streamlit_assets.list_files("css/*.css")]
    return {name: streamlit_assets.DIRECTORY / name for name in names} | dict(
        documents.PLOTLY_FILES
    )
