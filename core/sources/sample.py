"""The sample league: invented teams whose true strengths are known, simulated from a seed."""

import functools

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.arrays import Floats
from xwins.core.cache import cached_on_disk, compute_digest
from xwins.core.season import IDENTITY, Origin, Season, expand_to_both_sides
from xwins.core.season.dataset import MANAGER_COLUMNS, Dataset
from xwins.core.season.line_scores import format_line_score
from xwins.core.season.postseason import Postseason

_INNINGS = 9
_INNING_CONCENTRATION = 0.45  # Of the Dirichlet. About three half-innings in four are scoreless.
_MAX_WALK_OFF_MARGIN = 4  # The widest margin of a walk-off.


def _simulate_line_scores(
    runs: NDArray[np.int64], extra_innings: NDArray[np.bool_], rng: np.random.Generator
) -> tuple[list[str], list[str]]:
    """The lines of the home teams and of the visitors, whose final scores are the rows of `runs`.

    A game with extra innings is decided by one run in the tenth.
    """
    tenth = extra_innings & (runs > runs[::-1])
    weights = rng.dirichlet(np.full(_INNINGS, _INNING_CONCENTRATION), runs.shape)
    home, away = rng.multinomial(runs - tenth, weights)
    margin = runs[0] - runs[1]
    walk_off = (home[:, -1] >= margin) & (margin <= _MAX_WALK_OFF_MARGIN)
    no_ninth = (margin > 0) & ~extra_innings & ~walk_off
    earlier = rng.integers(_INNINGS - 1, size=no_ninth.sum())
    home[no_ninth, earlier] += home[no_ninth, -1]

    innings = np.dstack([[home, away], tenth])
    # A vectorized `format_line_score`. A zero ends a string, so it drops the tenth.
    characters = (innings + ord("0")).astype(np.int32)
    characters[0, no_ninth, _INNINGS - 1] = ord("x")
    characters[:, ~extra_innings, _INNINGS] = 0
    home_lines, away_lines = characters.view(f"U{_INNINGS + 1}")[..., 0].tolist()
    for side, game in np.argwhere((innings > 9).any(axis=2)).tolist():
        lines = away_lines if side else home_lines
        lines[game] = format_line_score(
            None if c == "x" else ord(c) - ord("0") for c in lines[game]
        )
    return home_lines, away_lines


YEARS = range(2006, 2026)
RUNS_PER_GAME = 4.4
HOME_ADVANTAGE = 1.025  # Multiplies the home team's runs and divides the visitor's.

_SEED = 1871
_TOWNS = {
    "Coast": {
        "North": ["Alder Otters", "Brinemouth Gulls", "Coldharbor Pilots"],
        "South": ["Dunewick Crabs", "Eelgrass Herons", "Foghaven Keepers"],
    },
    "Inland": {
        "North": ["Granite Rams", "Hayfield Larks", "Ironvale Smiths"],
        "South": ["Juniper Foxes", "Kiln Potters", "Longmesa Coyotes"],
    },
}
# Meetings within a division, within a league and across leagues: 162 games, unbalanced.
_MEETINGS = (36, 18, 6)
_ROTATION = np.array([0.86, 0.95, 1.0, 1.06, 1.13])  # Runs allowed behind each starter.
_LEAGUE_GAP = 0.025  # Coast scores this much more and allows this much less, so schedules matter.
_DISPERSION = 4.0  # Of the negative binomial, which spreads scores as real ones are.
_SURNAMES = ["Abbot", "Brook", "Chase", "Dale", "Ember", "Frost", "Grove", "Hale", "Irons", "Jett"]


class SampleLeague(Dataset):
    key = "sample"
    label = "Sample league (simulated)"

    def __reduce__(self) -> tuple[object, ...]:
        return get_sample_league, ()  # The receiving process simulates the seasons itself.

    @functools.cached_property
    def directory(self) -> pd.DataFrame:
        teams = pd.concat({year: _build_teams()[IDENTITY] for year in YEARS}, names=["season"])
        return teams.reset_index().assign(aliases="", main=True)

    @property
    def fingerprint(self) -> str:
        return compute_digest(self.key, _SEED)

    def load_season(self, year: int, main: bool = True) -> Season:
        return _simulate_season(year)

    def load_managers(self) -> pd.DataFrame:
        return _generate_managers()


@functools.cache
def _generate_managers() -> pd.DataFrame:
    rows = []
    for year in YEARS:
        records = _simulate_season(year).teams[["games", "wins", "losses"]]
        for number, (team, *record) in enumerate(records.itertuples(name=None)):
            tenure_index = (year + number) // 6  # Each lasts six years, and none has any skill.
            name = f"{team[0]}. {_SURNAMES[(tenure_index + number) % len(_SURNAMES)]}"
            rows.append((year, team, 1, name, name, *record))
    return pd.DataFrame(rows, columns=MANAGER_COLUMNS)


@functools.cache
def get_sample_league() -> SampleLeague:
    return SampleLeague()


