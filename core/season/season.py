"""One season of one group of leagues, in the same shape whatever its source."""

import dataclasses
import datetime
import enum
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.cache import cached, compute_digest
from xwins.core.errors import Unavailable, UserError
from xwins.core.season import rows
from xwins.core.season.postseason import Alignment, Endings, Games, Postseason
from xwins.core.season.rows import BATTING, IDENTITY, PITCHING, RECORD, hash_table

_BASIC_COUNTS = [
    "at_bats", "hits", "doubles", "triples", "home_runs", "walks",
    "hits_allowed", "home_runs_allowed", "walks_allowed", "outs_pitched",
]  # fmt: skip


class Has(enum.Enum):
    """A kind of data that a season may have. The value completes "This needs …"."""

    TOTALS = "wins, losses and runs"
    BASIC_COUNTS = "totals of hits, walks and home runs, for and against"
    BOX_SCORES = "box-score counts for both sides"
    SCORES = "the score of every game"
    OPPONENTS = "every team's games, with their opponents"
    DATES = "the date of every game"
    LINE_SCORES = "each game's runs by inning"
    STARTERS = "each game's starting pitchers"


def detect_features(teams: pd.DataFrame, games: pd.DataFrame) -> frozenset[Has]:
    active = teams["games"].to_numpy() > 0
    known = dict(zip(teams.columns.tolist(), teams.notna().to_numpy()[active].T, strict=True))
    game_columns = set(games.columns.tolist())

    def has_counts(counts: list[str]) -> bool:
        return set(counts) <= set(known) and bool(np.all([known[c] for c in counts], 0).any())

    present = {
        Has.TOTALS: True,
        Has.BASIC_COUNTS: has_counts(_BASIC_COUNTS),
        Has.BOX_SCORES: has_counts([*BATTING, *PITCHING]),
        Has.SCORES: not games.empty or not active.any(),
        Has.OPPONENTS: {"opponent", "game"} <= game_columns
        and bool((np.unique(games["game"], return_counts=True)[1] == 2).all()),
        Has.DATES: "date" in game_columns and not games["date"].hasnans,
        Has.LINE_SCORES: "line_score" in game_columns and games["line_score"].count() > 0,
        Has.STARTERS: "starter" in game_columns and games["starter"].count() > 0,
    }
    return frozenset(feature for feature, is_present in present.items() if is_present)


@dataclass(frozen=True)
class Origin:
    """Where a season's data came from, as shown to the reader."""

    label: str  # Completes "from …".
    note: str = ""  # Why the data is old or thin, and what to do about it.
    cache_scope: str = ""  # Of results computed from the season. "" is the shared scope.


@dataclass(frozen=True)
class DateRange:
    """Part of a season. Both days are included; `last` counts back within each team's games."""

    start: datetime.date | None = None
    through: datetime.date | None = None
    last: int | None = None

    def __bool__(self) -> bool:
        return any((self.start, self.through, self.last))


