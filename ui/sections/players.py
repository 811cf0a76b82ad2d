"""The parts of pages that need plays: fetching them, luck by player, and starters' innings."""

import contextlib
from contextvars import ContextVar

import pandas as pd

from xwins.core import formats, jobs
from xwins.core.analysis.luck.players import PlayerLuck, compute_player_luck
from xwins.core.analysis.luck.plays import compute_starter_lines
from xwins.core.analysis.opponents import add_starter_innings
from xwins.core.cache import skip_caching
from xwins.core.errors import Unavailable
from xwins.core.models.opponents.pitching import PitchingBasis, select_pitching_basis
from xwins.core.season import Season
from xwins.core.selection.selection import Selection
from xwins.core.sources import plays
from xwins.core.text import players as text
from xwins.ui.charts import marks, style
from xwins.ui.content.blocks import (
    LUCK_COLUMN,
    TEAM_COLUMN,
    Aside,
    Blocks,
    Chart,
    Column,
    Columns,
    Endpoint,
    Note,
    Pending,
    Table,
)
from xwins.ui.content.sections import is_exporting, wait_for

# False while pages are built ahead of readers, which must not download a century of plays.
allows_downloads = ContextVar("allows_downloads", default=True)

_LEADER_COUNT = 8  # At each end of a league's list.
_VALUE_COLUMNS = (
    Column("role", "Role", is_optional=True),
    Column("plate_appearances", "PA", "d", "times at bat, or batters faced.", is_optional=True),
    Column("wpa", "Wins added", formats.format_signed),
    Column("run_wins", "Usual", formats.format_signed, "what the same runs usually add."),
    LUCK_COLUMN,
)


def fetch_plays(season: Season) -> Blocks[bool]:
    """Download the plays of `season` if they are due, and return whether they are still missing.

    A stored copy serves while it is revalidated. Embeds and downloads wait for a missing one.
    """
    if not (plays.can_have_plays(season) and plays.is_fetch_due(season.year)):
        return False
    if not allows_downloads.get():
        skip_caching()  # A reader's own request starts the download.
        return False
    tasks = [jobs.IOTask(plays.fetch_plays, (season.year,), plays.LANE)]
    if plays.has_copy(season.year):
        jobs.get_ready(tasks)
    elif not (jobs.run_all if is_exporting.get() else jobs.get_ready)(tasks).is_finished:
        yield Pending(f"Getting the plays of {season.year}")
        return True
    return False


def load_player_luck(selection: Selection) -> Blocks[PlayerLuck | None]:
    """Return the selected games' results, or None after a progress bar. May raise `Unavailable`."""
    season = selection.season
    if (yield from fetch_plays(season)):
        return None
    call = compute_player_luck.deferred(season, plays.find_plays(season))
    return (yield from wait_for(call, "Going through the plays"))


def load_or_explain(selection: Selection, teams: list[str]) -> Blocks[PlayerLuck | None]:
    """Like `load_player_luck`, with a line on any plays of `teams` that are missing."""
    try:
        result = yield from load_player_luck(selection)
    except Unavailable as error:
        yield Aside(f"{text.WHAT_PLAYS_ADD} {error}")
        return None
    if result and (note := text.describe_missing_plays(result.coverage.loc[teams], selection.year)):
        yield Note(note)
    return result


def load_starter_innings(season: Season) -> Blocks[Season]:
    """Return `add_starter_innings(season)`, or `season` after a progress bar for its plays."""
    if select_pitching_basis(season) is PitchingBasis.TEAM_AVERAGE:
        return season
    with contextlib.suppress(Unavailable):
        if not (yield from fetch_plays(season)):
            call = compute_starter_lines.deferred(season, plays.find_plays(season))
            if (yield from wait_for(call, "Counting starters' innings")) is not None:
                return add_starter_innings(season)
    return season


def build_league_players(selection: Selection) -> Blocks:
    """Yield the best and the worst timing in the selected league."""
    result = yield from load_or_explain(selection, selection.teams.index.tolist())
    if result and not (players := selection.filter_league(result.players)).empty:
        shown = pd.concat([players[:_LEADER_COUNT], players[_LEADER_COUNT:].tail(_LEADER_COUNT)])
        yield build_exhibits(players, shown)
        yield Aside(text.NOT_BLAME)


def build_exhibits(players: pd.DataFrame, shown: pd.DataFrame, team: str | None = None) -> Columns:
    """Return a chart of `shown`, beside a table of all `players`, which are `team`'s if given."""
    labels = (shown["name"] if team else shown["name"] + ", " + shown["team"]).tolist()
    table = Table(
        "luck-by-player",
        pd.concat([shown, players.drop(shown.index)]),
        [Column("name", "Player"), *([] if team else [TEAM_COLUMN]), *_VALUE_COLUMNS],
        "Luck by player" if team else "The best and the worst timing",
        limit=len(shown),
        endpoint=Endpoint("players", {"team": team} if team else {}),
    )
    subtitle = "The arrowhead is the wins he added. The ring is what the same runs usually add."
    chart = Chart(
        "players", _plot_players(shown, labels), text.build_chart_title(shown.iloc[0]), subtitle
    )
    return Columns([chart, table], weights=() if team else (2, 3))


def _plot_players(players: pd.DataFrame, labels: list[str]) -> style.Figure:
    run_wins, wpa = (players[key].round(2).tolist() for key in ("run_wins", "wpa"))
    hover = style.build_hover(
        f"{label}\n{formats.format_signed(wins)} wins added\n{formats.format_signed(runs)} usual"
        for label, wins, runs in zip(labels, wpa, run_wins, strict=True)
    )
    ends = zip(sorted([(run_wins[0], "usual"), (wpa[0], "added")]), (-12, 12), strict=True)
    limits = style.pad_range([0, *run_wins, *wpa], 0.1)
    return style.build_figure(
        marks.build_arrows(run_wins, wpa, **hover),
        height=70 + 29 * len(labels),
        x=style.build_axis("Wins", range=limits, **style.ZERO_LINE),
        y=style.build_row_axis(labels, [True]) | {"range": [len(labels) - 0.4, -0.9]},
        annotations=[
            marks.build_label(x, 0, label, xshift=shift, yshift=13) for (x, label), shift in ends
        ],
    )
