"""Team's players: the opening's key players, luck by player, and the season's biggest plays."""

import contextlib
import itertools

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.luck.expected_wins import compute_team_luck
from xwins.core.analysis.luck.players import find_key_players
from xwins.core.errors import Unavailable
from xwins.core.selection.selection import Selection
from xwins.core.text import players as text
from xwins.pages.team import charts
from xwins.ui.content.blocks import Aside, Blocks, Chart, Columns, Heading, Prose, Stack
from xwins.ui.content.sections import is_exporting
from xwins.ui.sections import players as section

_CHART_ROW_COUNT = 12
_PLAYS_PER_ROW = 3


def describe_key_players(selection: Selection) -> Blocks[str]:
    """Return the opening's sentence about the team's key players, or "" without plays."""
    if is_exporting.get():  # No chart or table needs the sentence.
        return ""
    with contextlib.suppress(Unavailable):
        luck = compute_team_luck(selection.season, selection.team, selection.model)["luck"]
        if result := (yield from section.load_player_luck(selection)):
            players = find_key_players(result, selection.team, luck)
            return text.describe_key_players(players, luck)
    return ""


def build_players(selection: Selection) -> Blocks:
    team = selection.team
    result = yield from section.load_or_explain(selection, [team])
    if not result or (players := result.players[result.players["team"] == team]).empty:
        return
    luck = compute_team_luck(selection.season, team, selection.model)["luck"]
    players = players.sort_values("luck", key=np.abs, ascending=False, kind="stable")
    shown = players.head(_CHART_ROW_COUNT).sort_values("luck", ascending=luck < 0, kind="stable")
    yield section.build_exhibits(players, shown, team)
    yield Prose(text.describe_totals(players, luck, selection.model.name))
    yield Aside(text.NOT_BLAME)

    plays = result.top_plays[result.top_plays["team"] == team]
    period = "these games" if selection.season.date_range else "the season"
    yield Heading(
        f"The five plays that moved {period} most",
        f"Each curve is the chance that {formats.add_article(selection.nickname)} would win.",
    )
    exhibits = [
        _build_play_chart(selection, plays.iloc[index], index) for index in range(len(plays))
    ]
    for row in itertools.batched(exhibits, _PLAYS_PER_ROW, strict=False):
        yield Columns([*row, *[Stack([])] * (_PLAYS_PER_ROW - len(row))])


def _build_play_chart(selection: Selection, play: pd.Series, index: int) -> Chart:
    opponent = formats.add_article(str(selection.season.teams.at[play["opponent"], "nickname"]))
    return Chart(
        f"play-{index + 1}",
        charts.plot_play(play),
        text.describe_play(play),
        text.describe_situation(play, selection.nickname, opponent),
        source=f"{selection.year}, from {selection.season.origin.label}.",
    )