@dataclass(frozen=True, eq=False)
class Season:
    """Build one with `from_totals` or `from_games`, which check it.

    `teams` is indexed by team code, with the columns in `IDENTITY` and `RECORD`, and `problem`:
    why the totals support no estimate, or "". It may have those in `BOX_SCORE` (`double_plays`
    are the ones grounded into), and once they are decided, `won_division`, `made_playoffs` and
    `division_rank`.

    `games` has a row per team and game, in the order played: `team`, `number` (1 for the team's
    first), `runs_scored`, `runs_allowed` and `result` (W, L or T; a forfeit can go against the
    score). It may have `game` (shared by both sides' rows), `date`, `opponent`, `home`,
    `ended` (the day of a suspended game's finish, otherwise NaT), `innings` (those begun),
    `extra_innings`, `park` (in the source's own codes), `starter`, `starter_name`,
    `opposing_starter`, `game_id` (the source's), the names `winning_pitcher`, `losing_pitcher` and
    `save_pitcher`, and those in `BOX_SCORE`. With `line_score` and `line_score_allowed` (see
    `line_scores`) come `bats_last` and `scheduled_innings`. A column that the source lacks is
    absent; what one game lacks is NaN.

    `remaining` has a row per game still to play: `team`, `opponent`, `home` (whether `team` is
    known to be at home) and `date` (NaT if unknown).
    """

    year: int
    teams: pd.DataFrame
    games: pd.DataFrame
    remaining: pd.DataFrame
    origin: Origin
    postseason: Postseason | None = None
    date_range: DateRange = field(default_factory=DateRange)
    load_pitchers: Callable[[], pd.DataFrame] | None = None
    has_incomplete_schedule: bool = False  # Some games are in neither `games` nor `remaining`.
    has_pending_tiebreak: bool = False  # Cut before the end of a playoff not in `remaining`.

    @classmethod
    def from_totals(cls, year: int, teams: pd.DataFrame, origin: Origin, **extras: Any) -> Season:
        """`teams` needs wins, losses, runs_scored and runs_allowed; the rest have defaults."""
        teams = rows.fill_identity_columns(teams)
        decided = teams["wins"] + teams["losses"]
        if "games" not in teams:
            teams = teams.assign(games=decided + teams.get("ties", 0))
        teams = teams.assign(ties=teams["games"] - decided)
        if (impossible := (teams[RECORD] < 0).any(axis=1)).any():
            raise UserError(f"The {year} totals of {impossible.idxmax()} do not add up.")
        return cls(year, teams, rows.NO_GAMES, rows.NO_REMAINING, origin, **extras)

    @classmethod
    def from_games(
        cls,
        year: int,
        teams: pd.DataFrame,
        games: pd.DataFrame,
        origin: Origin,
        remaining: pd.DataFrame | None = None,
        **extras: Any,
    ) -> Season:
        """Totals are added up from `games`, which needs team, runs_scored and runs_allowed.

        Wins and losses in `teams` are the official record and overrule the games'. Box-score
        totals in `teams` serve when the games have too few of their own.
        """
        teams = rows.fill_identity_columns(teams)
        games = rows.validate_games(year, games, teams.index)
        added_up = rows.sum_by_team(games, teams.index)
        if "wins" in teams:
            wins, losses = teams["wins"].to_numpy(), teams["losses"].to_numpy()
            played = np.maximum(added_up["games"], wins + losses)  # A forfeit may be unplayed.
            added_up.update(games=played, wins=wins, losses=losses, ties=played - wins - losses)
        remaining = rows.NO_REMAINING if remaining is None else remaining[rows.NO_REMAINING.columns]
        return cls(year, rows.replace_columns(teams, added_up), games, remaining, origin, **extras)

    def set_fingerprint(self, *parts: object) -> Season:
        """Derive `fingerprint` from `parts`, which determine the data, without hashing it."""
        vars(self)["fingerprint"] = compute_digest(self.year, *parts)
        return self

    def precompute_properties(self) -> None:
        """Evaluate the cached properties that most callers use, so that a pickle includes them."""
        _ = self.fingerprint, self._features, self.date_span

    @functools.cached_property
    def has_divisions(self) -> bool:
        return bool((self.teams["division"] != "").any())

    @functools.cached_property
    def alignment(self) -> Alignment:
        return Alignment.from_teams(self.teams)

    def has(self, *needs: Has) -> bool:
        return self._features.issuperset(needs)

    def get_unavailable_reason(self, *needs: Has) -> Unavailable | None:
        """Return the error for the first of `needs` that the season lacks, or None."""
        if not self.teams["games"].any():
            return Unavailable(
                "No games have been played" + (" then." if self.date_range else " yet.")
            )
        for need in needs:
            if not self.has(need):
                if need is Has.OPPONENTS and self.date_range.last and "opponent" in self.games:
                    return Unavailable(
                        "This needs both sides of every game, and teams' last games start on "
                        "different days. Pick dates instead."
                    )
                return Unavailable(f"This needs {need.value}, which this {self.year} data lacks.")
        return None

    def require(self, *needs: Has) -> None:
        if reason := self.get_unavailable_reason(*needs):
            raise reason

    def cut(self, date_range: DateRange) -> Season:
        """Return the season restricted to `date_range`.

        Whole-season data is dropped: the official record, the finish and pitchers' totals. Later
        games move to `remaining`, except tiebreak games. A suspended game counts on the day that it
        ended.
        """
        if not date_range:
            return self
        if not self.has(Has.DATES if date_range.start or date_range.through else Has.SCORES):
            raise UserError(f"The {self.year} data has no dated games, so it cannot be cut.")
        return _cut_season(self, date_range)

    def get_team_games(self, team: str) -> pd.DataFrame:
        return self.games.take(self.find_team_rows(team))

    def find_team_rows(self, team: str) -> NDArray[np.intp]:
        """Return the indices of `team`'s rows in `games`."""
        return np.flatnonzero(self.team_indices == self.teams.index.get_loc(team))

    @functools.cached_property
    def team_indices(self) -> NDArray[np.intp]:
        """For each row of `games`, its team's index in `teams`."""
        return rows.find_indices(self.games["team"], self.teams.index)

    @functools.cached_property
    def opponent_indices(self) -> NDArray[np.intp]:
        """For each row of `games`, its opponent's index in `teams`, or -1."""
        return rows.find_indices(self.games["opponent"], self.teams.index)

    @functools.cached_property
    def result_dates(self) -> pd.Series:
        """For each row of `games`, the day on which its result was known. It needs dates."""
        games = self.games
        return games["ended"].fillna(games["date"]) if "ended" in games else games["date"]

    @functools.cached_property
    def tiebreaks(self) -> NDArray[np.bool_]:
        """For each row of `games`, whether it was added to the schedule to break a tie."""
        first_day = self.postseason and self.postseason.tiebreaks_from
        if not first_day or "date" not in self.games:
            return np.zeros(len(self.games), bool)
        return (self.games["date"] >= pd.Timestamp(first_day)).to_numpy()

    def select_won_games(self, row_mask: NDArray[np.bool_]) -> Games:
        """Return the wins in `row_mask` against a known opponent, so each game once."""
        if "opponent" not in self.games:
            return Games.create_empty()
        won = row_mask & (self.games["result"] == "W").to_numpy() & (self.opponent_indices >= 0)
        return Games.from_winners(self.team_indices[won], self.opponent_indices[won])

    @functools.cached_property
    def current_ending(self) -> Endings:
        """The final standings if no more games are played, with tiebreak games separate."""
        count, playoff = len(self.teams), self.select_won_games(self.tiebreaks)
        wins = self.teams["wins"].to_numpy(float) - np.bincount(playoff.team, minlength=count)
        lost = self.teams["losses"].to_numpy(float) - np.bincount(playoff.opponent, minlength=count)
        runs = self.teams["runs_scored"] - self.teams["runs_allowed"]
        return Endings(
            share=(wins / np.maximum(wins + lost, 1))[:, None],
            games=self.select_won_games(~self.tiebreaks),
            series_wins=np.zeros((0, 1), np.uint8),
            run_differential=runs.to_numpy(float, na_value=0)[:, None],
            ratings=np.ones((count, 1)),
            playoff=playoff,
        )

    @property
    def pitchers(self) -> pd.DataFrame | None:
        """Whole-season totals: team, pitcher, games, starts, outs, runs. Read only if asked for."""
        return self.load_pitchers() if self.load_pitchers else None

    @functools.cached_property
    def date_span(self) -> tuple[datetime.date, datetime.date] | None:
        """The first and last day on which games were played, if the games are dated."""
        if "date" not in self.games or self.games.empty:
            return None
        return self.games["date"].min().date(), self.result_dates.max().date()

    @property
    def finished(self) -> bool:
        return self.remaining.empty and not self.has_pending_tiebreak

    @functools.cached_property
    def fingerprint(self) -> str:
        """A digest that changes with the data, and is equal across processes."""
        tables = map(hash_table, (self.games, self.teams.reset_index(), self.remaining))
        flags = self.has_incomplete_schedule, self.finished, bool(self.load_pitchers)
        facts = self.year, self.postseason, self.date_range, self.origin
        return compute_digest(self.origin.cache_scope, facts, flags, *tables)

    @functools.cached_property
    def _features(self) -> frozenset[Has]:
        return detect_features(self.teams, self.games)


