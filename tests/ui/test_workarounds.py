"""Each of these fails when Streamlit changes under a workaround."""

import asyncio
import json
import re
from unittest.mock import MagicMock, Mock

import plotly.graph_objects as go
import pytest
from streamlit import config, net_util
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.NewSession_pb2 import CustomThemeConfig
from streamlit.runtime import Runtime, RuntimeConfig, SessionClientDisconnectedError, app_session
from streamlit.runtime.scriptrunner import RerunData
from streamlit.testing.v1 import AppTest, local_script_runner
from streamlit.web.server import server_util

from xwins.ui import streamlit_assets, workarounds
from xwins.ui.renderers.documents import STATIC_DIRECTORY


@pytest.fixture(scope="module")
def bundle():
    paths = streamlit_assets.list_files("js/*.js")
    return "".join((streamlit_assets.DIRECTORY / path).read_text("utf-8") for path in paths)


def test_a_figure_reaches_the_browser_unchanged_and_unchecked():
    figure = {"data": [{"type": "bar", "no_such_property": 1}], "layout": {"height": 90}}
    with pytest.raises(ValueError, match="no_such_property"):
        go.Figure(figure)
    app = AppTest.from_string(
        "import streamlit as st\nfrom xwins.ui.workarounds import EncodedFigure\n"
        f"st.plotly_chart(EncodedFigure({json.dumps(figure)!r}, 90), theme=None)"
    ).run(timeout=60)
    assert app.get("plotly_chart")[0].proto.spec == json.dumps(figure)
    assert json.loads(go.Figure(layout={"height": 90}).to_json())["layout"]["height"] == 90


def test_another_sites_page_causes_no_ip_lookups(monkeypatch):
    lookup = Mock(return_value=None)
    monkeypatch.setattr(net_util, "get_external_ip", lookup)
    monkeypatch.setattr(net_util, "get_internal_ip", lookup)
    assert not server_util.is_url_from_allowed_origins("https://other.example")
    assert lookup.call_count == 2

    workarounds.disable_ip_lookups()
    assert not server_util.is_url_from_allowed_origins("https://other.example")
    assert lookup.call_count == 2


def test_theme_options_are_read_once(monkeypatch):
    get_options = Mock(return_value={"primaryColor": "#123456"})
    monkeypatch.setattr(config, "get_options_for_section", get_options)
    workarounds.cache_theme_options()
    for theme in (CustomThemeConfig(), CustomThemeConfig()):
        app_session._populate_theme_msg(theme)
        assert theme.primary_color == "#123456"
    assert get_options.call_count == 1


async def send_messages(count, error=None):
    """Return each sent message's index and loop iteration, and whether the session is active."""
    stores = {"media_file_storage": MagicMock(), "uploaded_file_manager": MagicMock()}
    runtime = Runtime(RuntimeConfig(__file__, **stores))
    await runtime.start()
    sent, iteration = [], 0

    def record_message(message):
        if error:
            raise error
        sent.append((int(message.page_info_changed.query_string), iteration))

    session_id = runtime.connect_session(Mock(write_forward_msg=record_message), {})
    session = runtime._session_mgr.get_active_session_info(session_id).session
    for index in range(count):
        session._enqueue_forward_msg(ForwardMsg(page_info_changed={"query_string": str(index)}))
    async with asyncio.timeout(30):
        while len(sent) < count and runtime.is_active_session(session_id):
            iteration += 1
            await asyncio.sleep(0)
    is_active = runtime.is_active_session(session_id)
    runtime.stop()
    await runtime.stopped
    return sent, is_active


@pytest.fixture
def message_batches(monkeypatch):
    session_type = app_session.AppSession
    monkeypatch.setattr(Runtime, "_instance", None)
    monkeypatch.setattr(session_type, "flush_browser_queue", session_type.flush_browser_queue)
    workarounds.send_messages_in_batches()


@pytest.mark.usefixtures("message_batches")
@pytest.mark.parametrize(("count", "iteration_count"), [(30, 1), (600, 600)])
def test_a_page_is_sent_in_one_iteration_unless_it_could_fill_the_queue(count, iteration_count):
    sent, is_active = asyncio.run(send_messages(count))
    assert is_active
    assert [index for index, _ in sent] == list(range(count))
    assert len({iteration for _, iteration in sent}) == iteration_count


@pytest.mark.usefixtures("message_batches")
def test_a_batch_to_a_closed_connection_disconnects_its_session():
    assert asyncio.run(send_messages(30, SessionClientDisconnectedError())) == ([], False)


@pytest.mark.parametrize("is_navigation", [True, False])
def test_a_rerun_knows_whether_a_link_began_it(monkeypatch, is_navigation):
    def build_rerun_data(**fields):
        return RerunData(**fields | {"is_history_navigation": is_navigation})

    monkeypatch.setattr(local_script_runner, "RerunData", build_rerun_data)
    app = AppTest.from_string(
        "import streamlit as st\nfrom xwins.ui.workarounds import is_history_navigation\n"
        "st.session_state.is_navigation = is_history_navigation()"
    ).run(timeout=60)
    assert app.session_state.is_navigation is is_navigation


def test_the_browser_says_whether_a_link_began_a_rerun(bundle):
    assert "is_history_navigation" in ClientState.DESCRIPTOR.fields_by_name
    assert [word for word in ("isHistoryNavigation", "popstate") if word not in bundle] == []


def test_head_tags_have_every_script_and_style_sheet_of_the_index():
    index = (streamlit_assets.DIRECTORY / "index.html").read_text("utf-8")
    paths = re.findall(r'"\./(static/[^"]+\.(?:js|css))"', index)
    (chart_library,) = streamlit_assets.list_files("js/PlotlyChart.*.js")
    tags = streamlit_assets.render_head_tags()
    assert len(paths) > 1
    assert [path for path in [*paths, chart_library] if f'"./{path}"' not in tags] == []
    assert '<div id="root">' in index


def test_streamlit_still_bundles_the_font():
    path = re.search(r"url\(\./(.*?)\)", streamlit_assets.render_font_face())[1]
    assert (streamlit_assets.DIRECTORY / path).read_bytes().startswith(b"wOF2")


@pytest.mark.parametrize("name", streamlit_assets.SELECTORS)
def test_streamlit_still_has_the_part_that_we_select(bundle, name):
    parts = re.findall(r"\bst[A-Z]\w+", streamlit_assets.SELECTORS[name])
    found = [bool(re.search(rf"{part}[`'\" ]", bundle)) for part in parts]
    assert set(found) == {True}


def test_our_style_and_script_select_streamlit_only_through_the_list():
    files = [file for file in STATIC_DIRECTORY.iterdir() if file.is_file()]
    source = "".join(file.read_text("utf-8") for file in files)
    assert set(re.findall(r":--(\w+)", source)) == set(streamlit_assets.SELECTORS)
    assert re.findall(r"\bst[A-Z]\w+|data-testid", source) == []
