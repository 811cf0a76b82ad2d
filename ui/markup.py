"""HTML from t-strings, in which every interpolated value is escaped."""

import html
from string.templatelib import Template


class Html(str):
    """The result of `render_html`, which is not escaped again."""


def render_html(markup: object) -> Html:
    """Render a t-string or a list of them, which may be nested. Any other value is escaped."""
    return Html(_format_value(markup))


def _format_value(value: object, format_spec: str = "") -> str:
    if isinstance(value, Html):
        return value
    if isinstance(value, Template):
        parts = [
            part if isinstance(part, str) else _format_value(part.value, part.format_spec)
            for part in value
        ]
        return "".join(parts)
    if isinstance(value, list):
        return "".join(map(_format_value, value))
    return html.escape(format(value, format_spec))
