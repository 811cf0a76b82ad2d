"""The session's query, which is the whole state of a page.

Never read `st.query_params` elsewhere: each rerun carries the URL as the browser last saw it,
which may be behind the server's.
"""

from collections.abc import Mapping

import streamlit as st

from xwins.ui import workarounds
from xwins.ui.content.links import Query, apply_changes
from xwins.ui.content.page import clean_query

_HISTORY_KEY, _HISTORY_LENGTH = "query_history", 20


def load_query() -> None:
    """Start a rerun: adopt the browser's query, unless it is a stale one.

    A tap or a poll that is sent before the last response arrives carries a query that the reader
    has already left. Only a link, Back or Forward really returns to one.
    """
    received = clean_query(st.query_params.to_dict())
    history = st.session_state.get(_HISTORY_KEY, ())
    if workarounds.is_history_navigation() or received not in history:
        _set_query(received)


def get_query() -> dict[str, str]:
    return dict(st.session_state[_HISTORY_KEY][-1])


def update_query(changes: Mapping[str, str | None]) -> None:
    """Set parameters, or remove them with None, from a widget's callback or before `st.rerun`."""
    _set_query(clean_query(apply_changes(get_query(), changes)))


def write_query(query: Query) -> None:
    """Show `query` in the browser in one step, so that Back undoes all of a pick's changes."""
    _set_query(dict(query))
    # Even if the browser sent this query: an earlier response, still in transit, may change it.
    st.query_params.from_dict(get_query())


def _set_query(query: dict[str, str]) -> None:
    earlier = [other for other in st.session_state.get(_HISTORY_KEY, ()) if other != query]
    st.session_state[_HISTORY_KEY] = [*earlier[-_HISTORY_LENGTH:], query]
