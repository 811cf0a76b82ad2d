"""The block types. A page is a generator of blocks, and every string in them is plain text."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from xwins.core import formats
from xwins.core.selection.selection import QueryChanges, Selection
from xwins.ui.charts.style import Figure
from xwins.ui.markup import Html

type Blocks[T = None] = Generator[Block, None, T]
# A URL from `links.build_url`, or changes to the current page's query.
type LinkTarget = str | QueryChanges


class Block:
    """Base class of all page content. Every subclass is a frozen dataclass."""


@dataclass(frozen=True)
class Answer(Block):
    """The page's headline, which is also the description of its link preview."""

    text: str
    detail: str = ""
    is_provisional: bool = False  # A pending result may change it, so no preview may quote it.


@dataclass(frozen=True)
class Heading(Block):
    text: str
    detail: str = ""


@dataclass(frozen=True)
class Prose(Block):
    """A paragraph. Empty text renders nothing."""

    text: str


@dataclass(frozen=True)
class Aside(Block):
    """A paragraph in small type. Empty text renders nothing."""

    text: str


@dataclass(frozen=True)
class Note(Block):
    """A highlighted caveat. Notes that precede a chart or table also appear in its embed."""

    text: str
    links: Mapping[str, LinkTarget] = frozendict()
    is_sticky: bool = False  # Stays in the viewport while the page scrolls.
    parameter: str = ""  # The query parameter whose invalid value this note reports.


@dataclass(frozen=True)
class ErrorNote(Note):
    """Why a section is missing. It becomes the `Answer` of a page that has none yet."""

    is_user_error: bool = False  # The query is invalid, as opposed to the data being insufficient.


@dataclass(frozen=True)
class Formula(Block):
    latex: str


@dataclass(frozen=True)
class Figures(Block):
    """A row of large numbers, by label."""

    values: Mapping[str, str]


@dataclass(frozen=True)
class Card(Block):
    """A named, signed number of wins with its explanation. Put several in a `Grid`."""

    title: str
    wins: float
    text: str
    footnote: str = ""


@dataclass(frozen=True)
class Links(Block):
    links: Mapping[str, LinkTarget]  # By label.
    style: Literal["arrows", "chips"] = "arrows"
    current: str = ""  # The label of the link that is marked as selected.


@dataclass(frozen=True)
class Markup(Block):
    """HTML from `markup.render_html`, for content that no other block describes."""

    html: Html


@dataclass(frozen=True)
class Pending(Block):
    """A progress bar. The page is rebuilt as its jobs finish."""

    label: str
    done_count: float = 0  # Includes the fraction of any part in progress.
    total: int = 1


@dataclass(frozen=True)
class Form(Block):
    """The position of the page's imperative Streamlit form. The HTML renderer omits it."""


@dataclass(frozen=True)
class Exhibit(Block):
    """A block with its own file name and URLs: a chart, a table or a download."""

    name: str  # A slug that is unique on the page. It is the `block` parameter of its embed.
    _: KW_ONLY
    years: Sequence[int] = ()  # The whole seasons that it covers, if not the selected one.
    selection: Selection | None = field(default=None, compare=False)  # Default: the page's.


@dataclass(frozen=True)
class Chart(Exhibit):
    figure: Figure
    title: str  # States the finding. It is also the chart's text alternative.
    subtitle: str = ""  # The measure, and how to read it.
    source: str = ""  # Overrides the source line that is derived from the scope.


@dataclass(frozen=True)
class Plot(Block):
    """A chart's figure as Plotly's JSON, without its title, source and menu."""

    name: str
    title: str
    figure_json: str
    height: int  # In pixels.


@dataclass(frozen=True)
class Column:
    """How one DataFrame column is shown in a `Table`."""

    key: str
    heading: str
    format: str | Callable[[Any], str] = ""  # A format spec or a function. "" is left-aligned text.
    description: str = ""  # Listed under the table.
    _: KW_ONLY
    # "team" links to the row's `team` and `season`, with a mark in its color. "signed" colors by
    # sign, "bar" also draws a bar from a center line, and "odds" shades a probability.
    style: Literal["plain", "team", "signed", "bar", "odds"] = "plain"
    is_optional: bool = False  # Hidden on a phone, where about six columns fit.
    link_key: str = ""  # A column that holds each cell's `LinkTarget`, or a null.
    suffix_key: str = ""  # A column of short marks to show after each cell's text.


@dataclass(frozen=True)
class Endpoint:
    """The public table that has an exhibit's figures."""

    table: str
    # By Python name. They override the selection's, and None omits one.
    options: Mapping[str, object] = frozendict()


@dataclass(frozen=True)
class Table(Exhibit):
    """A sortable table. Its CSV download has the same columns and order, and all rows."""

    rows: pd.DataFrame
    columns: Sequence[Column]
    title: str = ""
    subtitle: str = ""
    _: KW_ONLY
    group_by: str = ""  # A column whose values head groups of rows, until the reader sorts.
    limit: int = 200
    endpoint: Endpoint | None = None


@dataclass(frozen=True)
class Download(Exhibit):
    """A link to a CSV file of rows that the page does not show."""

    label: str
    load_rows: Callable[[], pd.DataFrame]  # Called only when the file is requested.
    endpoint: Endpoint | None = None


@dataclass(frozen=True)
class Container(Block):
    """Base class of blocks that hold others. `blocks` may be given as any iterable."""

    blocks: Iterable[Block]

    def __post_init__(self) -> None:
        object.__setattr__(self, "blocks", tuple(self.blocks))


@dataclass(frozen=True)
class Stack(Container):
    """Blocks one above another, as one child of `Columns` or `Grid`."""


@dataclass(frozen=True)
class Row(Container):
    """Controls side by side, which wrap on a phone."""


@dataclass(frozen=True)
class Grid(Container):
    """Small blocks without controls or charts, in as many columns as fit."""


@dataclass(frozen=True)
class Columns(Container):
    """One column for each child on a desktop. They stack on a phone."""

    weights: Sequence[int] = ()  # Relative widths. Default: equal.


@dataclass(frozen=True)
class Details(Container):
    """A collapsible section."""

    label: str
    is_open: bool = False


@dataclass(frozen=True)
class Menu(Container):
    """A button that opens a panel of controls."""

    label: str
    name: str
    stays_open: bool = False  # Otherwise a pick that changes `label` closes it.


TEAM_COLUMN = Column("nickname", "Team", style="team")
LUCK_COLUMN = Column("luck", "Luck", formats.format_signed, style="bar")
_GAME_COLUMNS = (
    Column("number", "Game", "d", is_optional=True),
    Column("date", "Date", lambda day: f"{day:%b} {day.day}"),
    Column("home", "Site", lambda is_home: "vs" if is_home else "at"),
    Column("opponent", "Opponent"),
    Column("result", "Result"),
    Column("runs_scored", "Runs", "d"),
    Column("runs_allowed", "Allowed", "d"),
)


def select_game_columns(games: pd.DataFrame) -> list[Column]:
    """Return the columns that identify a game, of those that `games` has."""
    return [column for column in _GAME_COLUMNS if column.key in games]


def walk_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield every block in document order, each container before its children."""
    for block in blocks:
        yield block
        if isinstance(block, Container):
            yield from walk_blocks(block.blocks)


def map_blocks(blocks: Iterable[Block], transform: Callable[[Block], Block]) -> Blocks:
    """Apply `transform` to every block, a container's children before the container."""
    for block in blocks:
        if isinstance(block, Container):
            block = replace(block, blocks=map_blocks(block.blocks, transform))
        yield transform(block)
