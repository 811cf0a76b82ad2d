"""Sentences about schedules, opponent ratings and parks."""

import collections
from collections.abc import Iterable

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.parks import build_pooled_park_table
from xwins.core.errors import call_if_available
from xwins.core.models.model import Model
from xwins.core.models.opponents import is_opponent_adjusted
from xwins.core.models.opponents.pitching import PitchingBasis, select_pitching_basis
from xwins.core.models.opponents.schedule import find_connected_groups
from xwins.core.season import Has, Season
from xwins.core.selection.selection import Selection
from xwins.core.text.captions import format_period, format_team_title

_NEGLIGIBLE_WINS = 0.05
_MIN_PARK_EFFECT = 0.08  # The minimum |shrunk_factor − 1|.
_PITCHING_DESCRIPTIONS = {
    PitchingBasis.STARTER_INNINGS: "that day's starter for the innings that he really pitched, and "
    "the bullpen for the rest",
    PitchingBasis.PITCHER_TOTALS: "that day's starter for his usual innings, and the bullpen for "
    "the rest",
    PitchingBasis.STARTS: "the runs that a team allowed in all the games of that day's starter, "
    "drawn toward its average, because this data has no pitchers' own innings and runs",
}


def describe_schedule(season: Season, team: str, table: pd.DataFrame) -> str:
    """Return the headline: the rank and value of `team`'s row of `build_schedule_table`."""
    title = format_team_title(season, team)
    indices = np.flatnonzero(table["team"] == team)
    if not len(indices):
        return f"The {title} have no win or loss to rate their schedule by."
    if table["schedule"].abs().max() < _NEGLIGIBLE_WINS:
        return (
            f"In {season.year}{format_period(season)} no team gained or lost by its "
            "schedule: each played its rivals about equally often."
        )
    wins = table["schedule"].iloc[indices[0]]
    if abs(wins) < _NEGLIGIBLE_WINS:
        return f"The schedule made no difference to the {title}{format_period(season)}."
    rank = int(indices[0]) + 1 if wins < 0 else len(table) - int(indices[0])
    kind = f"{formats.format_ordinal(rank)} " * (rank > 1) + ("hardest" if wins < 0 else "easiest")
    return (
        f"The {title} had the {kind} of {len(table):,} schedules{format_period(season)}, and it "
        f"{'cost' if wins < 0 else 'gave'} them {abs(wins):.1f} wins."
    )


def describe_schedule_extremes(table: pd.DataFrame) -> str:
    """Name the first and last teams of `table`, from `build_schedule_table`."""
    if not table["schedule"].abs().max() >= _NEGLIGIBLE_WINS:
        return "Every schedule was even"
    hardest, easiest = (
        f"{formats.add_article(row['nickname'])} ({formats.format_signed(row['schedule'])})"
        for row in (table.iloc[0], table.iloc[-1])
    )
    return f"The schedule was hardest for {hardest} and easiest for {easiest}"


def describe_opposition(selection: Selection, teams: pd.DataFrame) -> str:
    """Rank the offenses and pitching that the team faced. `teams` is `build_opponents_table`."""
    if not (is_team := teams["team"].to_numpy() == selection.team).any():
        return "The offenses and the pitching that each team faced"
    sides = (-teams["opponents_offense"].to_numpy(), teams["opponents_pitching"].to_numpy())
    offense, pitching = (
        formats.format_ordinal(1 + int((side < side[is_team][0]).sum())) for side in sides
    )
    return (
        f"The opponents of {formats.add_article(selection.nickname)} rank {offense} of "
        f"{len(teams):,} in offense and {pitching} in pitching"
    )


def describe_adjustment(selection: Selection, teams: pd.DataFrame, side: str) -> str:
    """Give the team's real and adjusted runs on `side`. `teams` is `build_opponents_table`."""
    columns = [f"runs_{side}", f"adjusted_runs_{side}"]
    if (rows := teams.loc[teams["team"] == selection.team, columns]).empty:
        return f"Runs {side}, real and adjusted"
    real, adjusted = rows.iloc[0]
    return (
        f"Allowing for opponents, the {real:,.0f} runs that "
        f"{formats.add_article(selection.nickname)} {side} count as {adjusted:,.0f}"
    )


def describe_highest_score(selection: Selection, games: pd.DataFrame, side: str) -> str:
    """Give the highest score on `side`, real and adjusted, in rows of `build_blame_table`."""
    game = games.iloc[games[f"runs_{side}"].argmax()]
    runs = formats.format_count(game[f"runs_{side}"], "run")
    title = format_team_title(selection.season, selection.team)
    opponent = formats.add_article(selection.season.teams["nickname"][game["opponent"]])
    return (
        f"The {title} once {side} {runs} against {opponent}. Allowing for the opponent, that "
        f"counts as {game[f'adjusted_runs_{side}']:.1f}"
    )


