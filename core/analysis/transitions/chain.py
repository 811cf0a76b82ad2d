"""The Markov chain fitted to a sample of seasons, and its tables."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.transitions import markov
from xwins.core.analysis.transitions.markov import Partition, build_quantile_partition
from xwins.core.analysis.transitions.scope import SampleScope, select_season_pairs, select_seasons
from xwins.core.arrays import Floats
from xwins.core.cache import cached_on_disk
from xwins.core.errors import Unavailable, UserError, call_if_available
from xwins.core.formats import quote_input
from xwins.core.season.dataset import Dataset

FULL_SEASON_GAMES = 162
DEFAULT_CONFIDENCE = 0.95
CONFIDENCE_RANGE = (0.5, 0.99)
MIN_PAIRS_PER_STATE = 4  # Averaged over states.
STATE_NAMES = {
    2: ("Losing", "Winning"),
    3: ("Awful", "Average", "Great"),
    4: ("Awful", "Weak", "Strong", "Great"),
    5: ("Awful", "Weak", "Average", "Strong", "Great"),
    6: ("Awful", "Poor", "Weak", "Good", "Strong", "Great"),
    7: ("Awful", "Poor", "Weak", "Average", "Good", "Strong", "Great"),
}
STATES_RANGE = (min(STATE_NAMES), max(STATE_NAMES))


@dataclass(frozen=True)
class ChainConfig:
    """How seasons are assigned to states. The defaults are the paper's."""

    states: int = 5
    weighted: bool = False  # Count a season fractionally, by its membership in each state.
    expected: bool = False  # The earlier year's state comes from expected wins.


@dataclass(frozen=True, eq=False)
class Chain:
    config: ChainConfig
    partition: Partition  # Of winning percentages.
    seasons: pd.DataFrame  # From `select_seasons`.
    pairs: pd.DataFrame  # From `select_season_pairs`, plus 1-based from_state and to_state.
    counts: Floats  # A row for each state of the earlier year.
    actual_matrix: Floats  # Transition probabilities between actual records.
    mean_wins: Floats  # Each state's mean, per 162 games.

    @property
    def matrix(self) -> Floats:
        return self.counts / self.counts.sum(axis=1, keepdims=True)

    @property
    def names(self) -> tuple[str, ...]:
        return STATE_NAMES[self.config.states]

    @functools.cached_property
    def win_ranges(self) -> list[str]:
        """The range of wins per 162 games in which each state has the highest membership."""
        return format_win_ranges(self.partition)

    @functools.cached_property
    def crisp_counts(self) -> Floats:
        """`counts` with each season in exactly one state, as significance tests require."""
        states = np.eye(self.config.states + 1)[:, 1:]
        return states[self.pairs["from_state"]].T @ states[self.pairs["to_state"]]

    @functools.cached_property
    def long_run(self) -> Floats:
        return markov.compute_stationary_distribution(
            self.counts.sum(axis=0) / self.counts.sum(), self.actual_matrix
        )

    @functools.cached_property
    def franchise_count(self) -> int:
        return self.pairs["franchise"].nunique()

    def select_pairs(self, transition: tuple[int, int]) -> pd.DataFrame:
        """Return the rows of `pairs` for `transition`, a 1-based (from, to) pair of states."""
        start, end = transition
        return self.pairs[(self.pairs["from_state"] == start) & (self.pairs["to_state"] == end)]


@cached_on_disk
def fit_chain(dataset: Dataset, scope: SampleScope, config: ChainConfig) -> Chain:
    """Partition the seasons of `scope` into states, and count year-to-year transitions.

    Raises `Unavailable` if there are too few pairs of seasons, or a state has no transitions.
    """
    seasons, all_pairs = select_seasons(dataset, scope), select_season_pairs(dataset, scope)
    basis = "expected_share" if config.expected else "share"
    pairs = all_pairs.dropna(subset=basis)
    if len(pairs) < (needed := MIN_PAIRS_PER_STATE * config.states):
        raise Unavailable(
            f"{config.states} states need at least {needed} cases of a team finishing two seasons "
            f"in a row, and this sample has {len(pairs) or 'none'}."
        )
    partition = build_quantile_partition(seasons["share"], config.states)

    def count_pairs(rows: pd.DataFrame, column: str) -> Floats:
        before, after = rows[column].to_numpy(float), rows["next_share"].to_numpy(float)
        return markov.count_transitions(partition, before, after, config.weighted)

    counts, actual = count_pairs(pairs, basis), count_pairs(all_pairs, "share")
    if (empty := (counts.sum(axis=1) == 0) | (actual.sum(axis=1) == 0)).any():
        state = int(empty.argmax())
        raise Unavailable(
            f"No team in this sample played on after a season in state {state + 1} "
            f"({STATE_NAMES[config.states][state].lower()}, "
            f"{format_win_ranges(partition)[state]} wins per {FULL_SEASON_GAMES} games), so that "
            "state has no odds. Try more seasons, fewer states or weighted counts."
        )
    shares = seasons["share"].to_numpy(float)
    weights = markov.compute_state_weights(partition, shares, config.weighted)
    return Chain(
        config,
        partition,
        seasons,
        pairs.assign(
            from_state=partition.classify(pairs[basis]) + 1,
            to_state=partition.classify(pairs["next_share"]) + 1,
        ),
        counts,
        actual / actual.sum(axis=1, keepdims=True),
        FULL_SEASON_GAMES * (shares @ weights) / weights.sum(axis=0),
    )