@cached
def _cut_season(season: Season, date_range: DateRange) -> Season:
    games, remaining = season.games, season.remaining
    is_included, has_pending_tiebreak = np.ones(len(games), bool), season.has_pending_tiebreak
    if date_range.through:
        through = pd.Timestamp(date_range.through)
        is_included = (season.result_dates <= through).to_numpy()
        dates = games["date"].where(games["date"] > through, season.result_dates)
        later_games = games.filter(["game", "team", "opponent", "home"]).assign(date=dates)
        later_games = later_games[~is_included & ~season.tiebreaks]
        remaining = pd.concat([rows.convert_to_schedule(later_games), remaining], ignore_index=True)
        has_pending_tiebreak |= remaining.empty and not is_included.all()
    if date_range.start:
        start = pd.Timestamp(date_range.start)
        is_included = is_included & (season.result_dates >= start).to_numpy()
    games = games[is_included]
    if date_range.last:
        games = games.groupby("team").tail(date_range.last)
    teams = rows.replace_columns(
        season.teams[[*IDENTITY, "problem"]], rows.sum_by_team(games, season.teams.index)
    )
    part = dataclasses.replace(
        season,
        teams=teams,
        games=games.reset_index(drop=True),
        remaining=remaining,
        date_range=date_range,
        has_pending_tiebreak=has_pending_tiebreak,
        load_pitchers=None,
    )
    # An unfinished season's part is hashed, so that its results outlast the next day's download.
    return part.set_fingerprint(season.fingerprint, date_range) if season.finished else part
