"""Sentences of the Fuzzy transitions page."""

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.transitions import markov
from xwins.core.analysis.transitions.backtest import BacktestResult
from xwins.core.analysis.transitions.chain import FULL_SEASON_GAMES, Chain
from xwins.core.analysis.transitions.outlook import YEARS_AHEAD, StateOutlook
from xwins.core.analysis.transitions.regression import Regression

GLOSSARY = {
    "RBI": "runs batted in",
    "OBP": "on-base percentage",
    "wOBA": "on-base percentage with each way of reaching weighted by its worth",
    "wRC+": "runs created, against a league average of 100",
    "ISO": "extra bases per at-bat",
    "batting WAR": "position players' wins above replacement",
    "Off": "batting and baserunning runs above average",
    "BsR": "baserunning runs above average",
    "K/9": "strikeouts per nine innings",
    "ERA": "earned runs per nine innings",
    "FIP": "ERA as homers, walks and strikeouts alone predict it",
    "WHIP": "walks and hits per inning",
    "BABIP": "opponents' batting average on balls in play",
    "LOB%": "the share of runners stranded",
    "pitching WAR": "pitchers' wins above replacement",
}


def format_percent(share: float) -> str:
    return "<1%" if 0 < share <= 0.005 else f"{share:.0%}"


def describe_sample(chain: Chain) -> str:
    """Return a phrase like `1,886 pairs of seasons by 16 franchises, 1901–2019`."""
    years = chain.seasons["season"]
    franchises = formats.format_count(chain.franchise_count, "franchise")
    pairs = formats.format_count(len(chain.pairs), "pair")
    return f"{pairs} of seasons by {franchises}, {years.min()}–{years.max()}"


def describe_backtest(backtest: BacktestResult) -> str:
    if not backtest.is_significant:
        return "Neither expected nor actual wins clearly foretell next year better here"
    better, worse = ("Expected", "actual") if backtest.gain > 0 else ("Actual", "expected")
    gain = abs(backtest.gain)
    return f"{better} wins foretell next year better than {worse} wins do, by {gain:.2f} wins"


def describe_regression(regression: Regression) -> str:
    """Name the two factors with the largest effects, in wins per standard deviation."""
    wins = regression.fit.coefficients[1:] * regression.wins_per_deviation
    leaders = [index for index in np.argsort(-np.abs(wins))[:2] if abs(wins[index]) >= 0.05]
    if not leaders:
        return "No factor tells these seasons apart"
    names = formats.format_list([f"“{regression.factors[index].name}”" for index in leaders])
    verb = "matter" if len(leaders) > 1 else "matters"
    return f"{names} {verb} most in these {regression.team_seasons:,} seasons"


def describe_loadings(loadings: pd.DataFrame) -> str:
    """Name the largest loading in one block's rows of `build_loadings_table`."""
    row = loadings.iloc[loadings["loading"].abs().argmax()]
    relation = "is {} alone" if len(loadings) == 1 else "follows {} most closely"
    return f"{row['block'].capitalize()}: “{row['factor']}” {relation.format(row['variable'])}"


def describe_matrix(chain: Chain) -> str:
    """Give the probability that a team in either outermost state moves inward."""
    worst, best = (f"{1 - chain.matrix[state, state]:.0%}" for state in (0, -1))
    names = [name.lower() for name in chain.names]
    return (
        f"A year later, {best} of {names[-1]} teams have slipped and {worst} of {names[0]} ones "
        "have risen"
    )


def describe_flow(chain: Chain) -> str:
    staying = np.trace(chain.counts) / chain.counts.sum()
    return f"{1 - staying:.0%} of teams are in a different state a year later"


def describe_fuzzy_odds(cell: pd.Series) -> str:
    """Give the triangle in `cell`, a row of `build_matrix_table`."""
    start, end = cell["from_name"].lower(), cell["to_name"].lower()
    move = f"staying {end}" if start == end else f"becoming {end}"
    if cell["low"] == cell["high"]:
        return f"{'Every' if cell['probability'] else 'No'} {start} team was {end} the next year"
    low, high = (format_percent(cell[name]) for name in ("low", "high"))
    mode = format_percent(cell["probability"])
    return f"For {start} teams as a whole, the odds of {move} are {mode} ({low} to {high})"


def describe_transition(chain: Chain, transition: tuple[int, int]) -> str:
    """Return a sentence like `24 of 36 great teams were strong the next year`."""
    start, end = (state - 1 for state in transition)
    counts, names = chain.crisp_counts[start], [name.lower() for name in chain.names]
    teams = formats.format_count(counts.sum(), f"{names[start]} team")
    basis = " (by expected wins)" if chain.config.expected else ""
    verb = "was" if counts[end] == 1 else "were"
    return f"{counts[end]:,.0f} of {teams}{basis} {verb} {names[end]} the next year"


