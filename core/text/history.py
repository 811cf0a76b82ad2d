"""Sentences about postseason results and searches of history."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.history.october import REGRESSION_GAMES, PostseasonSummary, Rate
from xwins.core.analysis.history.outcomes import NO_POSTSEASON, TeamOutcome
from xwins.core.analysis.history.search import Search, SearchResult
from xwins.core.analysis.history.team_seasons import FIGURES
from xwins.core.analysis.luck.expected_wins import choose_running_model
from xwins.core.models.model import Model
from xwins.core.season import Season

# By the keys of `ENDING_CONDITIONS`. Each follows "teams that".
ENDING_PHRASES = frozendict({
    "title": "won the World Series",
    "pennant": "won the pennant",
    "playoffs": "reached the playoffs",
    "no-title": "did not win the title",
    "missed": "missed the playoffs",
})  # fmt: skip
# The columns of `sum_groups` that count seasons.
COUNT_LABELS = frozendict(
    team_seasons="Seasons",
    made_playoffs="Playoff trips",
    won_pennant="Pennants",
    won_title="Titles",
)
_VERBS = frozendict(
    wins="won {} games",
    losses="lost {} games",
    final_wins="finished with {} wins",
    final_losses="finished with {} losses",
    ties="tied {} games",
    winning_share="played {} ball",
    expected_share="had the runs of a {} team",
    expected_wins="had the runs for {} wins",
    runs_scored="scored {} runs",
    runs_allowed="allowed {} runs",
    games_behind="were {} games behind",
    one_run_wins="won {} one-run games",
    one_run_losses="lost {} one-run games",
    run_differential="had a run differential of {}",
    luck="had {} wins of luck",
)
_MAX_NAMED_TEAMS = 4


def describe_postseason(outcome: TeamOutcome | None, season: Season) -> str:
    """Say how the team's October ended: who it beat, who beat it, or who took its place."""
    if outcome is None:
        return ""
    teams = season.teams
    if (last := outcome.last_series) is None:
        if outcome.rival:
            return _describe_rival(outcome.rival, season)
        if outcome.words == NO_POSTSEASON and season.year == 1994:
            return "The postseason was canceled."
        return "They had no World Series to play in." if "pennant" in outcome.words else ""
    is_winner = last["winner"] == outcome.team
    opponent = formats.add_article(teams["nickname"][last["loser" if is_winner else "winner"]])
    game_count = last["wins"] + last["losses"]
    score = f", {formats.format_record(last['wins'], last['losses'])}" if game_count > 1 else ""
    if last["wins"] == last["losses"]:
        return f"They tied the {last['round']} with {opponent}{score}."
    if is_winner:
        return f"They won the {last['round']}, beating {opponent}{score.removeprefix(',')}."
    return f"They lost the {last['round']} to {opponent}{score}."


def _describe_rival(rival: str, season: Season) -> str:
    teams, rules = season.teams, season.postseason
    name = formats.add_article(teams["nickname"][rival], capitalize=True)
    record = formats.format_record(teams["wins"][rival], teams["losses"][rival])
    if rules and (rules.wild_cards or rules.second_half or rules.per_division > 1):
        return f"{name} took the playoff place, at {record}."
    return f"{name} took the {'division' if season.has_divisions else 'pennant'}, at {record}."


def describe_formula_fallback(model: Model) -> str:
    """Return a note if `model` cannot be applied to a team's first games, or else ""."""
    if (formula := choose_running_model(model)) is model:
        return ""
    return f"{model.name} needs whole seasons, so first games are judged by {formula.name}."


def get_formatter(column: str) -> Callable[[float], str]:
    """Return the function that formats a value of `column`: one of `FIGURES`, or a count."""
    if (figure := FIGURES.get(column)) is None:
        return "{:.0f}".format
    if figure.is_signed:
        return functools.partial(formats.format_signed, digits=figure.digits)
    return formats.format_share if column.endswith("share") else f"{{:,.{figure.digits}f}}".format


def format_row_name(row: Mapping[Any, Any] | pd.Series, group_keys: Sequence[str] = ()) -> str:
    """Return `1969 Mets`, or for a group `2000s Angels`, `Angels` or `1880s`."""
    if not group_keys:
        return f"{row['season']} {row['nickname']}"
    parts = [f"{row['decade']}s"] if "decade" in group_keys else []
    return " ".join([*parts, row["nickname"]] if "franchise" in group_keys else parts)


