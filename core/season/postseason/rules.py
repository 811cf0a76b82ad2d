"""Postseason formats by year: berths, tiebreak rules and bracket rounds."""

import datetime
import enum
import functools
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core import formats
from xwins.core.arrays import Ints

_NO_WORLD_SERIES = (1901, 1902, 1904)
_BEST_OF_NINE = (1903, 1919, 1920, 1921)
_ALL_STAR_GAME_DECIDED = range(2003, 2017)
_NL_ALL_STAR_WINS = (2010, 2011, 2012)
_AFTER_ANY_ALL_STAR_GAME = (7, 17)
# In these years two divisions of each league had home field in the Division Series by rotation.
_DIVISIONS_WITHOUT_HOME_FIELD = frozendict(
    {1995: ("AL Central", "NL West"), 1996: ("AL East", "NL Central"), 1997: ("AL West", "NL East")}
)


@dataclass(frozen=True)
class Round:
    """A series. One side has the home field, and plays `home` games there and `away` on the road.

    That side is the better seed, unless `hosts` names leagues or divisions ("AL", "AL East").
    Where those do not single out a side, it is drawn by lot. Any other games are on neutral ground.
    """

    games: int = 1
    home: int = 0
    away: int = 0
    hosts: tuple[str, ...] | None = None

    @classmethod
    def from_length(cls, games: int, hosts: tuple[str, ...] | None = None) -> Round:
        return cls(games, games // 2 + 1, games // 2, hosts)


class Pairing(enum.Enum):
    """The first-round opponent of the best of four seeds."""

    LAST_SEED = enum.auto()
    OTHER_DIVISION = enum.auto()  # The last seed, or the third if the last is of its own division.
    OWN_DIVISION = enum.auto()


@dataclass(frozen=True)
class Bracket:
    """A knockout in each league, and then one between their winners. The best seeds get the byes.

    The default is a plain one, of single games on neutral ground.
    """

    rounds: tuple[Round, ...] = (Round(),)  # The first repeats if more rounds are needed.
    final: Round | None = Round()
    pairing: Pairing = Pairing.LAST_SEED
    finalists: tuple[str, ...] = ()  # The leagues that meet in the final, if not all do.
    final_host_known: datetime.date | None = None
    demoted_divisions: tuple[str, ...] = ()  # Seeded after the other division winners.

    def mask_undecided_hosts(self, day: datetime.date | None) -> Bracket:
        """Return the bracket as known on `day`: a final's undecided host is drawn by lot."""
        if self.final and self.final_host_known and (not day or day < self.final_host_known):
            return replace(self, final=replace(self.final, hosts=()))
        return self

    def can_reach_final(self, league: str) -> bool:
        return not self.finalists or league in self.finalists

    def describe_rounds(self) -> str:
        """Return a user-facing description of the rounds."""
        if self == PLAIN_KNOCKOUT:
            return (
                "The qualifiers play a knockout of single games, and the best seeds get any byes."
            )
        if not self.final:
            return "There was no World Series."
        final = f"World Series is {_format_length(self.final)}"
        if not self.rounds:
            return f"The {final}."
        rounds = ", then ".join(map(_format_length, self.rounds))
        return f"Each league plays {rounds}, and the {final}."


PLAIN_KNOCKOUT = Bracket()


def count_byes(seed_count: int) -> int:
    """Return how many of `seed_count` seeds skip the first round."""
    return (1 << (seed_count - 1).bit_length()) - seed_count if seed_count else 0


def build_major_league_bracket(year: int) -> Bracket | None:
    if year < 1901 or year == 1994:
        return None
    pairing = Pairing.OTHER_DIVISION if 1995 <= year <= 2011 else Pairing.LAST_SEED
    all_stars = year in _ALL_STAR_GAME_DECIDED
    return Bracket(
        _build_league_rounds(year),
        _build_world_series(year),
        Pairing.OWN_DIVISION if year == 1981 else pairing,
        finalists=("AL", "NL"),
        final_host_known=datetime.date(year, *_AFTER_ANY_ALL_STAR_GAME) if all_stars else None,
        demoted_divisions=_DIVISIONS_WITHOUT_HOME_FIELD.get(year, ()),
    )


def _build_league_rounds(year: int) -> tuple[Round, ...]:
    if year == 2020:
        return Round(3, home=3), Round(5), Round(7)
    if year >= 1995:
        hosts_by_lot = () if year <= 1997 else None  # The real hosts were assigned by rotation.
        series = Round.from_length(5), Round.from_length(7, hosts_by_lot)
        wild_card = 3 if year >= 2022 else 1
        return (Round(wild_card, home=wild_card), *series) if year >= 2012 else series
    if year >= 1969:
        # The divisions took turns, but for one repeat when the series grew to seven games.
        even = year % 2 == 0 or year == 1985
        hosts = ("AL East", "NL West") if even else ("AL West", "NL East")
        championship = Round.from_length(7 if year >= 1985 else 5, hosts)
        return (Round.from_length(5), championship) if year == 1981 else (championship,)
    return ()


def _build_world_series(year: int) -> Round | None:
    if year in _NO_WORLD_SERIES:
        return None
    if year == 2020:
        return Round(7)
    if year >= 2017:
        return Round.from_length(7)
    if year < 1925:
        return Round.from_length(9 if year in _BEST_OF_NINE else 7, hosts=())
    if year in _ALL_STAR_GAME_DECIDED:
        national = year in _NL_ALL_STAR_WINS
    else:
        # The leagues took turns, which shifted in 1935 and 1995. Wartime travel swapped two.
        national = year % 2 == (year < 1935 or year > 1994) or year in (1943, 1945)
    return Round.from_length(7, ("NL" if national else "AL",))


def _format_length(series: Round) -> str:
    return "one game" if series.games == 1 else f"best of {series.games}"


_SECOND_HALF_OF_1981 = datetime.date(1981, 8, 10)
# The day on which each playoff for a tie began. Sources list its games as regular ones.
_TIEBREAK_DAYS = frozendict(
    (day.year, day)
    for day in map(
        datetime.date.fromisoformat,
        (
            "1946-10-01", "1948-10-04", "1951-10-01", "1959-09-28", "1962-10-01",
            "1978-10-02", "1980-10-06", "1995-10-02", "1998-09-28", "1999-10-04",
            "2007-10-01", "2008-09-30", "2009-10-06", "2013-09-30", "2018-10-01",
        ),
    )
)  # fmt: skip


class TiebreakRule(enum.Enum):
    """The rule that breaks a tie for a berth. Each value is its user-facing description."""

    RUN_DIFFERENTIAL = "Ties go to the better head-to-head record, then to run differential."
    SERIES_OR_GAME = "Ties are played off: best of three in the NL, and otherwise one game."
    GAME = "Ties are played off in one game."
    GAME_UNLESS_BOTH_QUALIFY = (
        "Ties are played off in one game. If both teams qualify anyway, the better head-to-head "
        "record wins the division."
    )
    DIVISION_RECORDS = (
        "Ties go to the better head-to-head record, then to the better record in the division, "
        "and in its last 20 games."
    )
    LEAGUE_RECORDS = (
        "Ties go to the better head-to-head record, then to the better record in the division, "
        "in the rest of the league, and in the last half of league games."
    )

    @property
    def is_played_off(self) -> bool:
        return self in (
            TiebreakRule.SERIES_OR_GAME,
            TiebreakRule.GAME,
            TiebreakRule.GAME_UNLESS_BOTH_QUALIFY,
        )


@dataclass(frozen=True)
class Postseason:
    """A playoff format. A league without divisions counts as one division."""

    per_division: int = 1
    wild_cards: int = 0  # For each league, or for all teams together if `one_table`.
    one_table: bool = False
    second_half: datetime.date | None = None  # Its first day, if each half has its own winners.
    ties: TiebreakRule = TiebreakRule.RUN_DIFFERENTIAL
    tiebreaks_from: datetime.date | None = None  # Games from this day on were on no schedule.
    bracket: Bracket | None = PLAIN_KNOCKOUT  # None if no postseason was played.

    @classmethod
    def from_top_records(cls, berth_count: int) -> Postseason:
        """Return a format in which the `berth_count` best records qualify, in one table."""
        return cls(per_division=0, wild_cards=berth_count, one_table=True)

    def describe_berths(self, has_divisions: bool) -> str:
        """Return a user-facing description of who qualifies."""
        group = "division" if has_divisions else "league"
        if self.second_half:
            return (
                f"Each half of the season has its own {group} winners. If a team wins both, the "
                "second half's runner-up takes the other place."
            )
        if not self.per_division:
            return f"The playoffs take the best {formats.format_count(self.wild_cards, 'record')}."
        best = "winner" if self.per_division == 1 else f"best {self.per_division} teams"
        others = (
            f", and {formats.format_count(self.wild_cards, 'wild card')}" if self.wild_cards else ""
        )
        where = " from each league" if self.wild_cards and not self.one_table else ""
        return f"The playoffs take the {best} of each {group}{others}{where}."


def describe_tiebreak_rule(postseason: Postseason | None) -> str:
    """Return the user-facing sentence for the tiebreak rule of `postseason`."""
    return (postseason or Postseason()).ties.value


def build_major_league_format(year: int) -> Postseason:
    return Postseason(
        per_division=2 if year == 2020 else 1,
        wild_cards=sum(year >= added for added in (1994, 2012, 2022)),
        second_half=_SECOND_HALF_OF_1981 if year == 1981 else None,
        ties=_get_major_league_tiebreak_rule(year),
        tiebreaks_from=_TIEBREAK_DAYS.get(year),
        bracket=build_major_league_bracket(year),
    )


@dataclass(frozen=True)
class Alignment:
    """Each team's league and division, as names and as codes that count from 0 in name order."""

    league_names: NDArray[np.str_]
    division_names: NDArray[np.str_]  # With the league, such as "AL East".
    league: Ints
    division: Ints

    @classmethod
    def from_teams(cls, teams: pd.DataFrame) -> Alignment:
        leagues, divisions = (teams[name].to_numpy(str) for name in ("league", "division"))
        league, division = (np.searchsorted(np.sort(each), each) for each in (leagues, divisions))
        codes = (np.unique_inverse(each)[1] for each in (league, league * len(teams) + division))
        return cls(leagues, np.strings.strip(leagues + " " + divisions), *codes)

    @functools.cached_property
    def divisions(self) -> list[Ints]:
        """The team indices of each division."""
        return _group_indices(self.division)

    def get_pool_codes(self, postseason: Postseason) -> Ints:
        """Return a code per team that is equal for rivals for the same wild cards."""
        return np.zeros_like(self.league) if postseason.one_table else self.league

    def list_pools(self, postseason: Postseason) -> list[Ints]:
        return _group_indices(self.get_pool_codes(postseason))


def _group_indices(codes: Ints) -> list[Ints]:
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])


def _get_major_league_tiebreak_rule(year: int) -> TiebreakRule:
    if year >= 2022:
        return TiebreakRule.LEAGUE_RECORDS
    if year == 2020:
        return TiebreakRule.DIVISION_RECORDS
    if 1994 <= year <= 2011:
        return TiebreakRule.GAME_UNLESS_BOTH_QUALIFY
    return TiebreakRule.GAME if year >= 1969 else TiebreakRule.SERIES_OR_GAME
