"""One row per team-season, with the figures that a search can use.

Official totals give most figures without reading a game. The others come from a cached call per
decade, which a caller can run in parallel before `load_rows`.
"""

import enum
import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.analysis.history.outcomes import OUTCOME_FLAGS, compute_outcomes
from xwins.core.analysis.luck.expected_wins import compute_luck_table
from xwins.core.analysis.luck.innings import SIDES, compute_innings_table
from xwins.core.analysis.luck.ladder import STEPS, choose_runs_model, compute_ladder_table
from xwins.core.arrays import Floats, Ints
from xwins.core.cache import Call, cached, cached_on_disk
from xwins.core.errors import map_available
from xwins.core.models import MODELS
from xwins.core.models.pythagorean import FORMULAS
from xwins.core.season import IDENTITY, RECORD, DateRange, Has, Season
from xwins.core.season.dataset import Dataset

MAX_FIRST = 500
type Columns = dict[str, NDArray[Any]]
type Seasons = tuple[tuple[int, bool], ...]  # Each year, and whether its leagues are main.

_INPUT_COLUMNS = [*RECORD, "has_valid_runs", "season_id", "division_id"]
_ONE_RUN_COLUMNS = ["one_run_wins", "one_run_losses"]
_KEY = ["season", "team"]
_PART_ADJECTIVES = frozendict(
    early="Early-inning", late="Late-inning", extra="Extra-inning", late_close="Late-and-close"
)


class Source(enum.StrEnum):
    """What a figure is computed from."""

    TOTALS = enum.auto()
    GAMES = enum.auto()
    MODEL = enum.auto()  # A model that is not a formula of runs.
    INNINGS = enum.auto()
    LADDER = enum.auto()


class Figure(NamedTuple):
    label: str
    digits: int = 0
    is_signed: bool = False
    source: Source = Source.TOTALS


FIGURES = frozendict(
    luck=Figure("Luck", 1, is_signed=True),
    wins=Figure("Wins"),
    losses=Figure("Losses"),
    ties=Figure("Ties"),
    winning_share=Figure("Winning percentage", 3),
    expected_wins=Figure("Expected wins", 1),
    expected_share=Figure("Expected percentage", 3),
    run_differential=Figure("Run differential", is_signed=True),
    runs_scored=Figure("Runs scored"),
    runs_allowed=Figure("Runs allowed"),
    games_behind=Figure("Games behind", 1),
    final_wins=Figure("Final wins"),
    final_losses=Figure("Final losses"),
    one_run_wins=Figure("One-run wins", source=Source.GAMES),
    one_run_losses=Figure("One-run losses", source=Source.GAMES),
    **{
        f"{side}_{group}": Figure(f"{adjective} {side}", 1, True, Source.INNINGS)
        for side in SIDES
        for group, adjective in _PART_ADJECTIVES.items()
    },
    **{key: Figure(step.name, 1, True, Source.LADDER) for key, step in STEPS.items()},
    above_deserved=Figure("Wins above deserved", 1, True, Source.LADDER),
)


@dataclass(frozen=True)
class RowRequest:
    """The seasons to load, and how. Its `repr` is a cache key."""

    seasons: Seasons  # In ascending order.
    model_key: str
    sources: tuple[Source, ...] = ()  # Those beyond `Source.TOTALS`, from `list_sources`.
    first: int | None = None  # Count each team's first decisions only.
    date_range: DateRange = field(default_factory=DateRange)


def list_seasons(rows: pd.DataFrame) -> Seasons:
    """Return `RowRequest.seasons` for `rows`, which has the columns `season` and `main`."""
    return tuple(sorted(set(zip(rows["season"].tolist(), rows["main"].tolist(), strict=True))))


@cached
def list_all_seasons(dataset: Dataset, is_main_only: bool) -> Seasons:
    directory = dataset.directory
    return list_seasons(directory[directory["main"]] if is_main_only else directory)


def list_sources(columns: Collection[str], model_key: str, is_cut: bool) -> tuple[Source, ...]:
    """Return the sources that `columns` need. `is_cut` means that only some games count."""
    sources = {FIGURES[name].source for name in columns if name in FIGURES} - {Source.TOTALS}
    sources |= {Source.GAMES} if is_cut else set()
    sources |= set() if model_key in FORMULAS else {Source.MODEL}
    return tuple(source for source in Source if source in sources)


def list_season_calls(dataset: Dataset, request: RowRequest) -> list[Call[Any]]:
    """Return the slow calls that `load_rows` makes: none if totals are enough."""
    return [call for source in request.sources for call in _list_calls(dataset, request, source)]