def build_search_answer(search: Search, result: SearchResult, subject: str) -> tuple[str, str]:
    """Return the headline and its detail. `subject` is `team`, or `Orioles team`."""
    clauses, ending = _list_clauses(search), ENDING_PHRASES.get(search.ending, "")
    count = len(result.matches)
    total = result.qualifier_count if ending else len(result.candidates)
    pool = formats.format_count(total, subject)
    if ending and clauses:
        pool += f" that {clauses}"
    tally = f"{f'{count:,}' if count else 'None'} of {pool} {ending or clauses}"
    rate = _format_rate(count / total) if count else ""
    if not total:
        known = " with a known ending" if result.unknown_ending_count else ""
        return f"No {subject}{known} {clauses or 'is in these seasons'}.", ""
    if not count:
        return f"{tally}.", ""
    if clauses and not search.group_keys:
        return f"{tally}.", f"That is {rate}{_list_matches(search, result)}"
    detail = f"{tally}, or {rate}." if clauses or ending else ""
    if result.ranked.empty:
        return (
            f"No {subject} here has a figure for {get_label(search.sort_column).lower()}.",
            detail,
        )
    if search.group_keys:
        noun = "-".join(search.group_keys)
        among = formats.format_count(len(result.ranked), noun)
    elif search.ending == "title" and subject == "team":
        among = formats.format_count(len(result.ranked), "champion")
    else:
        among = formats.format_count(len(result.ranked), subject) + f" that {ending}" * bool(ending)
    among += " with this figure" if len(result.ranked) < len(result.sorted_rows) else ""
    span = f" over their first {search.first} games" if search.first else ""
    return f"{_describe_leader(search, result.ranked, f' of {among}{span}')}.", detail


def _describe_leader(search: Search, ranked: pd.DataFrame, among: str = "") -> str:
    """Say which row of `ranked` is first, without a period. `among` follows the superlative."""
    leader, column = ranked.iloc[0], search.sort_column
    name = formats.add_article(format_row_name(leader, search.group_keys), capitalize=True)
    if column == "luck":
        wins = f"{abs(leader[column]):.1f} wins {'above' if leader[column] > 0 else 'below'}"
        adjective = "unluckiest" if search.is_ascending else "luckiest"
        if search.is_ascending != (leader[column] < 0):
            adjective = "least lucky" if search.is_ascending else "least unlucky"
        if len(ranked) == 1:
            return f"{name} were {wins} their runs"
        return f"{name} were the {adjective}{among}, {wins} their runs"
    value = get_formatter(column)(leader[column])
    if column == "expected_share":
        adjective = "worst" if search.is_ascending else "best"
        return f"{name} were the {adjective}{among}, with the runs of a {value} team"
    extreme = "lowest" if search.is_ascending else "highest"
    return f"{name} rank {extreme}{among} in {get_label(column).lower()}, at {value}"


def describe_lead(search: Search, ranked: pd.DataFrame) -> str:
    """Return a chart's title: the gap between the first two rows of `ranked`."""
    if len(ranked) < 2:
        return _describe_leader(search, ranked)
    first, second = ranked.head(2).to_dict("records")
    names = [
        formats.add_article(format_row_name(row, search.group_keys)) for row in (first, second)
    ]
    gap = abs(first[search.sort_column] - second[search.sort_column])
    gap_text = get_formatter(search.sort_column)(gap).removeprefix("+")
    relation = f"{gap_text} {'below' if search.is_ascending else 'above'}" if gap else "level with"
    return f"In {get_label(search.sort_column).lower()}, {names[0]} are {relation} {names[1]}"


def describe_luck_of_matches(search: Search, result: SearchResult) -> str:
    """Return a chart's title: the mean luck of the matches, or its spread if all teams match."""
    luck = result.matches["luck"].dropna()
    if luck.empty:
        return "These teams have no expected record"
    if len(luck) == 1:
        return _describe_leader(replace(search, sort_column="luck"), result.matches.loc[luck.index])
    if not (search.ranges or search.where or search.ending or search.franchise):
        wins = formats.format_count(math.ceil(luck.abs().quantile(0.95)), "win")
        verb = "were" if search.first else "finished"
        return f"19 teams in 20 {verb} within {wins} of what their runs earned"
    direction = "more" if luck.mean() > 0 else "fewer"
    return (
        f"On average, these {len(luck):,} teams won {abs(luck.mean()):.1f} games {direction} than "
        "their runs earned"
    )


def get_label(column: str) -> str:
    return FIGURES[column].label if column in FIGURES else COUNT_LABELS[column]


def _format_rate(share: float) -> str:
    return "under 0.1%" if share < 0.0005 else f"{share:.{int(share < 0.1 or 0.99 < share < 1)}%}"


def _list_matches(search: Search, result: SearchResult) -> str:
    """Continue "That is 2%" with the names of a few matches, or else with the leader."""
    if len(result.matches) <= _MAX_NAMED_TEAMS:
        names = [f"the {format_row_name(row)}" for row in result.matches.to_dict("records")]
        return f": {formats.format_list(names)}."
    return "." if result.ranked.empty else f". {_describe_leader(search, result.ranked)}."


