"""The dashboard: `streamlit run app.py`, or `xwins`."""

import streamlit as st

from xwins.core.environment import configure_allocator, configure_libraries
lazy from xwins.pages.forms import FORMS
lazy from xwins.pages.precompute import iterate_idle_calls
lazy from xwins.pages.site import PAGES
lazy from xwins.ui.app import run_app
lazy from xwins.ui.server.application import build_app_arguments


def main() -> None:  # Streamlit looks for `.streamlit/` beside this function's file.
    run_app(PAGES, FORMS)


configure_libraries()
configure_allocator()
app = st.App(main, **build_app_arguments(PAGES, iterate_idle_calls()))
