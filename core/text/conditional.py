"""Sentences for the Conditional wins page."""

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.conditional import ConditionalWins, compute_tail_probability
from xwins.core.models.conditional.replays import REPLAY_COUNT
from xwins.core.season import Season
from xwins.core.season.postseason import describe_tiebreak_rule
from xwins.core.selection.selection import Selection
from xwins.core.text.captions import format_period, format_team_title
from xwins.core.text.team import compare_gap_with_luck

_MAX_NAMED_TEAMS = 3


def format_conditional_headline(selection: Selection, result: ConditionalWins) -> str:
    title = format_team_title(selection.season, selection.team)
    if (team := result.get_team_row(selection.team)) is None:
        return f"The {title} have no wins or losses to replay."
    lucky, share = team["gap"] >= 0, compute_tail_probability(team)
    times = f"{1000 * share:,.0f}" if share >= 0.0005 else "fewer than 1"
    return (
        f"With the same runs{format_period(selection.season)}, the {title} win {team['wins']} or "
        f"{'more' if lucky else 'fewer'} in {times} of 1,000 replays."
    )


def format_replay_range(team: pd.Series) -> str:
    low, high = team["low"], formats.format_count(team["high"], "win")
    win_range = high if low == team["high"] else f"{low} to {high}"
    return (
        "A replay keeps the schedule and every team's run totals, and deals the runs out afresh. "
        f"At least nine in ten end in {win_range}."
    )


def format_distribution_title(selection: Selection, team: pd.Series) -> str:
    title = format_team_title(selection.season, selection.team)
    return (
        f"The {title} average {team['expected_wins']:.1f} wins in replays, and won {team['wins']}"
    )


def format_ranges_title(teams: pd.DataFrame) -> str:
    """State which rows of `ConditionalWins.table` have wins outside their 90% range."""
    outliers = teams["nickname"][~teams["wins"].between(teams["low"], teams["high"])].tolist()
    if not outliers:
        return "Every team's record is inside its usual range"
    if len(outliers) > _MAX_NAMED_TEAMS:
        return f"{len(outliers)} of {len(teams)} records are outside their usual range"
    names = formats.format_list([formats.add_article(name) for name in outliers])
    return f"Only {names} ended outside their usual range"


def format_replay_odds(season: Season, team: pd.Series) -> str:
    first = "their division" if team["division"] else "first place"
    part = format_period(season)
    name = formats.add_article(team["nickname"], capitalize=not part)
    subject = f"Counting only results{part}, {name}" if part else name
    odds = formats.format_odds(team["division_odds"])
    sentence = f"{subject} take {first} in {odds} of replays"
    if team["wild_card_odds"]:
        sentence += f", and another playoff place in {formats.format_odds(team['wild_card_odds'])}"
    return sentence


def format_playoff_rules(season: Season) -> str:
    rules = season.postseason.describe_berths(season.has_divisions) if season.postseason else ""
    return f"{rules} {describe_tiebreak_rule(season.postseason)}".strip()


def describe_method(selection: Selection, result: ConditionalWins) -> str:
    """Compare the selected team's gap with its luck, and state the weights and the precision."""
    if (team := result.get_team_row(selection.team)) is None:
        return _describe_sampling(result)
    return (
        f"{formats.add_article(team['nickname'], capitalize=True)} average "
        f"{team['expected_wins']:.1f} wins in replays. "
        f"{compare_gap_with_luck(selection, team['gap'])}. {_describe_sampling(result)}"
    )


def _describe_sampling(result: ConditionalWins) -> str:
    table, dispersion = result.table, result.dispersion
    weights = (
        f"Scores are weighted as negative binomial counts with r = {1 / dispersion:.1f}."
        if dispersion
        else "Scores are weighted as Poisson counts. Real ones vary more, so these weights spread "
        "teams too far apart, and good teams look unlucky."
    )
    if result.exact:
        return f"{weights} Every way of placing the runs was listed, so expected wins are exact."
    return (
        f"{weights} From {REPLAY_COUNT:,} seeded replays, expected wins have a Monte Carlo error "
        f"of at most {table['standard_error'].max():.2f}. R-hat, which is 1 when independent runs "
        f"of the sampler agree, is at most {table['r_hat'].max():.3f}."
    )