def choose_default_config(dataset: Dataset, scope: SampleScope) -> ChainConfig:
    """Return the paper's configuration, or the closest one that `scope` has the data to fit."""
    for states in range(ChainConfig.states, STATES_RANGE[0] - 1, -1):
        for config in (ChainConfig(states), ChainConfig(states, weighted=True)):
            if call_if_available(fit_chain, dataset, scope, config):
                return config
    return ChainConfig(STATES_RANGE[0])


def build_matrix_table(chain: Chain, confidence: float = DEFAULT_CONFIDENCE) -> pd.DataFrame:
    """Build a row per cell of the fuzzy transition matrix, at the `confidence` level.

    Columns: from_state, to_state (1 is worst), count, the triangle's low, probability and high,
    and the labels from_name, from_wins, to_name and to_wins.
    """
    triangles = markov.compute_fuzzy_matrix(chain.counts, confidence)
    start, end = np.indices(chain.counts.shape).reshape(2, -1)
    names, wins = np.array(chain.names), np.array(chain.win_ranges)
    return pd.DataFrame(
        {
            "from_state": start + 1,
            "to_state": end + 1,
            "count": chain.counts.ravel().astype(float if chain.config.weighted else int),
            "low": triangles.low.ravel(),
            "probability": triangles.mode.ravel(),
            "high": triangles.high.ravel(),
            "from_name": names[start],
            "from_wins": wins[start],
            "to_name": names[end],
            "to_wins": wins[end],
        }
    )


def format_win_ranges(partition: Partition) -> list[str]:
    # The format is one that a spreadsheet parses as neither a date nor a formula.
    borders = [f"{FULL_SEASON_GAMES * border:.0f}" for border in partition.borders]
    between = [f"{low}–{high}" for low, high in itertools.pairwise(borders)]
    return [f"under {borders[0]}", *between, f"over {borders[-1]}"]


def parse_transition(text: str, states: int) -> tuple[int, int]:
    """Parse `text` like `5-4` into (from, to), each between 1 and `states`."""
    valid = [str(state) for state in range(1, states + 1)]
    start, _, end = (part.strip() for part in text.replace("–", "-").partition("-"))
    if start not in valid or end not in valid:
        raise UserError(
            f"{quote_input(text)} is not a transition; join two states from 1 to {states}, "
            f"like {states}-{states - 1}."
        )
    return int(start), int(end)


_TARGET_BIN_COUNT = 30  # Approximate, since bin widths are whole wins.


def build_states_table(chain: Chain) -> pd.DataFrame:
    """Build a row per state of `chain`.

    Columns: state, name, wins (its range), peak and average_wins (all per 162 games), seasons (the
    crisp count) and long_run (its stationary probability).
    """
    size = chain.config.states
    return pd.DataFrame(
        {
            "state": np.arange(1, size + 1),
            "name": chain.names,
            "wins": chain.win_ranges,
            "peak": FULL_SEASON_GAMES * chain.partition.peaks,
            "average_wins": chain.mean_wins,
            "seasons": np.bincount(
                chain.partition.classify(chain.seasons["share"]), minlength=size
            ),
            "long_run": chain.long_run,
        }
    )


def build_wins_histogram(chain: Chain) -> pd.DataFrame:
    """Bin seasons by wins per 162 games. Columns: min_wins, max_wins (inclusive), seasons."""
    wins = np.round(FULL_SEASON_GAMES * chain.seasons["share"].to_numpy(float)).astype(int)
    width = max(round(np.ptp(wins) / _TARGET_BIN_COUNT), 1)
    seasons = np.bincount((wins - wins.min()) // width)
    min_wins = wins.min() + width * np.arange(len(seasons))
    return pd.DataFrame(
        {"min_wins": min_wins, "max_wins": min_wins + width - 1, "seasons": seasons}
    )


def build_transition_seasons_table(chain: Chain, transition: tuple[int, int]) -> pd.DataFrame:
    """Build a row per pair of seasons that made `transition`, newest first.

    Columns: season, team, name, record, next_record and change (in wins per 162 games).
    """
    pairs = chain.select_pairs(transition).sort_values("season", ascending=False, kind="stable")
    return pairs[["season", "team", "name"]].assign(
        record=list(map(formats.format_record, pairs["wins"], pairs["losses"], strict=True)),
        next_record=list(
            map(formats.format_record, pairs["next_wins"], pairs["next_losses"], strict=True)
        ),
        change=FULL_SEASON_GAMES * (pairs["next_share"] - pairs["share"]),
    )
