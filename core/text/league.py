"""Sentences for the League page."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.history.outcomes import list_champions
from xwins.core.analysis.luck.ending import is_decided_by_luck
from xwins.core.analysis.luck.expected_wins import compute_luck_table, find_luck_extremes
from xwins.core.analysis.luck.innings import sum_sides
from xwins.core.analysis.luck.ladder import list_steps
from xwins.core.errors import prefix_error
from xwins.core.formats import add_article
from xwins.core.models.model import Model
from xwins.core.models.pythagorean import PYTHAGENPAT
from xwins.core.season import Season
from xwins.core.selection.selection import Selection
from xwins.core.text.captions import describe_luck, format_period, is_past_tense
from xwins.core.text.team import format_wins

# By (whether the team qualified, whether its own luck pointed that way).
_PLACE_TEMPLATES = frozendict({
    (True, True): "Their own luck gave {prize} to {teams}.",
    (True, False): "Their rivals' luck, not their own, gave {prize} to {teams}.",
    (False, True): "Their own luck kept {teams} out of {prize}.",
    (False, False): "Their rivals' luck, not their own, kept {teams} out of {prize}.",
})  # fmt: skip
MAX_NAMED_OUTLIERS = 3
_WILD_CARD_ROUND = re.compile(r"\w+ Wild Card \w+")
_GROUP_PHRASES = frozendict(
    early="in the first six innings",
    late="in innings 7–9",
    extra="in extra innings",
    late_close="late in close games",
    lopsided="in lopsided games",
    rest="when it was neither late and close nor lopsided",
)


def build_league_headline(selection: Selection) -> str:
    """Name the luckiest and unluckiest teams of the selected league."""
    with prefix_error(f"There is no luck to measure in {selection.year}."):
        table = compute_luck_table(selection.season, selection.model)
    season, model, table = selection.season, selection.model, selection.filter_league(table)
    measured_count = table["luck"].count()
    period = f"{season.year}{format_period(season)}"
    if not measured_count:
        return f"No team here has the wins, losses and runs to measure its luck in {period}."
    luckiest, unluckiest = find_luck_extremes(table)
    best_result, worst_result = (
        f"{formats.format_count(row['wins'], 'win')}, {describe_luck(row['luck'], model)}"
        for row in (luckiest, unluckiest)
    )
    if season.date_range.last:
        period = f"{season.year},{format_period(season)},"
    opening = f"In {period} {add_article(luckiest['nickname'])}"
    if measured_count == 1:
        return f"{opening} had {best_result}. {describe_measured_teams(table['luck'])}".strip()
    if round(unluckiest["luck"]) < 0:
        worst_result = f"{abs(unluckiest['luck']):.0f} fewer"
    among = "team"
    if measured_count < len(table):
        among = f"of the {measured_count:,} teams in {len(table):,} that can be measured"
    worst_name = add_article(unluckiest["nickname"], capitalize=True)
    return (
        f"{opening} were the luckiest {among}, with {best_result}. "
        f"{worst_name} were the unluckiest, with {worst_result}."
    )


def describe_measured_teams(figures: pd.Series) -> str:
    """Say how many teams have a figure, or return "" if no value in `figures` is NaN."""
    if not figures.hasnans:
        return ""
    return f"Only {figures.count():,} of {len(figures):,} teams can be measured."


def describe_selected_team(season: Season, standings: pd.DataFrame, team: str) -> str:
    """State `team`'s record, and its rank by luck among rows of `compute_standings`."""
    row = standings.iloc[standings["team"].tolist().index(team)]
    luck = standings["luck"].dropna().to_numpy()
    name = add_article(row["nickname"], capitalize=True)
    opening = f"{name} {'went' if is_past_tense(season) else 'are'} {row['record']}"
    if pd.isna(row["luck"]):
        return f"{opening}, with no figure for luck."
    opening += f", against an expected {row['expected_record']}"
    if len(luck) == 1 or round(row["luck"]) == 0:
        return f"{opening}."
    is_lucky = row["luck"] >= 0
    rank = 1 + int((luck > row["luck"] if is_lucky else luck < row["luck"]).sum())
    prefix = f"{formats.format_ordinal(rank)} " if rank > 1 else ""
    among = f"{len(luck):,} teams" + (" that can be measured" if len(luck) < len(standings) else "")
    return f"{opening}: the {prefix}{'luckiest' if is_lucky else 'unluckiest'} of {among}."


def list_finish_labels(season: Season) -> tuple[str, str, str]:
    """Return the labels for a team that came first, one that also qualified, and one tied."""
    first = "won the division" if season.has_divisions else "finished first"
    if season.postseason and season.postseason.second_half:
        first = "won a half of the split season"
    return first, "made the playoffs", "tied for a place"


