"""Uses of Streamlit's Python internals. Each has a test that fails if a release changes them.

Importing this module replaces `plotly.io.to_json`, which `EncodedFigure` requires.
"""

import contextlib
import functools
from typing import Any

import plotly.graph_objects as go
import plotly.io
from streamlit import config, net_util
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import Runtime, SessionClientDisconnectedError
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx

_MAX_BATCH_MESSAGES = 200  # Streamlit disconnects a client that has 500 waiting.


class EncodedFigure(go.Figure):  # type: ignore[misc]
    """A figure that is JSON already. Parsing and encoding it again costs a tenth of a redraw."""

    def __init__(self, figure_json: str, height: int) -> None:
        self._figure = {"encoded": figure_json, "layout": {"height": height}}

    def to_dict(self) -> dict[str, Any]:
        """Streamlit reads the height from this, and passes it to `plotly.io.to_json`."""
        return self._figure


def _encode_figure(figure: Any, *arguments: Any, **options: Any) -> str:
    if isinstance(figure, dict) and "encoded" in figure:
        return figure["encoded"]
    return _to_json(figure, *arguments, **options)


_to_json, plotly.io.to_json = plotly.io.to_json, _encode_figure


def is_history_navigation() -> bool:
    """Return whether a link, Back or Forward started this rerun."""
    return bool((context := get_script_run_ctx()) and context.is_history_navigation)


def cache_theme_options() -> None:
    """Otherwise every rerun scans all of Streamlit's options for each of six theme sections."""
    config.get_options_for_section = functools.cache(config.get_options_for_section)


def send_messages_in_batches() -> None:
    """Otherwise the event loop sends one message an iteration, and falls behind a busy script."""
    flush_queue = AppSession.flush_browser_queue

    def send_batch(session: AppSession) -> list[ForwardMsg]:
        """Send the queued messages, and return those that Streamlit's own loop must handle."""
        messages, runtime = flush_queue(session), Runtime.instance()
        if 0 < len(messages) <= _MAX_BATCH_MESSAGES:
            session_info = runtime._session_mgr.get_active_session_info(session.id)
            with contextlib.suppress(SessionClientDisconnectedError):
                while session_info and messages:
                    runtime._send_message(session_info, messages[0])
                    del messages[0]
        return messages

    AppSession.flush_browser_queue = send_batch  # type: ignore[method-assign,assignment]


def disable_ip_lookups() -> None:
    """Otherwise Streamlit asks an outside service for our IP whenever another site connects."""
    net_util.get_external_ip = functools.cache(lambda: None)  # The original is cached too.
    net_util.get_internal_ip = lambda: None
