"""Division and wild-card races: standings, contenders, recent form and head-to-head tiebreakers."""

import datetime
import functools
import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.forecast.assumptions import Assumptions
from xwins.core.analysis.forecast.clinching import UNPROVED
from xwins.core.analysis.forecast.projection import project_final_standings
from xwins.core.analysis.forecast.request import format_records
from xwins.core.analysis.forecast.segments import build_full_segment
from xwins.core.arrays import Floats, Ints
from xwins.core.cache import cached, cached_on_disk
from xwins.core.season import DateRange, Has, Season, find_indices
from xwins.core.season.postseason import SETTLED, Postseason, rank_by_record
from xwins.core.season.postseason.tiebreakers import Tiebreaker

MAX_CONTENDERS = 6

_RECENT_GAMES = 10
_MIN_LISTED_ODDS = 0.001
_MIN_CONTENDER_ODDS = 0.02  # A contender's odds are at least this far from 0 and 1.
_DIVISION_TITLE_WEIGHT = 0.1  # Relative to a playoff berth.


@cached
def compute_recent_form(season: Season) -> pd.DataFrame:
    """Return `streak` (negative for losses) and `last_ten_record` by team, ignoring ties."""
    won, lost = ((season.games["result"] == result).to_numpy(bool) for result in "WL")
    rows: list[tuple[float, str | None]] = []
    for team in range(len(season.teams)):
        latest_first = won[(won | lost) & (season.team_indices == team)][::-1].tolist()
        winning, run = next(itertools.groupby(latest_first), (False, ()))
        recent = latest_first[:_RECENT_GAMES]
        record = formats.format_record(recent.count(True), recent.count(False))
        rows.append((len(list(run)) * (1 if winning else -1), record) if recent else (np.nan, None))
    return pd.DataFrame(rows, season.teams.index, ["streak", "last_ten_record"])


@cached
def compute_tiebreakers(
    season: Season, teams: tuple[str, ...], assumed: Assumptions = ()
) -> pd.DataFrame:
    """Return one row per ordered pair of `teams`, counting `assumed` games as played.

    Columns: team, opponent, wins, losses and games_left (between the two), holds (whether the team
    would win a tie of the two as things stand) and settled (whether that can no longer change).
    Neither holds it if ties are played off or no criterion separates them.
    """
    ties, codes = (season.postseason or Postseason()).ties, season.teams.index
    whole, current = build_full_segment(season, assumed), season.current_ending
    indices = codes.get_indexer(pd.Index(teams))
    one, other = (indices[side] for side in np.nonzero(~np.eye(len(indices), dtype=np.bool_)))
    won, left = whole.count_head_to_head(current.games)
    wins, losses, games_left = won[one, other], won[other, one], left[one, other]
    holds = settled = np.zeros(len(one), np.bool_)
    if not ties.is_played_off and "opponent" in season.games:
        remaining = whole.build_remaining_games(np.zeros(len(whole.remaining), np.int64))
        ending = replace(
            current, games=current.games.concat(remaining.take(remaining.series == SETTLED))
        )
        pair, is_tied = np.arange(len(one)), np.zeros((len(codes), len(one)), np.bool_)
        is_tied[one, pair] = is_tied[other, pair] = True
        alignment = season.alignment
        rule = Tiebreaker(ties, alignment, ending, np.random.default_rng(0), use_lots=False)
        ahead = rule.select_by_record(is_tied, np.ones_like(pair), np.zeros_like(pair))
        holds = ~ahead[other, pair]
        settled = (np.abs(wins - losses) > games_left) | season.finished
    columns = {"team": codes[one], "opponent": codes[other], "wins": wins, "losses": losses}
    settled = settled & (not season.has_incomplete_schedule)
    return pd.DataFrame(columns | {"games_left": games_left, "holds": holds, "settled": settled})


@dataclass(frozen=True)
class Standings:
    """A season's current standings beside a projection. Arrays follow `Season.teams`.

    In a split season, records are those of the half under way.
    """

    season: Season
    projection: pd.DataFrame  # `Forecast.table`, or any other with a row per team and its odds.

    @functools.cached_property
    def records(self) -> Ints:
        """The rows of wins, losses and ties."""
        teams = self.season.cut(DateRange(start=get_second_half_start(self.season))).teams
        return np.array([teams[name].to_numpy(int) for name in ("wins", "losses", "ties")])

    @functools.cached_property
    def percentage(self) -> Floats:
        wins, losses, _ = self.records
        return np.divide(wins, wins + losses, out=np.full(len(wins), 0.5), where=wins + losses > 0)

    @functools.cached_property
    def projection_rows(self) -> Ints:
        """Each team's row in `projection`."""
        return np.argsort(find_indices(self.projection["team"], self.season.teams.index))

    @functools.cached_property
    def odds(self) -> dict[str, Floats]:
        """`division_odds`, `playoff_odds`, and `wild_card_odds` of qualifying without the first."""
        division, playoff = map(self.get_column, ("division_odds", "playoff_odds"))
        is_possible = (playoff != 0) & (division != 1)
        wild_card = np.where(is_possible, (playoff - division).clip(UNPROVED), 0)
        if self.season.postseason and not self.season.postseason.per_division:
            wild_card = playoff
        return {"division_odds": division, "playoff_odds": playoff, "wild_card_odds": wild_card}

    def get_column(self, name: str) -> Floats:
        """Return the column `name` of `projection`, or NaN if it has none."""
        if name not in self.projection:
            return np.full(len(self.projection), np.nan)
        return self.projection[name].to_numpy(float)[self.projection_rows]


