"""The Streamlit script: it looks up the requested page and draws it. Workers compute."""

import contextlib
import functools
import uuid
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

import streamlit as st

from xwins.core import jobs
from xwins.core.errors import Error
from xwins.core.importers.upload import StoredFile
from xwins.ui.content.blocks import Answer, Block, Note
from xwins.ui.content.links import Query
from xwins.ui.content.page import Page, PageRequest
from xwins.ui.renderers.html import Location
from xwins.ui.renderers.pages import RenderedPage, build_footer, build_header, render_page
from xwins.ui.renderers.streamlit import draw_blocks
from xwins.ui.server import limiter
from xwins.ui.server.pages import private_requests
from xwins.ui.state import query_params, session

_POLL_SECONDS = 0.5
_OVERLOADED_POLL_SECONDS = 3.0


@dataclass(frozen=True)
class PageForm:
    """The imperative part of a page that takes a file, which is drawn at its `Form` block."""

    draw: Callable[[], None]
    load_attachment: Callable[[], StoredFile | None] = lambda: None
    get_menu_query: Callable[[], Query] = dict  # Unless empty, the menu's links carry it.


def run_app(pages: Sequence[Page], forms: Mapping[str, PageForm]) -> None:
    """Draw the page that the URL names. `forms` are keyed by page path."""
    routes = [
        st.Page(lambda: None, title=page.name, url_path=page.slug, default=not page.path)
        for page in pages
    ]
    page = pages[routes.index(st.navigation(routes, position="hidden"))]
    with limiter.track_rerun():
        draw_page(pages, page, forms.get(page.path))


def draw_page(pages: Sequence[Page], page: Page, form: PageForm | None = None) -> None:
    query_params.load_query()
    dataset, dataset_notes = session.select_dataset()
    query = _get_original_query(page)
    attachment = form.load_attachment() if form else None
    request = PageRequest(page, dataset, query, session.get_upload() is not None, attachment)
    st.session_state["page_request"] = request  # Its download token is valid while it is held.
    if request.token:
        private_requests[request.token] = request
    try:
        rendered = _submit_request(request).result()
    except Error as error:
        rendered = RenderedPage(page.name, "", query, {}, "", False, (Answer(str(error)),))
    st.session_state["original_query"] = page.path, dict(rendered.query), query
    query_params.write_query(rendered.query)

    with contextlib.nullcontext() if form else limiter.draw_lock:  # A form may import a file.
        _draw_rendered_page(pages, page, form, rendered, dataset_notes)
    if rendered.is_pending:
        interval = _OVERLOADED_POLL_SECONDS if limiter.is_overloaded() else _POLL_SECONDS
        st.fragment(_poll_page, run_every=interval)(request, rendered)


def _draw_rendered_page(
    pages: Sequence[Page],
    page: Page,
    form: PageForm | None,
    rendered: RenderedPage,
    dataset_notes: Sequence[str],
) -> None:
    st.set_page_config(rendered.title, layout="wide")
    location = Location(page.path, rendered.query)
    links = (form.get_menu_query() if form else {}) or rendered.selection_query
    draw = functools.partial(draw_blocks, location=location, draw_form=form.draw if form else None)
    draw([build_header(pages, page, links, rendered.latest_day), *map(Note, dataset_notes)])
    with st.container(key="page"):
        draw(_hide_stale_errors(rendered))
    draw([build_footer(pages, page, links)])


def _submit_request(request: PageRequest) -> Future[RenderedPage]:
    call = render_page.deferred(request)
    client = st.session_state.setdefault("client_id", uuid.uuid4().hex)
    if call.key != st.session_state.get("page_key"):  # The previous page's jobs can stop.
        jobs.scheduler.end_leases(client)
        st.session_state["page_key"] = call.key
    return jobs.scheduler.submit(call, jobs.Priority.PAGE, client, partial=True)


def _poll_page(request: PageRequest, drawn: RenderedPage) -> None:
    """Keep the page's jobs alive, and rerun once there is newer content than `drawn`."""
    future = _submit_request(request)
    if not future.cancel() and (future.exception() or future.result() != drawn):
        st.rerun()


def _get_original_query(page: Page) -> Query:
    """Return the query as the reader gave it, for as long as the URL shows its resolved form.

    So notes on invalid values outlast a rerun, and a season that was still downloading appears.
    """
    query = query_params.get_query()
    path, resolved, original = st.session_state.get("original_query", (None, None, None))
    return original if (path, resolved) == (page.path, query) else query


def _hide_stale_errors(rendered: RenderedPage) -> list[Block]:
    """Drop the note on a value that was valid until the reader changed another parameter."""
    accepted = st.session_state.get("accepted_query", {})

    def is_reported(block: Block) -> bool:
        name = block.parameter if isinstance(block, Note) else ""
        return not name or accepted.get(name) != rendered.query.get(name)

    blocks = list(filter(is_reported, rendered.blocks))
    rejected = {block.parameter for block in blocks if isinstance(block, Note)}
    st.session_state["accepted_query"] = {
        name: value for name, value in rendered.query.items() if name not in rejected
    }
    return blocks