def describe_park_extremes(parks: pd.DataFrame) -> str:
    """Name the first and last teams of `parks`, from `build_park_table` by descending factor."""
    first, last = (formats.add_article(parks["nickname"].iloc[index]) for index in (0, -1))
    return f"Runs came easiest where {first} play, and hardest where {last} do"


def describe_method_agreement(table: pd.DataFrame) -> str:
    """Give the mean difference between the two adjustments in `build_methods_table`."""
    difference = (table["opponent_adjusted"] - table["balanced"]).abs().mean()
    return f"The two ways to allow for opponents differ by {difference:.1f} wins on average"


def describe_best_starter(team_title: str, regulars: pd.DataFrame) -> str:
    """Name the first row of `regulars`, from `select_regular_starters`."""
    best = regulars.iloc[0]
    return (
        f"{best['starter']} led the regular starters of the {team_title}, at "
        f"{best['adjusted_runs_allowed']:.2f} adjusted runs a start"
    )


def describe_ratings(selection: Selection, ratings: pd.DataFrame) -> tuple[str, str]:
    """Return a title with the team's ranks in `ratings`, and its unadjusted ranks or ""."""
    teams = ratings.set_index("team")
    if selection.team not in teams.index:
        name = formats.add_article(selection.nickname, capitalize=True)
        return f"{name} have no games to be rated by", ""

    def format_ranks(scored: str, allowed: str) -> list[str]:
        sides = (-teams[scored], teams[allowed])
        return [
            formats.format_ordinal(int(side.rank(method="min")[selection.team])) for side in sides
        ]

    rated = format_ranks("offense_rating", "pitching_rating")
    unadjusted = format_ranks("scored", "allowed")
    adjustments = "opponents and parks" if teams["shrunk_factor"].notna().any() else "opponents"
    verb = "ranked" if selection.season.finished or selection.season.date_range else "rank"
    title = (
        f"Allowing for {adjustments}, {formats.add_article(selection.nickname)} {verb} "
        f"{rated[0]} of {len(teams):,} in offense and {rated[1]} in pitching"
    )
    plain = f"By plain runs a game, they {verb} {unadjusted[0]} and {unadjusted[1]}."
    return title, plain * (unadjusted != rated)


def describe_schedule_caveats(season: Season) -> str:
    """Warn of disconnected or weakly connected groups in `season`; "" if there are none."""
    connected = find_connected_groups(season)
    notes = []
    if len(connected) > 1:
        notes.append(
            f"These teams form {len(connected):,} groups that never met, so each is compared only "
            "with its own group."
        )
    if any(group.prior_games for group in connected):
        notes.append(
            "Few games link some of these teams, so the figures in wins are drawn toward zero and "
            "SRS is unsteady."
        )
    return " ".join(notes)


def describe_pitching_basis(season: Season) -> str:
    """Say which pitching rates the opponent adjustment of `season` uses, and what is missing."""
    if (basis := select_pitching_basis(season)) in _PITCHING_DESCRIPTIONS:
        return f"Pitching is {_PITCHING_DESCRIPTIONS[basis]}."
    is_cut = season.date_range and season.has(Has.STARTERS)
    reason = "season totals would look ahead" if is_cut else "this data names no starters"
    return f"Pitching is each team's average, not that day's starter's, because {reason}."


def list_pitching_notes(seasons: Iterable[Season]) -> list[str]:
    """Return one note, with its years, for each way that `seasons` do without pitchers' totals."""
    years_by_note = collections.defaultdict(list)
    for season in seasons:
        if select_pitching_basis(season) is not PitchingBasis.PITCHER_TOTALS:
            years_by_note[describe_pitching_basis(season)].append(season.year)
    return [f"{formats.format_years(years)}: {note}" for note, years in years_by_note.items()]


def describe_adjusted_model(model: Model) -> str:
    """Explain why `build_methods_table` subtracts nothing from `model`; "" if it does subtract."""
    if not is_opponent_adjusted(model):
        return ""
    return f"{model.name} already allows for opponents, so the schedule is not taken off again."


def describe_park(selection: Selection) -> str:
    """Describe the park's effect on scoring; "" if it is below `_MIN_PARK_EFFECT`."""
    parks = call_if_available(build_pooled_park_table, selection.dataset, selection.season)
    if parks is None:
        return ""
    park = parks.set_index("team").loc[[selection.team]].iloc[0]
    if abs(park["shrunk_factor"] - 1) < _MIN_PARK_EFFECT:
        return ""
    extra = park["run_factor"] - 1
    is_past = selection.season.finished or selection.season.date_range
    kind, amount, favored, other = (
        ("hitter's", "more", "hitting", "pitching")
        if extra > 0
        else ("pitcher's", "fewer", "pitching", "hitting")
    )
    span = f" over {formats.format_count(park['seasons'], 'season')}" * int(park["seasons"] > 1)
    return (
        f"They {'played' if is_past else 'play'} in a {kind} park: their home games had "
        f"{abs(extra):.0%} {amount} runs than their road games{span}. That makes their "
        f"{favored} look better and their {other} worse, but hardly changes their luck."
    )
