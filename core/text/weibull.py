"""Sentences of the Weibull page."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.weibull import chi_squared
from xwins.core.analysis.weibull.chi_squared import Verdict
from xwins.core.analysis.weibull.playground import Playground
from xwins.core.analysis.weibull.team import BootstrapResult
from xwins.core.models.pythagorean import BASEBALL_EXPONENT

type FitRow = Mapping[str, Any]  # One team's row of `build_fit_table`.

# Each step's words, and its equation in LaTeX.
DERIVATION = (
    (
        "Suppose that a team's runs in a game follow a Weibull curve. Its scale α says how much "
        "the team scores and its shape γ how steadily. It starts at −½, so that a shutout has a "
        "whole bin.",
        r"P(\text{runs} > x) = e^{-\left((x + \frac12)/\alpha\right)^\gamma}",
    ),
    (
        "Suppose that runs allowed follow another, with the same shape, whatever the team scored. "
        "Raised to the power γ, each side becomes a plain exponential with mean α to the γ.",
        r"(\text{runs} + \tfrac12)^\gamma \sim \text{Exponential}(\text{mean } \alpha^\gamma)",
    ),
    (
        "The power does not change who wins, and one exponential beats another in proportion to "
        "their means.",
        r"P(\text{win}) = \frac{\alpha_{RS}^\gamma}{\alpha_{RS}^\gamma + \alpha_{RA}^\gamma}",
    ),
    (
        "A curve's scale is its average plus ½, divided by a number that depends only on γ, and "
        "that number cancels. With RS and RA in runs a game, this is the Pythagorean formula, "
        "give or take the half run, and its exponent is the curves' shape.",
        r"P(\text{win}) = \frac{(RS + \frac12)^\gamma}"
        r"{(RS + \frac12)^\gamma + (RA + \frac12)^\gamma}",
    ),
    (
        "A mixture blends curves with weights c. Every curve for runs scored meets every curve "
        "for runs allowed, and the results add up.",
        r"P(\text{win}) = \sum_{i,j} c_i\,c'_j\,"
        r"\frac{\alpha_{RS_i}^\gamma}{\alpha_{RS_i}^\gamma + \alpha_{RA_j}^\gamma}",
    ),
)
FINDINGS = frozendict(
    fit={
        Verdict.PASSES: "The scores stray from the curves no more than chance allows",
        Verdict.BORDERLINE: "The scores stray from the curves more than usual",
        Verdict.FAILS: "The scores stray from the curves further than chance explains",
        Verdict.UNTESTED: "There are too few games to tell whether the curves fit",
    },
    independence={
        Verdict.PASSES: "Runs scored and allowed look unrelated, as the formula assumes",
        Verdict.BORDERLINE: "Runs scored and allowed look more closely related than usual",
        Verdict.FAILS: "Runs scored and allowed are related, though the formula assumes not",
        Verdict.UNTESTED: "There are too few games, or too few different scores, to tell whether "
        "runs scored and allowed are related",
    },
)
_HEADLINES = frozendict({
    Verdict.PASSES: "Weibull curves fit the runs of the {}, and",
    Verdict.BORDERLINE: "Weibull curves loosely fit the runs of the {}, and",
    Verdict.FAILS: "Weibull curves are a poor fit to the runs of the {}, but",
    Verdict.UNTESTED: "Weibull curves drawn through the runs of the {}",
})  # fmt: skip


def describe_fit(team_title: str, row: FitRow) -> str:
    """Return the page's headline: how well the curves fit, and the wins that they imply."""
    opening = _HEADLINES[row["verdict_fit"]].format(team_title)
    return f"{opening} imply {row['expected_wins']:.1f} wins. They won {row['wins']}."


def describe_playground(team_title: str, playground: Playground | None, wins: int) -> str:
    """Return the headline for a team with no fit. `playground` is None if it has no totals."""
    if not playground:
        return "Two Weibull curves, for runs scored and runs allowed, give the Pythagorean formula."
    return (
        f"Weibull curves with the scoring averages of the {team_title} imply "
        f"{playground.wins:.1f} wins. They won {wins}."
    )