def describe_dependence(chain: Chain) -> str:
    """Report the G² test and Goodman and Kruskal's gamma for `chain`."""
    test = markov.compute_likelihood_ratio(chain.crisp_counts)
    if test.degrees_of_freedom == 0:
        return "These seasons all start or end in one state, so there is no dependence to test."
    odds = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.3f}"
    verdict = "depends" if test.p_value < 0.05 else "is not shown to depend"
    degrees = formats.format_count(test.degrees_of_freedom, "degree")
    gamma = formats.format_signed(markov.compute_goodman_kruskal_gamma(chain.crisp_counts), 2)
    return (
        f"Next year's state {verdict} on this year's: the likelihood-ratio statistic G² is "
        f"{test.statistic:,.1f} on {degrees} of freedom "
        f"({odds}). Goodman and Kruskal's gamma is {gamma}, where +1 would mean that the better of "
        "two teams never ends up the worse, and 0 that it is a coin flip."
    )


def describe_outlook(team_title: str, period: str, outlook: StateOutlook, is_past: bool) -> str:
    """Return the page's headline: the team's state, and its two most probable ones next year."""
    names = [name.lower() for name in outlook.chain.names]
    record = formats.format_record(outlook.wins, outlook.losses) + period
    if outlook.chain.config.expected:
        record += f", with {outlook.share * (outlook.wins + outlook.losses):.0f} expected wins"
    first, second = (
        f"{names[state]}{' again' * int(state == outlook.state)} ({outlook.odds[state]:.0%})"
        for state in np.argsort(-outlook.odds, kind="stable")[:2]
    )
    return (
        f"The {team_title} ({record}) {'were' if is_past else 'are'} "
        f"{'an' if names[outlook.state][0] == 'a' else 'a'} {names[outlook.state]} team. "
        f"A year later, teams like them were most often {first} or {second}."
    )


def describe_next_season(
    team_title: str, outlook: StateOutlook, next_record: tuple[int, int] | None
) -> str:
    """Give the team's `next_record` and its state, or the reason that it has none."""
    if reason := outlook.no_next_year_reason:
        return f"The {team_title} themselves have no {outlook.year + 1}: {reason}."
    if not next_record:
        return ""
    state = outlook.chain.partition.classify(next_record[0] / sum(next_record))
    return (
        f"In {outlook.year + 1} they went {formats.format_record(*next_record)}, which is "
        f"{outlook.chain.names[state].lower()}."
    )


def describe_direction(team_title: str, outlook: StateOutlook) -> str:
    """Give the probability of a worse or of a better state next year, whichever is higher."""
    worse, better = outlook.odds[: outlook.state].sum(), outlook.odds[outlook.state + 1 :].sum()
    change = f"{worse:.0%} fell below" if worse >= better else f"{better:.0%} rose above"
    name = outlook.chain.names[outlook.state].lower()
    return f"Of teams like the {team_title}, {change} “{name}” the next year"


def describe_memberships(team_title: str, outlook: StateOutlook) -> str:
    """Say which states the team belongs to, and how far."""
    names = [name.lower() for name in outlook.chain.names]
    percents = np.round(100 * outlook.memberships).astype(int)
    states = [state for state in np.argsort(-percents, kind="stable") if percents[state]]
    blend = formats.format_list([f"{percents[state]}% {names[state]}" for state in states])
    kind = "expected wins" if outlook.chain.config.expected else "wins"
    return (
        f"At {FULL_SEASON_GAMES * outlook.share:.0f} {kind} per {FULL_SEASON_GAMES} games, the "
        f"{team_title} count as {blend}"
    )


def describe_convergence(team_title: str, table: pd.DataFrame) -> str:
    """Say when mean wins in `table`, from `build_outlook_table`, reach the long-run mean."""
    wins = table["wins"].to_numpy()
    long_run = f"the long-run average of {wins[-1]:.0f} wins"
    converged_years = np.flatnonzero(np.abs(wins[1:-1] - wins[-1]) < 1)
    if converged_years.size == 0:
        return (
            f"Even {YEARS_AHEAD} years on, teams like the {team_title} average {wins[-2]:.0f}, "
            f"against {long_run}"
        )
    years = formats.format_count(converged_years[0] + 1, "year")
    return f"After {years}, teams like the {team_title} are within a win of {long_run}"