@cached
def load_rows(dataset: Dataset, request: RowRequest) -> pd.DataFrame:
    """Return `compute_team_seasons` for `request`, with the `FIGURES` of its sources.

    A figure that the data cannot give is NaN. With `first`, teams with fewer decisions are omitted.
    """
    rows = compute_team_seasons(dataset, request.model_key)
    season_ids = [2 * year + is_main for year, is_main in request.seasons]
    rows = rows[np.isin(rows["season_id"].to_numpy(), season_ids)]
    columns = {name: rows[name].to_numpy() for name in _INPUT_COLUMNS}
    for source in request.sources:
        parts = [call.result() for call in _list_calls(dataset, request, source)]
        table = _count_games(parts, request.first) if source is Source.GAMES else pd.concat(parts)
        columns |= {str(name): each.to_numpy() for name, each in table.reindex(rows.index).items()}
        if source is Source.GAMES:
            columns |= _derive_figures(columns, request.model_key)
        elif source is Source.MODEL:
            columns |= _derive_luck(columns, columns["expected_share"])
    if request.sources:
        other_columns = rows.drop(columns=list(columns), errors="ignore")
        rows = pd.concat([other_columns, pd.DataFrame(columns, rows.index)], axis="columns")
    if through := request.date_range.through:  # An earlier day does not reveal the ending.
        hidden = [*OUTCOME_FLAGS, "postseason"]
        rows = rows.assign(**rows[hidden].where(rows["season"] < through.year, axis=0))
    return rows[columns["wins"] + columns["losses"] >= request.first] if request.first else rows


@cached_on_disk
def compute_team_seasons(dataset: Dataset, model_key: str) -> pd.DataFrame:
    """Return every team-season's identity, outcome and `FIGURES` from its official totals.

    The index is that of `Dataset.totals`. Further columns: decade, main, finished, division_rank
    and `_INPUT_COLUMNS`. Expected wins are NaN unless `model_key` is in `FORMULAS`.
    """
    totals = dataset.totals
    rows = totals.reindex(columns=[*_KEY, *IDENTITY, *RECORD, "main", "finished"]).assign(
        ties=totals["games"] - totals["wins"] - totals["losses"],
        decade=totals["season"] // 10 * 10,
        final_wins=totals["wins"].where(totals["finished"]),
        final_losses=totals["losses"].where(totals["finished"]),
        division_rank=totals.get("division_rank", np.nan),
        has_valid_runs=totals["problem"] == "",  # Otherwise they are from other games.
        season_id=2 * totals["season"] + totals["main"],
        division_id=totals.groupby(["season", "league", "division"]).ngroup(),
        **compute_outcomes(dataset)[[*OUTCOME_FLAGS, "postseason"]],
    )
    rows = rows.astype({"runs_scored": float, "runs_allowed": float})
    inputs = {name: rows[name].to_numpy() for name in _INPUT_COLUMNS}
    rows = rows.assign(**_derive_figures(inputs, model_key))
    # As categories, text is filtered and sorted several times faster than in Arrow.
    return rows.astype(dict.fromkeys(rows.select_dtypes("str").columns, "category")).copy()


def _derive_figures(columns: Columns, model_key: str) -> Columns:
    """Return the figures that follow from `_INPUT_COLUMNS`, which must hold whole seasons."""
    games, wins, losses = columns["games"], columns["wins"], columns["losses"]
    is_valid, seasons, divisions = (
        columns[name] for name in ("has_valid_runs", "season_id", "division_id")
    )
    scored, allowed = np.where(is_valid, [columns["runs_scored"], columns["runs_allowed"]], np.nan)
    league_runs = np.bincount(seasons, np.nan_to_num(scored + allowed))
    league_rates = league_runs / np.maximum(2 * np.bincount(seasons, games * is_valid), 1)
    share = np.full(len(games), np.nan)
    if model_key in FORMULAS:
        share = FORMULAS[model_key](scored, allowed, games, league_rates[seasons])
    best_net_wins = np.full(divisions.max(initial=0) + 1, -np.inf)
    np.maximum.at(best_net_wins, divisions, (wins - losses).astype(float))
    decisions = np.where(wins + losses > 0, wins + losses, np.nan)
    return {
        "runs_scored": scored,
        "runs_allowed": allowed,
        "run_differential": scored - allowed,
        "winning_share": wins / decisions,
        "games_behind": (best_net_wins[divisions] - wins + losses) / 2,
    } | _derive_luck(columns, np.where(is_valid & (decisions > 0), share, np.nan))


def _derive_luck(columns: Columns, expected_share: Floats) -> Columns:
    expected_wins = expected_share * (columns["wins"] + columns["losses"])
    luck = columns["wins"] - expected_wins
    return {"expected_share": expected_share, "expected_wins": expected_wins, "luck": luck}