def describe_mode(team_title: str, verb: str, bins: pd.DataFrame) -> str:
    """Name the most frequent scores in `bins`, one side's rows of `build_histogram_table`."""
    games = bins["games"].to_numpy()
    modes = bins["runs"].to_numpy()[games == games.max()].tolist()
    if modes[-1].endswith("+"):  # The last bin pools many scores, none of which need be common.
        return f"The {team_title} {verb} {modes[-1]} runs in {games[-1]:,} of {games.sum():,} games"
    noun = "run" if modes == ["1"] else "runs"
    return f"The {team_title} most often {verb} {formats.format_list(modes, 'or')} {noun}"


def describe_win_probability(nickname: str, row: FitRow, components: int) -> str:
    """Explain how a fit with `components` curves a side gives the expected wins in `row`."""
    decision_count = row["wins"] + row["losses"]
    mixture = " A mixture adds up the dotted curves, so that blowouts can have one of their own."
    return (
        "A Weibull is a lopsided hump, like baseball's scores. Draw one score from each side's "
        f"curve, and {formats.add_article(nickname)} come out ahead "
        f"{row['expected_wins'] / decision_count:.1%} of the time, which is "
        f"{row['expected_wins']:.1f} wins in {decision_count:,} games.{mixture * (components > 1)}"
    )


def describe_correction(verdict: str, team_count: int) -> str:
    """Say what the Bonferroni correction for `team_count` teams does to `verdict`, if anything."""
    teams = formats.format_count(team_count, "team")
    if verdict == Verdict.BORDERLINE:
        return f"Among {teams}, chance alone often takes one that far."
    is_corrected = verdict == Verdict.FAILS and team_count > 1
    return f"That holds even allowing for {teams} being tested." if is_corrected else ""


def describe_league_error(fitted: pd.DataFrame) -> str:
    return (
        f"Over {formats.format_count(len(fitted), 'team')}, the curves miss the real win total by "
        f"{fitted['gap'].abs().mean():.1f} on average"
    )


def describe_league_tests(fitted: pd.DataFrame) -> str:
    """Summarize the shapes and test verdicts in `fitted`, rows of `build_fit_table`."""
    sentence = f"γ averages {fitted['gamma'].mean():.2f}."
    if (fitted["verdict_fit"] == Verdict.UNTESTED).all():
        return sentence
    counts = ((fitted[f"verdict_{key}"] == Verdict.FAILS).sum() for key in chi_squared.TEST_LABELS)
    poor, related = (f"{count or 'none'} {'fail' if count > 1 else 'fails'}" for count in counts)
    return f"{sentence} Of these teams, {poor} the test of fit, and {related} that of independence."


def describe_mean_shape(history: pd.DataFrame) -> str:
    mean = np.average(history["gamma"], weights=history["teams"])
    return (
        f"Over {formats.format_count(history['teams'].sum(), 'team-season')}, the fitted γ "
        f"averages {mean:.2f}, against the Pythagorean exponent of {BASEBALL_EXPONENT}"
    )


def describe_model_selection(sizes: pd.DataFrame) -> str:
    best = (sizes["curves"].iloc[sizes[score].argmin()] for score in ("aic", "bic"))
    aic, bic = (f"the {name[0].lower()}{name[1:]}" for name in best)
    return f"AIC and BIC both choose {aic}" if aic == bic else f"AIC chooses {aic}, and BIC {bic}"


def describe_interval(team_title: str, resamples: BootstrapResult) -> str:
    low, high = resamples.interval
    return f"The runs of the {team_title} imply between {low:.1f} and {high:.1f} wins"


def describe_gap_interval(row: FitRow, resamples: BootstrapResult) -> str:
    low, high = resamples.gap_interval
    verdict = (
        "That includes zero, so the gap could well be chance."
        if low <= 0 <= high
        else "That leaves out zero, so the curves miss something in how this team's runs fell."
    )
    gap, low_text, high_text = map(formats.format_signed, (row["gap"], low, high))
    return (
        "Real and implied wins rise and fall together, so the gap between them is better known "
        f"than either: {gap}, with an interval of {low_text} to {high_text}. {verdict}"
    )