@dataclass(frozen=True)
class Race:
    """A race for first place in a division or league, or for the wild cards."""

    group: str  # "AL Central", "AL", or "" for all the teams.
    is_wild_card: bool
    berth_count: int
    standings: Standings
    teams: Ints  # Indices into `Season.teams`, in standings order.
    division_leaders: Ints  # In a wild-card race, those of the pool that `teams` omits.
    winners: tuple[str, ...]  # The teams that went on to win it, if the season is over.

    @property
    def key(self) -> str:
        """The value of the `race` parameter, such as `al-central` or `al-wild-card`."""
        words = f"{self.group} {'wild card' * self.is_wild_card}".lower().split()
        return "-".join(words) or "first-place"

    @property
    def odds_column(self) -> str:
        """The name of the column with the odds that this race decides."""
        return "playoff_odds" if self.is_wild_card else "division_odds"

    @functools.cached_property
    def table(self) -> pd.DataFrame:
        """The result of `build_table` for `teams`."""
        return self.build_table(self.teams)

    def build_table(self, teams: Ints) -> pd.DataFrame:
        """Return the projection's rows for `teams`, with the current `record`.

        It adds the columns of `compute_recent_form`, `wild_card_odds`, `leads_division`, and
        `games_behind` the last team that holds a berth (negative if ahead).
        """
        standings, form = self.standings, compute_recent_form(self.standings.season)
        columns = {
            "record": format_records(*standings.records[:, teams]),
            **{name: form[name].array.take(teams) for name in form},
            "wild_card_odds": standings.odds["wild_card_odds"][teams],
            "leads_division": np.isin(teams, self.division_leaders),
            "games_behind": self._games_behind[teams],
        }
        rows = standings.projection.take(standings.projection_rows[teams]).reset_index(drop=True)
        del rows["record"]
        return pd.concat([rows, pd.DataFrame(columns)], axis="columns")

    def list_standings(self, always_listed: Collection[str]) -> pd.DataFrame:
        """Return the rows to display.

        A wild-card race starts with the division leaders that could still be overtaken, and ends
        at the last team that has odds of at least 0.1% or is in `always_listed`.
        """
        if not self.is_wild_card:
            return self.table
        odds, leaders = self.standings.odds, self.division_leaders
        is_listed = odds["playoff_odds"][self.teams] >= _MIN_LISTED_ODDS
        is_listed |= [code in always_listed for code in self.codes]
        teams = self.teams[: np.flatnonzero(is_listed).max(initial=self.berth_count) + 1]
        leaders = leaders[odds["division_odds"][leaders] < 1 - _MIN_LISTED_ODDS]
        return self.build_table(np.append(leaders, teams))

    @functools.cached_property
    def codes(self) -> list[str]:
        return self.standings.season.teams.index.take(self.teams).tolist()

    @property
    def closeness(self) -> float:
        """The summed variance. A division has low weight if its runner-up qualifies anyway."""
        odds = self.standings.odds
        division, playoff = odds["division_odds"][self.teams], odds["playoff_odds"][self.teams]
        in_race = _compute_variance(
            (playoff - division).clip(0, 1) if self.is_wild_card else division
        )
        in_playoffs = np.fmin(in_race, _compute_variance(playoff))
        return float(np.nansum(in_playoffs + _DIVISION_TITLE_WEIGHT * in_race))

    @property
    def contenders(self) -> list[str]:
        """The teams whose outcome has the highest variance, and the two around the cutoff."""
        odds, cutoff = self.standings.odds, [self.berth_count - 1, self.berth_count]
        variance = _compute_variance(odds[self.odds_column][self.teams])
        if self.is_wild_card:  # A team whose odds are all from its division is no contender.
            variance = np.fmin(variance, _compute_variance(odds["wild_card_odds"][self.teams]))
        variance[cutoff] = np.inf
        rows = np.argsort(-variance, kind="stable")[:MAX_CONTENDERS]
        rows = rows[variance[rows] >= _compute_variance(_MIN_CONTENDER_ODDS)]
        return [self.codes[row] for row in np.sort(rows)]

    @property
    def margin(self) -> float:
        """Games from the last berth to the best team below it that missed the playoffs."""
        outside = self.teams[self.berth_count :]
        has_missed = self.standings.odds["playoff_odds"][outside] != 1
        return float(self._games_behind[outside[has_missed]].min(initial=np.inf))

    @property
    def chaser(self) -> pd.Series:
        """The row of the first team below the cutoff; of tied teams, the one with the best odds."""
        outside, standings = self.teams[self.berth_count :], self.standings
        percentages = standings.percentage[outside]
        is_tied = percentages == percentages[0]
        tied = outside[is_tied]
        best = np.nan_to_num(standings.odds[self.odds_column][tied]).argmax()
        return self.table.iloc[self.berth_count + int(best)]

    @property
    def _games_behind(self) -> Floats:
        wins, losses, _ = self.standings.records
        return ((wins - losses)[self.teams[self.berth_count - 1]] - (wins - losses)) / 2