def _list_calls(dataset: Dataset, request: RowRequest, source: Source) -> list[Call[Any]]:
    groups = itertools.groupby(request.seasons, lambda season: season[0] // 10)
    decades, dates = [tuple(seasons) for _, seasons in groups], request.date_range
    if source is Source.GAMES:
        return [_accumulate_games.deferred(dataset, seasons, dates) for seasons in decades]
    model_key = request.model_key if source is Source.MODEL else ""
    return [
        _compute_figures.deferred(dataset, seasons, dates, source, model_key) for seasons in decades
    ]


def _iter_seasons(dataset: Dataset, seasons: Seasons, dates: DateRange) -> Iterator[Season]:
    return (dataset.load_season(year, is_main).cut(dates) for year, is_main in seasons)


def _find_row_ids(dataset: Dataset, keys: Iterable[tuple[int, str]]) -> Ints:
    """Return the index in `Dataset.totals` of each season and team in `keys`, or else -1."""
    known_keys = zip(*(dataset.totals[name].tolist() for name in _KEY), strict=True)
    row_ids = {key: row_id for row_id, key in enumerate(known_keys)}
    return np.array([row_ids.get(key, -1) for key in keys], int)


@cached_on_disk
def _compute_figures(
    dataset: Dataset, seasons: Seasons, dates: DateRange, source: Source, model_key: str
) -> pd.DataFrame:
    """Return the figures of `source` by row id, for those `seasons` that support them."""

    def compute_table(season: Season) -> pd.DataFrame:
        if source is Source.INNINGS:
            return compute_innings_table(season)
        if source is Source.LADDER:
            return compute_ladder_table.uncached(season, choose_runs_model(dataset))
        table = compute_luck_table.uncached(season, MODELS[model_key])
        return table.assign(
            expected_share=table["expected_wins"] / (table["wins"] + table["losses"])
        )

    columns = [name for name, figure in FIGURES.items() if figure.source is source] or [
        "expected_share"
    ]
    if not (tables := map_available(compute_table, _iter_seasons(dataset, seasons, dates))):
        return pd.DataFrame(index=pd.RangeIndex(0), columns=columns, dtype=float)
    table = pd.concat(tables)
    row_ids = _find_row_ids(dataset, zip(table["season"], table["team"], strict=True))
    return table[columns].set_axis(row_ids).drop(-1, errors="ignore")


class RunningTotals(NamedTuple):
    """Some seasons' games, sorted by team. Team `i` has those in `bounds[i] : bounds[i + 1]`."""

    row_ids: Ints  # Each team's index in `Dataset.totals`.
    records: Floats  # Each team's `RECORD`.
    has_scores: NDArray[np.bool_]
    bounds: Ints
    # Before each game: decisions, wins, runs scored and allowed, and one-run wins and losses.
    sums: NDArray[np.int32]


@cached_on_disk
def _accumulate_games(dataset: Dataset, seasons: Seasons, dates: DateRange) -> RunningTotals:
    keys, records, has_scores, game_counts, counts = [], [], [], [0], [np.zeros((6, 1), np.int32)]
    for season in _iter_seasons(dataset, seasons, dates):
        games, teams = season.games, season.teams
        won, lost = ((games["result"] == result).to_numpy(bool) for result in "WL")
        scored, allowed = (games[side].to_numpy(int) for side in ("runs_scored", "runs_allowed"))
        is_close = abs(scored - allowed) == 1
        by_game = np.array(
            [won | lost, won, scored, allowed, won & is_close, lost & is_close], np.int32
        )
        counts.append(by_game[:, np.argsort(season.team_indices, stable=True)])
        keys += [(season.year, team) for team in teams.index.tolist()]
        records.append(teams[RECORD].to_numpy(float, na_value=np.nan))
        has_scores += [season.has(Has.SCORES)] * len(teams)
        game_counts += np.bincount(season.team_indices, minlength=len(teams)).tolist()
    return RunningTotals(
        _find_row_ids(dataset, keys),
        np.concatenate(records),
        np.array(has_scores),
        np.cumsum(game_counts),
        np.hstack(counts).cumsum(axis=1, dtype=np.int32),
    )


def sum_first_games(
    parts: Sequence[RunningTotals], game_count: int | None = None, decision_count: int | None = None
) -> pd.DataFrame:
    """Return `RECORD` and one-run records by row id, over each team's first games or decisions."""
    blocks = []
    for part in parts:
        starts, ends, decisions = part.bounds[:-1], part.bounds[1:], part.sums[0]
        if game_count is not None:
            ends = np.minimum(ends, starts + game_count)
        if decision_count is not None:
            ends = np.minimum(ends, decisions.searchsorted(decisions[starts] + decision_count))
        blocks.append(
            np.vstack([part.row_ids, ends - starts, part.sums[:, ends] - part.sums[:, starts]])
        )
    row_ids, games, decisions, wins, scored, allowed, *one_run = np.hstack(blocks)
    columns = {"games": games, "wins": wins, "losses": decisions - wins, "ties": games - decisions}
    columns |= {"runs_scored": scored, "runs_allowed": allowed}
    has_scores = np.concatenate([part.has_scores for part in parts])
    columns |= dict(zip(_ONE_RUN_COLUMNS, np.where(has_scores, one_run, np.nan), strict=True))
    return pd.DataFrame(columns, row_ids)


def _count_games(parts: Sequence[RunningTotals], first: int | None) -> pd.DataFrame:
    """Return `sum_first_games` over `first` decisions, or else with each season's own `RECORD`."""
    table = sum_first_games(parts, decision_count=first)
    if not first:
        table[RECORD] = np.concatenate([part.records for part in parts])
        table = table.astype(dict.fromkeys(("games", "wins", "losses", "ties"), int))
    return table[table.index >= 0]