def compute_true_strengths(year: int) -> pd.DataFrame:
    """Each team's `offense` and `defense`: what it multiplies runs scored and allowed by."""
    rng = np.random.default_rng(_SEED)
    spread, autocorrelation = 0.09, 0.7
    level = rng.normal(0, spread, (len(_build_teams()), 2))
    for _ in range(year - YEARS[0]):
        innovation = rng.normal(0, spread * np.sqrt(1 - autocorrelation**2), level.shape)
        level = autocorrelation * level + innovation
    level += _LEAGUE_GAP * np.outer(np.where(_build_teams()["league"] == "Coast", 1, -1), [1, -1])
    strengths = np.exp(level - level.mean(axis=0))
    return pd.DataFrame(strengths, index=_build_teams().index, columns=["offense", "defense"])


@functools.cache
def _build_teams() -> pd.DataFrame:
    rows = [
        (name[:3].upper(), name, name.split()[1], league, division, name[:3].upper())
        for league, divisions in _TOWNS.items()
        for division, names in divisions.items()
        for name in names
    ]
    return pd.DataFrame(rows, columns=["team", *IDENTITY]).set_index("team")


@functools.cache
@cached_on_disk
def _simulate_season(year: int) -> Season:
    rng = np.random.default_rng([_SEED, year])
    codes = _build_teams().index
    home, away, day = _generate_schedule(rng)
    offense, defense = compute_true_strengths(year).to_numpy().T
    starter = day % len(_ROTATION)
    home_mean = RUNS_PER_GAME * offense[home] * defense[away] * _ROTATION[starter] * HOME_ADVANTAGE
    away_mean = RUNS_PER_GAME * offense[away] * defense[home] * _ROTATION[starter] / HOME_ADVANTAGE
    means = np.stack([home_mean, away_mean])
    runs = rng.negative_binomial(_DISPERSION, _DISPERSION / (_DISPERSION + means))
    is_tied = runs[0] == runs[1]
    home_wins_tiebreak = rng.random(len(home)) < home_mean / (home_mean + away_mean)
    runs += is_tied * np.stack([home_wins_tiebreak, ~home_wins_tiebreak])
    slot = (starter + 1).astype(str)
    columns = {
        "date": np.datetime64(f"{year}-04-01", "s") + day * np.timedelta64(1, "D"),
        "team": codes[home],
        "opponent": codes[away],
        "home": True,
        "runs_scored": runs[0],
        "runs_allowed": runs[1],
        "innings": 9.0 + is_tied,
        "extra_innings": is_tied,
        "starter": codes[home] + " starter " + slot,
        "opposing_starter": codes[away] + " starter " + slot,
        "outs_pitched": 27.0 + 3 * is_tied,
    }
    for name, counts in _simulate_box_scores(runs, means, rng).items():
        columns |= {name: counts[0].astype(float), f"{name}_allowed": counts[1].astype(float)}
    columns["line_score"], columns["line_score_allowed"] = _simulate_line_scores(runs, is_tied, rng)
    columns |= {"bats_last": True, "scheduled_innings": 9, "park": codes[home]}
    games = expand_to_both_sides(pd.DataFrame(columns))
    origin = Origin("the sample league, which is simulated")
    games = games.assign(starter_name=games["starter"])
    postseason = Postseason(wild_cards=1)
    season = Season.from_games(year, _build_teams(), games, origin, postseason=postseason)
    return season.set_fingerprint(SampleLeague.key, _SEED)


def _generate_schedule(rng: np.random.Generator) -> tuple[NDArray[np.int64], ...]:
    """Each game's home team, visitor and day, with no team playing twice in a day."""
    team_count = len(_build_teams())
    series = [
        (home, away)
        for home in range(team_count)
        for away in range(team_count)
        if home != away
        for _ in range(_MEETINGS[(home // 3 != away // 3) + (home // 6 != away // 6)] // 6)
    ]
    used_slots: list[set[int]] = [set() for _ in range(team_count)]
    games = []
    for home, away in rng.permutation(series).tolist():
        slot = min(
            set(range(2 * len(series) // team_count + 20)) - used_slots[home] - used_slots[away]
        )
        used_slots[home].add(slot)
        used_slots[away].add(slot)
        games += [(home, away, 3 * slot + game) for game in range(3)]
    return tuple(np.array(sorted(games, key=lambda game: game[2])).T)


def _simulate_box_scores(
    runs: NDArray[np.int64], means: Floats, rng: np.random.Generator
) -> dict[str, NDArray[np.int64]]:
    """Draw counts that correlate with both the game's `runs` and their true `means`."""
    pace = 0.6 * runs + 0.4 * means
    home_runs = rng.binomial(runs, 0.24)
    others = rng.poisson(4.0 + 0.85 * pace)
    doubles = rng.binomial(others, 0.23)
    walks = rng.poisson(2.0 + 0.28 * pace)
    return {
        "at_bats": 25 + others + home_runs,
        "hits": others + home_runs,
        "doubles": doubles,
        "triples": rng.binomial(others - doubles, 0.025),
        "home_runs": home_runs,
        "walks": walks,
        "intentional_walks": rng.binomial(walks, 0.05),
        "hit_by_pitch": rng.poisson(0.4, runs.shape),
        "strikeouts": rng.poisson(8.0 * np.sqrt(RUNS_PER_GAME / means)),
        "stolen_bases": rng.poisson(0.6, runs.shape),
        "caught_stealing": rng.poisson(0.2, runs.shape),
        "double_plays": rng.poisson(0.7, runs.shape),
    }