def list_races(season: Season, projection: pd.DataFrame, league: str | None = None) -> list[Race]:
    """Return the races of `league`, or of all leagues: divisions, then wild cards.

    `projection` orders the divisions, and its odds order the teams that no tiebreaker separates.
    """
    postseason, standings = season.postseason or Postseason(), Standings(season, projection)
    alignment, odds, codes = season.alignment, standings.odds, season.teams.index
    won_division, made_playoffs, final_wins = map(
        standings.get_column, ("won_division", "made_playoffs", "final_wins")
    )

    def sort_teams(teams: Ints, *keys: Floats | Ints) -> Ints:
        """Sort `teams` by descending `keys`, and then by the projection."""
        rows = standings.projection_rows[teams]
        return teams[np.lexsort([rows, *(-key[teams] for key in reversed(keys))])]

    in_division, in_pool = _rank_tied_teams(season)
    odds_keys = odds["division_odds"], odds["playoff_odds"]
    leads_division, won_wild_card = np.zeros(len(codes), bool), made_playoffs == 1
    races = []
    for members in sorted(alignment.divisions, key=lambda each: standings.projection_rows[each[0]]):
        teams = sort_teams(members, standings.percentage, -in_division, *odds_keys)
        leads_division[teams[: postseason.per_division]] = True
        final_order = sort_teams(members, won_division, made_playoffs, final_wins)
        won_wild_card[final_order[: postseason.per_division]] = False
        name, winners = alignment.division_names[teams[0]], codes[teams[won_division[teams] == 1]]
        races.append(Race(str(name), False, 1, standings, teams, teams[:0], tuple(winners)))
    for members in alignment.list_pools(postseason) if postseason.wild_cards else ():
        teams = sort_teams(members, standings.percentage, -in_pool, *reversed(odds_keys))
        chasers, leaders = teams[~leads_division[teams]], teams[leads_division[teams]]
        name = "" if postseason.one_table else str(alignment.league_names[teams[0]])
        winners = codes[[team for team in (*chasers, *leaders) if won_wild_card[team]]]
        races.append(
            Race(name, True, postseason.wild_cards, standings, chasers, leaders, tuple(winners))
        )
    return [
        race
        for race in races
        if len(race.teams) > race.berth_count
        and (not league or league in alignment.league_names[race.teams])
    ]


@cached
def _rank_tied_teams(season: Season) -> list[Ints]:
    """Return `rank_by_record` within divisions, and within wild-card pools."""
    postseason, ending = season.postseason or Postseason(), season.current_ending
    return [
        rank_by_record(postseason, season.alignment, ending, in_pool) for in_pool in (False, True)
    ]


@cached_on_disk
def compute_final_margins(season: Season) -> dict[str, float]:
    """Return `Race.margin` by key, for a finished `season`."""
    return {race.key: race.margin for race in list_races(season, project_final_standings(season))}


def find_closest_race(races: list[Race]) -> Race:
    return max(races, key=lambda race: (race.closeness, -race.margin))


def find_closest_finish(races: list[Race], final_margins: Mapping[str, float]) -> Race:
    return min(races, key=lambda race: (final_margins.get(race.key, np.inf), -race.closeness))


def find_team_race(races: list[Race], team: str) -> Race | None:
    """Return the wild-card race if it is the likelier route for `team`, else its division's."""
    team_races = [race for race in races if team in race.codes]
    if len(team_races) < 2:
        return next(iter(team_races), None)
    first_place, wild_card = team_races
    odds, index = wild_card.standings.odds, wild_card.teams[wild_card.codes.index(team)]
    is_likelier = odds["playoff_odds"][index] > 2 * odds["division_odds"][index]
    return wild_card if is_likelier else first_place


def compute_weekly_change(
    daily: pd.DataFrame, odds_column: str, day: datetime.date
) -> pd.DataFrame:
    """Return the rows of `daily` for `day`, with `week_before` and `change` in `odds_column`."""
    earlier = daily[daily["date"] == day - datetime.timedelta(weeks=1)].set_index("team")[
        odds_column
    ]
    rows = daily[daily["date"] == day].join(earlier.rename("week_before"), "team", "inner")
    rows = rows.assign(change=rows[odds_column] - rows["week_before"])
    return rows.sort_values("change", ascending=False)


def get_second_half_start(season: Season) -> datetime.date | None:
    """Return the first day of a split season's second half if it has begun, else None."""
    start = season.postseason.second_half if season.postseason else None
    return (
        start
        if start and season.has(Has.DATES) and season.date_span and season.date_span[1] >= start
        else None
    )


def _compute_variance[T: (float, Floats)](odds: T) -> T:
    return odds * (1 - odds)