def describe_decided_places(
    season: Season, endings: pd.DataFrame, replays: pd.DataFrame, standings: pd.DataFrame
) -> str:
    """Name the teams whose finish most replays reverse, and say whose luck decided it.

    Args:
        season: A whole, finished season.
        endings: Its `compute_endings`.
        replays: The rows of its conditional wins table for the teams to consider.
        standings: Its `compute_standings`, whose `luck` the reader sees beside the sentence.
    """
    only_first_qualifies = endings["first"].equals(endings["qualified"])
    is_pennant_race = only_first_qualifies and not season.has_divisions
    prize = "first place" if is_pennant_race else "a playoff place"
    is_qualified = endings["qualified"].to_dict()
    luck = dict(zip(standings["team"].tolist(), standings["luck"].tolist(), strict=True))
    all_odds = (replays["division_odds"] + replays["wild_card_odds"]).tolist()
    rows = sorted(
        zip(all_odds, replays["team"].tolist(), replays["nickname"].tolist(), strict=True)
    )
    sentences = []
    for (qualified, by_own_luck), template in _PLACE_TEMPLATES.items():
        names = [
            f"{add_article(nickname)} ({formats.format_odds(odds)})"
            for odds, team, nickname in (rows if qualified else rows[::-1])
            if is_qualified[team] == qualified
            and (luck[team] > 0) == (qualified == by_own_luck)
            and is_decided_by_luck(qualified, odds)
        ]
        if names:
            sentences.append(template.format(prize=prize, teams=formats.format_list(names)))
    if not sentences:
        return "Not one: in most replays with the same runs, each team is in or out as it was."
    key = "The percentages are how often each gets there in replays with the same runs."
    return " ".join([*sentences, key])


def describe_outliers(nicknames: Sequence[str], team_count: int) -> str:
    """Return a title on the teams, of `team_count`, that are outside the 95% range of luck."""
    if not nicknames:
        return "Every team is within the usual range of luck"
    subject = f"{len(nicknames):,} of {team_count:,} teams"
    if len(nicknames) <= MAX_NAMED_OUTLIERS:
        subject = f"Only {formats.format_list(list(map(add_article, nicknames)))}"
    return f"{subject} are outside the usual range of luck"


def describe_ladder_leader(ranked: pd.DataFrame) -> str:
    """Return a title for the row of `compute_ladder_table` that is furthest from deserved."""
    row = ranked.iloc[int(ranked["above_deserved"].abs().argmax())]
    if not round(wins := row["above_deserved"]):
        return "Every team won about what it deserved"
    step = max(list_steps(row), key=lambda step: wins * row[step.column])
    return (
        f"{add_article(row['nickname'], capitalize=True)} were {format_wins(wins)} "
        f"{'above' if wins > 0 else 'below'} deserved, led by {step.name.lower()}"
    )


def describe_largest_group(table: pd.DataFrame, by: str) -> str:
    """Return a title for the largest figure by `BREAKDOWNS[by]`, in rows of `split_luck`."""
    group, column = max(sum_sides(table, by).items(), key=lambda item: item[1].abs().max())
    index = int(column.abs().argmax())
    if not round(wins := column.iloc[index]):
        return "When the runs came made little difference to any team"
    name = add_article(table["nickname"].iloc[index], capitalize=True)
    return f"{name} {'gained' if wins > 0 else 'lost'} {format_wins(wins)} {_GROUP_PHRASES[group]}"


def describe_champion(outcomes: pd.DataFrame | None, standings: pd.DataFrame, model: Model) -> str:
    """State the title winner's luck, from `select_season_outcomes` and `compute_standings`."""
    champions, luck = list_champions(outcomes), standings["luck"].to_numpy()
    indices = np.flatnonzero(np.isin(standings["team"].to_numpy(), champions) & ~np.isnan(luck))
    if outcomes is None or len(indices) != 1:
        return ""
    row = standings.iloc[int(indices[0])]
    name = add_article(row["nickname"], capitalize=True)
    return (
        f"{name} {outcomes.at[row['team'], 'postseason']!s}, "
        f"after {formats.format_count(row['wins'], 'win')}, {describe_luck(row['luck'], model)}."
    )


def map_postseason_results(season: Season, outcomes: pd.DataFrame) -> dict[str, str]:
    """Return `Lost ALDS to Yankees` for each postseason team in `select_season_outcomes`."""
    nicknames, results = season.teams["nickname"].to_dict(), {}
    rows = zip(
        outcomes.index.tolist(),
        *(outcomes[key].tolist() for key in ("postseason", "eliminated_by")),
        strict=True,
    )
    for team, words, winner in rows:
        if pd.notna(words) and words.startswith(("won", "lost", "tied")):
            words = _WILD_CARD_ROUND.sub("wild card", words).replace(" the ", " ")
            result = words[0].upper() + words[1:]
            results[team] = f"{result} to {nicknames[winner]}" if winner in nicknames else result
    return results


def describe_model_gap(model: Model) -> str:
    """Return a predicate for what `split_luck` adds to `other`, or "" for Pythagenpat."""
    if model.key == PYTHAGENPAT.key:
        return ""
    return f"includes how far {model.name} is from {PYTHAGENPAT.name}."
