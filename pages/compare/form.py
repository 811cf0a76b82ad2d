"""The Streamlit form for the reader's file of predictions, which their browser stores."""

from dataclasses import dataclass

import streamlit as st

from xwins.core.analysis.compare.predictions import read_predictions
from xwins.core.cache import memory_cache
from xwins.core.errors import UserError
from xwins.core.importers.upload import StoredFile
from xwins.core.selection.compare import parse_comparison_query
from xwins.ui.content.blocks import Aside, Block, Note
from xwins.ui.renderers.html import Location
from xwins.ui.renderers.streamlit import draw_blocks
from xwins.ui.state import browser_store, query_params, session

_STORE_NAME = "predictions"
_LOADING_MESSAGE = "Your saved predictions are loading. The figures do not include them yet."


@dataclass
class _PredictionsState:
    file: StoredFile | None = None
    queued_file: StoredFile | None = None  # Uploaded, but not yet validated.
    error: str = ""  # Why the last upload, or the browser's file, was rejected.


def load_attachment() -> StoredFile | None:
    """Return the reader's file, after adopting a new upload or the browser's stored one."""
    state, store = _get_state(), browser_store.get_store(_STORE_NAME)
    if store.is_loaded:
        try:
            state.file = store.pop_file()
        except UserError as error:
            state.error = str(error)
    if queued := state.queued_file:
        if state.file and not _validate_file(state.file) and (reason := _validate_file(queued)):
            state.error = f"{queued.name} did not replace {state.file.name}. {reason}"
        else:
            _replace_file(queued)
        state.queued_file = None
    store.connect(loading_message=_LOADING_MESSAGE)
    return state.file


def draw_form() -> None:
    state, store = _get_state(), browser_store.get_store(_STORE_NAME)
    browser_store.draw_uploader("Or a file of your predictions", _STORE_NAME, _queue_file)
    errors = state.error, browser_store.WRITE_FAILED_MESSAGE * store.has_write_failed
    blocks: list[Block] = [Note(error) for error in errors if error]
    if state.file:
        blocks.append(Aside(f"Uploaded: {state.file.name}"))
    location = Location("compare", query_params.get_query())
    draw_blocks(blocks, location)
    if state.file or state.error:
        st.button("Remove the file", on_click=_replace_file, args=[None])
    instructions = Aside(
        "CSV or Excel, with the columns season, team, and expected_wins or share. A row is scored "
        "against its own season's wins, or under Next season against the following one's. The "
        "file stays in this browser until you remove it, and is not part of a link."
    )
    with st.container(key="form-instructions"):
        draw_blocks([instructions], location)


def _get_state() -> _PredictionsState:
    return st.session_state.setdefault("predictions_state", _PredictionsState())


def _queue_file(file: StoredFile) -> None:
    _get_state().queued_file = file


def _replace_file(file: StoredFile | None) -> None:
    state = _get_state()
    if state.file:
        memory_cache.discard_scope(state.file.cache_scope)
    state.file, state.error = file, ""
    browser_store.get_store(_STORE_NAME).write_file(file)


def _validate_file(file: StoredFile) -> str:
    """Return why `file` is invalid for the dataset and seasons in the query, or ""."""
    dataset, _ = session.select_dataset()
    years = parse_comparison_query(dataset, query_params.get_query()).years
    try:
        read_predictions(file.contents, dataset, years)
    except UserError as error:
        return str(error)
    return ""
