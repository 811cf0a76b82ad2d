"""Whatever is filled into HTML stays text."""

from html.parser import HTMLParser

from hypothesis import given, settings
from hypothesis import strategies as st

from xwins.ui.markup import render_html


@settings(derandomize=True, deadline=None)
@given(st.text("<>&\"'{}/=;# abp", min_size=1))
def test_a_parser_reads_back_the_same_text(text):
    seen, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: seen.append((tag, attributes))
    parser.handle_data = seen.append
    parser.feed(render_html(t"<p title=\"{text}\" lang='{text}'>{[t'<b>{text}</b>']}</p>"))
    assert seen == [("p", [("title", text), ("lang", text)]), ("b", []), text]


def test_what_is_rendered_is_escaped_once():
    assert render_html(t"<p>{render_html(t'<b>{"&"}</b>')}</p>") == "<p><b>&amp;</b></p>"


def test_other_values_are_spelled_and_then_escaped():
    assert render_html(t"{1.26:.1f} {ValueError('<')} {['<', 2]}") == "1.3 &lt; &lt;2"
