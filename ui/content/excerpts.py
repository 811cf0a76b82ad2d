"""One chart or table of a page, for an embed, a download, a preview image or `xwins.charts`."""

from dataclasses import dataclass

from xwins.core import formats
from xwins.core.errors import UserError
from xwins.ui.content.assembly import Content, build_content
from xwins.ui.content.blocks import Answer, Chart, ErrorNote, Exhibit, Note, walk_blocks
from xwins.ui.content.page import PageRequest
from xwins.ui.content.sections import is_exporting


@dataclass(frozen=True)
class Excerpt:
    content: Content
    answer: str
    notes: tuple[Note, ...]  # Those that precede the exhibit.
    exhibit: Exhibit | None  # None if no `name` was given and the page has no chart.


def build_excerpt(request: PageRequest, name: str | None = None) -> Excerpt:
    """Build the page as far as the exhibit `name`, by default its first chart.

    Slow results are awaited, where the page would show a progress bar.

    Raises:
        UserError: A parameter is invalid, or the page has no exhibit `name`.
    """
    answer, notes, names = "", [], []
    with is_exporting.set(True):
        content = build_content(request)
        for block in walk_blocks(content.blocks):
            match block:
                case ErrorNote(text, is_user_error=True):
                    raise UserError(text)
                case Note():
                    notes.append(block)
                case Answer(text) if not answer:
                    answer = text
                case Exhibit() if block.name == name or (name is None and isinstance(block, Chart)):
                    return Excerpt(content, answer, tuple(notes), block)
                case Exhibit():
                    names.append(block.name)
    if name is None:
        return Excerpt(content, answer, tuple(notes), None)
    reasons = [note.text for note in notes if isinstance(note, ErrorNote)]
    advice = f"use {formats.format_list(names, 'or')}." if names else f"it has none. {answer}"
    raise UserError(
        " ".join([f"This view has no block {formats.quote_input(name)}; {advice}", *reasons])
    )
