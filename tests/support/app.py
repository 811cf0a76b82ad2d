"""Runs the Streamlit script under `AppTest`, for what depends on a session."""

import html
import re
from urllib.parse import parse_qsl, urlsplit

from streamlit.testing.v1 import AppTest

_SCRIPT = """
from xwins.pages.forms import FORMS
from xwins.pages.site import PAGES
from xwins.ui.app import draw_page

draw_page(PAGES, next(page for page in PAGES if page.path == {path!r}), FORMS.get({path!r}))
"""


class AppSession:
    """A session on one page. Its worker processes are real, and a slow result stays pending."""

    def __init__(self, url):
        parts = urlsplit(url)
        self.app = AppTest.from_string(_SCRIPT.format(path=parts.path[1:]), default_timeout=120)
        self.app.query_params.update(parse_qsl(parts.query))
        self.rerun()

    def rerun(self):
        assert not self.app.run().exception
        return self

    @property
    def markup(self):
        return " ".join(element.proto.body for element in self.app.get("html"))

    @property
    def text(self):
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", self.markup)).split())

    def find_widget(self, kind, label):
        return next(widget for widget in self.app.get(kind) if widget.label == label)

    def set_widget(self, kind, label, value):
        self.find_widget(kind, label).set_value(value)
        return self.rerun()

    def click_button(self, label):
        return self.set_widget("button", label, True)

    def open_menu(self, name):
        self.app.session_state[f"{name}-menu"] = True
        return self.rerun()

    def upload_file(self, name, text):
        self.app.file_uploader[0].set_value((name, text.encode(), "text/csv"))
        return self.rerun()
