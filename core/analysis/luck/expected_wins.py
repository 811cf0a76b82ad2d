"""Expected wins and luck for each team, over a season and game by game."""

import numpy as np
import pandas as pd

from xwins.core.arrays import Floats
from xwins.core.cache import cached
from xwins.core.errors import Unavailable
from xwins.core.intervals import compute_margin_of_error
from xwins.core.models.model import Estimate, Model
from xwins.core.models.pythagorean import FORMULAS, PYTHAGENPAT, compute_league_runs_per_game
from xwins.core.season import RECORD, Season

ROLLING_GAMES = 30
MAX_MARGIN = 7  # Larger margins are counted with this one.


@cached
def compute_luck_table(season: Season, model: Model) -> pd.DataFrame:
    """Return each team's expected wins and luck by `model`, in the order of `Season.teams`.

    Columns: season, team, name, nickname, league, division, franchise, games, wins, losses, ties,
    runs_scored, runs_allowed, model, expected_wins, luck (in wins), chance (half-width of the 95%
    range of luck) and note (why the team has no estimate, or "").
    """
    return tabulate_estimate(season, model, model.estimate(season))


def tabulate_estimate(season: Season, model: Model, estimate: Estimate) -> pd.DataFrame:
    """Return the table of `compute_luck_table` for an `estimate` that is already computed."""
    teams = season.teams
    wins = teams["wins"].to_numpy()
    decisions = wins + teams["losses"].to_numpy()
    expected = estimate.share.reindex(teams.index).to_numpy(float) * decisions
    team_columns = ["name", "nickname", "league", "division", "franchise", *RECORD]
    return pd.DataFrame(
        {
            "season": season.year,
            "team": teams.index,
            **{column: teams[column].array for column in team_columns},
            "model": model.key,
            "expected_wins": expected,
            "luck": wins - expected,
            "chance": compute_margin_of_error(model.luck_spread, decisions),
            "note": [estimate.declined.get(team, "") for team in teams.index.tolist()],
        }
    )


def get_valid_row(table: pd.DataFrame, season: Season, team: str) -> pd.Series:
    """Return `team`'s row of `table`, or raise `Unavailable` with its `note` if it has one.

    `table` must be in the order of `Season.teams`.
    """
    row = table.iloc[season.teams.index.tolist().index(team)]
    if row["note"]:
        raise Unavailable(row["note"])
    return row


def find_luck_extremes(table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Return the rows of `table` with the highest and the lowest `luck`."""
    return table.iloc[int(table["luck"].argmax())], table.iloc[int(table["luck"].argmin())]


def compute_team_luck(season: Season, team: str, model: Model) -> pd.Series:
    """Return `team`'s row of `compute_luck_table`, or raise `Unavailable` if it has no estimate."""
    return get_valid_row(compute_luck_table(season, model), season, team)


def choose_running_model(model: Model) -> Model:
    """Return `model` if it is a formula of cumulative runs, and otherwise Pythagenpat."""
    return model if model.key in FORMULAS else PYTHAGENPAT


def compute_running_luck(season: Season, team: str, model: Model) -> pd.DataFrame:
    """Return `team`'s game numbers and dates, with totals by `choose_running_model(model)`.

    Added columns: wins, losses, expected_wins, luck, chance, net_wins and expected_net_wins (wins
    minus losses), and recent_wins and expected_recent_wins (over the last `ROLLING_GAMES`).
    """
    games, model = season.get_team_games(team), choose_running_model(model)
    result = games["result"].to_numpy()
    counts = [
        games["runs_scored"],
        games["runs_allowed"],
        np.ones(len(games)),
        result == "W",
        result == "L",
    ]
    sums = np.array(counts, float).cumsum(axis=1)
    window_starts = np.pad(sums, ((0, 0), (1, 0)))[:, : max(len(games) + 1 - ROLLING_GAMES, 0)]
    recent = np.full_like(sums, np.nan)
    recent[:, ROLLING_GAMES - 1 :] = sums[:, ROLLING_GAMES - 1 :] - window_starts

    def compute_expected_wins(
        scored: Floats, allowed: Floats, played: Floats, *record: Floats
    ) -> Floats:
        share = FORMULAS[model.key](scored, allowed, played, compute_league_runs_per_game(season))
        return share * sum(record)

    wins, losses, expected_wins = sums[3], sums[4], compute_expected_wins(*sums)
    columns = {
        "wins": wins.astype(int),
        "losses": losses.astype(int),
        "expected_wins": expected_wins,
        "luck": wins - expected_wins,
        "chance": compute_margin_of_error(model.luck_spread, wins + losses),
        "net_wins": wins - losses,
        "expected_net_wins": 2 * expected_wins - wins - losses,
        "recent_wins": recent[3],
        "expected_recent_wins": compute_expected_wins(*recent),
    }
    return games.filter(["number", "date"]).join(pd.DataFrame(columns, games.index))


def count_results_by_margin(season: Season, team: str) -> pd.DataFrame:
    """Return `team`'s `wins` and `losses` by `margin` (text). Tied forfeits are excluded."""
    games, rows = season.games, season.find_team_rows(team)
    scored, allowed = (games[key].to_numpy()[rows] for key in ("runs_scored", "runs_allowed"))
    margins = np.abs(scored - allowed)
    margins, results = np.minimum(margins, MAX_MARGIN), games["result"].array[rows].to_numpy()
    counts = {
        side: np.bincount(margins[results == result], minlength=MAX_MARGIN + 1)[1:]
        for side, result in (("wins", "W"), ("losses", "L"))
    }
    return pd.DataFrame({"margin": [*map(str, range(1, MAX_MARGIN)), f"{MAX_MARGIN}+"], **counts})


def compute_capped_luck(season: Season, team: str, model: Model, cap: int) -> float:
    """Return luck by `model`, one of `FORMULAS`, with each margin limited to `cap` runs."""
    luck, rows = compute_team_luck(season, team, model), season.find_team_rows(team)
    scored, allowed = (
        season.games[side].to_numpy(float)[rows] for side in ("runs_scored", "runs_allowed")
    )
    share = FORMULAS[model.key](
        np.minimum(scored, allowed + cap).sum(),
        np.minimum(allowed, scored + cap).sum(),
        luck["games"],
        compute_league_runs_per_game(season),
    )
    return float(luck["wins"] - share * (luck["wins"] + luck["losses"]))
