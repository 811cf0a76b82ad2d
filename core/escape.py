"""Escapes user text that would otherwise be interpreted as markup or as a formula."""

import html
import re

# Links, emoji codes, directives and arrows are found after backslash escapes have been undone.
_UNESCAPABLE_PATTERN = re.compile(r":\S|@|www\.|<-|->|--|[<>~]=", re.IGNORECASE)
_PUNCTUATION_PATTERN = re.compile(r"([\\`*_{}\[\]()<>#+\-.!|~$&=])")


def escape_markdown(text: str) -> str:
    """Escape `text` for Streamlit's Markdown: titles, labels, captions and alerts."""
    return " ".join(
        _format_code_span(word)
        if _UNESCAPABLE_PATTERN.search(word)
        else _PUNCTUATION_PATTERN.sub(r"\\\1", word)
        for word in text.split()
    )


def escape_chart_text(text: str) -> str:
    """Escape `text` for a Plotly label, title or hover text."""
    # Plotly also reads $…$ as TeX and %{…} as a template field.
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def escape_csv_cell(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _format_code_span(word: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    return f"{fence} {word} {fence}"
