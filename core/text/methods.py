"""Text of the Methods page: each paper's idea, and where this implementation differs."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from xwins.core.analysis import papers
from xwins.core.models.conditional import CONDITIONAL, published
from xwins.core.models.opponents import OPPONENT_ADJUSTED
from xwins.core.models.weibull import WEIBULL_MIXTURE

PLAYER_METHOD = (
    "With Retrosheet's plays, the same sum goes down to each batter and pitcher. A play's wins "
    "added is how far it moved the chance of winning, and a player's luck is that, less what the "
    "play's runs are usually worth. A team's players add up exactly to its luck by inning."
)


@dataclass(frozen=True)
class Paper:
    label: str
    citation: str
    idea: str
    differences: tuple[str, ...]
    page: str  # The path of the page that applies the method.
    years: Sequence[int]  # The seasons whose game scores its figures need.
    uses_plays: bool = False  # Whether they also need the plays of the first of `years`.


PAPERS = frozendict(
    weibull=Paper(
        label="Weibull mixtures",
        citation=WEIBULL_MIXTURE.citation,
        idea="If runs scored and allowed follow Weibull curves, the Pythagorean formula follows. A "
        "blend of two curves fits real scores better than one, and still gives a closed form.",
        differences=(
            "The paper says that it fits by least squares, but its results are those of maximum "
            "likelihood on binned scores, so that is the default here. Least squares is an "
            "option.",
            "A mixture's likelihood has several peaks. Which one a search finds moves the average "
            "miss by a few hundredths of a win.",
            "Its appendix gives the higher moments of a weighted sum of variables. We use a "
            "mixture's.",
        ),
        page="weibull",
        years=papers.WEIBULL_YEARS,
    ),
    conditional=Paper(
        label="Conditional wins",
        citation=CONDITIONAL.citation,
        idea="Keep every team's runs scored and allowed, and average over all the ways they could "
        "have fallen into games. The league's wins then equal its losses.",
        differences=(
            "Four of its 210 figures are 4 to 11 wins from what the method gives, while the rest "
            "agree closely, so we take them for misprints.",
            "Its text says that Boston fell furthest short over the seven years. By its own "
            "table, and by ours, Houston did, and then Boston.",
            "Its weights take scoring to be steadier than it is, which makes every good team look "
            "unlucky. Our pages use weights fitted to each season's margins unless you ask for "
            "these.",
        ),
        page="conditional",
        years=published.YEARS,
    ),
    opponents=Paper(
        label="Opponent adjustment",
        citation=OPPONENT_ADJUSTED.citation,
        idea="Each score is the doing of either the team or its opponent. Count it as far as the "
        "team was the cause, and put the adjusted runs into the Pythagorean formula.",
        differences=(
            "Opponents' offense reproduces exactly, and the adjustment goes the article's way: up "
            "for Baltimore, down for Cincinnati. Its size does not reproduce, whether "
            "each starter counts for his usual innings, which is all that game logs allow, or for "
            "those that he really pitched, as in the article.",
            "Its formula for the blame for runs allowed has the two sides swapped. Taken as "
            "printed, adjusted runs would hardly follow real ones.",
            "These figures use its Poisson scores. Real scores vary more, so that form pins "
            "either the blowouts or the shutouts on a team, and predicts its other games worse "
            "than the league's average does. Elsewhere, unless you ask for the article's, scores "
            "are negative binomial and vary as much as the season's did.",
        ),
        page="opponents",
        years=[papers.OPPONENTS_YEAR],
        uses_plays=True,
    ),
    fuzzy=Paper(
        label="Fuzzy Markov regression",
        citation="A Study of Winning Percentage in the MLB Using Fuzzy Markov Regression",
        idea="Sort records into overlapping states, count the moves between them from year to "
        "year, and find which parts of the game go with winning.",
        differences=(
            "Its table of counts is printed transposed, and its equation 5 misprints the last two "
            "gaps between the peaks. With those put right, the counts and the matrix reproduce.",
            "Its gamma of 0.486 does not follow from its own counts.",
            "It also uses FanGraphs' WAR, wRC+, Off and BsR, which join ours only once they have "
            "been fetched. Its equation 10 has the wrong sign for getting on base.",
            "Our slope for power is lower because of how a group becomes one score, which the "
            "paper does not say. We score each of its groups alone, and it lists wOBA, which "
            "counts extra bases, under getting on base. So that score takes part of power's "
            "credit. Without wOBA the slope is 0.38, and with rotated factors, which do not "
            "overlap, 0.52. We keep the groups as printed.",
        ),
        page="transitions",
        years=(),
    ),
)


def format_figures(figures: pd.DataFrame) -> pd.DataFrame:
    """Format the published and computed columns of `figures`, each row to its own digits."""

    def format_value(value: float, digits: int) -> str | None:
        return None if pd.isna(value) else f"{value:.{digits}f}".replace("-", "−")

    texts = {
        column: figures[column].combine(figures["digits"], format_value)
        for column in ("published", "computed")
    }
    return figures.assign(**texts)