def _list_clauses(search: Search) -> str:
    """Return the ranges and condition of `search` as verb phrases that follow "teams that"."""
    ranges, start = dict(search.ranges), ""
    if search.first and (start := _describe_start(search.first, *ranges.get("wins", (None, None)))):
        del ranges["wins"]
    clauses = [_describe_range(name, *bounds) for name, bounds in ranges.items()]
    clauses += [f"met the condition “{search.where}”"] if search.where else []
    if search.first and clauses and not all(name.startswith("final") for name in ranges):
        clauses.sort(key=lambda clause: not clause.startswith("finished"))
        clauses[-1] += " in those games" if start else f" in their first {search.first} games"
    return formats.format_list([start, *clauses] if start else clauses)


def _describe_start(game_count: int, low: float | None, high: float | None) -> str:
    bounds = [bound for bound in (low, high) if bound is not None]
    if not bounds or not all(bound.is_integer() and 0 <= bound <= game_count for bound in bounds):
        return ""
    records = [formats.format_record(wins, game_count - wins) for wins in dict.fromkeys(bounds)]
    if len(records) == 2:
        return f"started between {records[0]} and {records[1]}"
    if low in (high, game_count) or high == 0:
        return f"started {records[0]}"
    return f"started {records[0]} or {'worse' if low is None else 'better'}"


def _describe_range(name: str, low: float | None, high: float | None) -> str:
    if (name, low, high) == ("run_differential", None, -1):
        return "were outscored"
    is_share = name.endswith("share")
    low_text, high_text = (
        "" if bound is None else _format_bound(bound, is_share) for bound in (low, high)
    )
    template = _VERBS.get(
        name, f"had {{}} wins from {get_label(name).lower()}".replace("from wins ", "")
    )
    if low is not None and high is not None:
        return template.format(low_text if low == high else f"{low_text} to {high_text}")
    if is_share:
        return f"{template.format(low_text or high_text)} or {'better' if low_text else 'worse'}"
    return template.format(f"at least {low_text}" if low_text else f"at most {high_text}")


def _format_bound(bound: float, is_share: bool) -> str:
    is_rounded = is_share and round(bound, 3) == bound
    return (formats.format_share(bound) if is_rounded else f"{bound:g}").replace("-", "−")


def describe_omissions(search: Search, result: SearchResult, requested_years: Sequence[int]) -> str:
    """Say which of `requested_years`, and how many teams, the answer leaves out; or return ""."""
    sentences = []
    measured_years = result.candidates["season"].to_numpy()
    if search.sort_column in FIGURES:
        measured_years = measured_years[result.candidates[search.sort_column].notna().to_numpy()]
    if missing_years := set(requested_years) - set(measured_years.tolist()):
        reason = f"lack {search.first} game scores a team" if search.first else "lack these figures"
        sentences.append(f"Left out: {formats.format_years(missing_years)}, which {reason} here.")
    if count := result.unknown_ending_count:
        sentences.append(
            f"Not counted: {formats.format_count(count, 'team')} with no known ending."
        )
    return " ".join(sentences)


def build_october_answer(october: PostseasonSummary) -> tuple[str, str]:
    """Return the headline and its detail for "does luck last into October?"."""
    disputed = october.runs_over_record
    low, high = disputed.interval
    verdict = "Neither runs nor records have clearly been the better guide to October"
    if low > 0.5 or high < 0.5:
        better, worse = ("Runs", "records") if low > 0.5 else ("Records", "runs")
        verdict = f"{better} have been a better guide to October than {worse}"
    return (
        f"{verdict}.",
        f"When the two disagreed, the team with the better runs won {disputed.count} of "
        f"{disputed.total} series: {format_rate_with_interval(disputed)}.",
    )


def format_rate_with_interval(rate: Rate) -> str:
    low, high = rate.interval
    return f"{rate.share:.0%}, with a 95% range of {low:.0%} to {high:.0%}"


def describe_title_extremes(franchises: pd.DataFrame) -> str:
    largest_surplus, largest_deficit = franchises.iloc[0], franchises.iloc[-1]
    return (
        f"{formats.add_article(largest_surplus['nickname'], capitalize=True)} have won "
        f"{largest_surplus['surplus']:.1f} more titles than their odds, and "
        f"{formats.add_article(largest_deficit['nickname'])} "
        f"{-largest_deficit['surplus']:.1f} fewer"
    )


def describe_title_odds(franchises: pd.DataFrame) -> str:
    outlier_count = int((franchises["surplus"].abs() > franchises["chance"]).sum())
    return (
        "Each playoff team's odds here come from its runs alone, with "
        f"{REGRESSION_GAMES} games of .500 added, through that year's real bracket, with no home "
        "edge. They differ from the forecast's, which knows more. Of "
        f"{len(franchises)} franchises, {outlier_count} "
        f"{'is' if outlier_count == 1 else 'are'} outside the range that holds 19 in 20 by chance."
    )
