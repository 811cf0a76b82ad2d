"""Metropolis proposals that move runs between series and preserve every team's totals.

The graph has a node for each offense and each defense, and an edge for each cell. Alternately
adding and subtracting runs along any cycle changes no node's total.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from xwins.core.arrays import Ints
from xwins.core.errors import Unavailable
from xwins.core.models.conditional.schedule import SeriesSchedule

Cycle = dict[int, int]  # The runs added to each cell by one step.

_SWAPS_PER_CELL = 4
_MAX_SWAP_REPEATS = 36  # Passes over the swaps for each pass over the cycle moves.
_MAX_CELLS_TIMES_DEPTH = 400_000  # Bounds the total length of the fundamental cycles.
_MIN_CYCLE_MOVES = 400
_MAX_CYCLES_PER_MOVE = 4


@dataclass(frozen=True, eq=False)
class MoveBatch:
    """Moves (columns) with no series in common, which can be proposed simultaneously."""

    series: Ints
    runs: Ints  # Added by one step to each side (last axis) of each of those series.


def generate_move_batches(schedule: SeriesSchedule, rng: np.random.Generator) -> list[MoveBatch]:
    """Return random batches of moves, shuffled.

    Raise `Unavailable` if the cycles of `schedule` are too long, as in a ring of 1,000 teams.
    """
    # Swaps form larger batches and so run faster; the cycle moves connect the state space.
    batches, swaps = _generate_cycle_moves(schedule, rng), _generate_swaps(schedule, rng)
    # A sparse schedule, such as one month's, has few swaps, which reach few of its states.
    density = sum(len(swap.series.T) for swap in swaps) / (_SWAPS_PER_CELL * schedule.runs.size)
    batches += swaps * max(round(_MAX_SWAP_REPEATS * density**2), 1)
    return [batches[index] for index in rng.permutation(len(batches))]


def _generate_swaps(schedule: SeriesSchedule, rng: np.random.Generator) -> list[MoveBatch]:
    """Generate cycles of four cells, between two offenses and two defenses."""
    batting, pitching = schedule.batting, schedule.pitching
    first = rng.permutation(np.tile(np.arange(len(batting)), _SWAPS_PER_CELL))
    second = _sample_cells(pitching, pitching[first], rng)
    third = _sample_cells(batting, batting[second], rng)
    matchup = batting * schedule.team_count + pitching
    fourth = _sample_cells(matchup, batting[first] * schedule.team_count + pitching[third], rng)
    cells = np.column_stack([first, second, third, fourth])
    distinct = np.diff(np.sort(cells // 2, axis=1), axis=1).all(axis=1)
    cells = cells[(fourth >= 0) & distinct]
    signs = np.array([1, -1, 1, -1])
    runs = np.stack([signs * (cells % 2 == side) for side in (0, 1)], axis=-1)
    return _group_into_batches(cells // 2, runs)


def _generate_cycle_moves(schedule: SeriesSchedule, rng: np.random.Generator) -> list[MoveBatch]:
    """Generate cycles of any length, which span every change that preserves the totals.

    Small leagues also get sums of cycles, which can skip totals that would force a tie.
    """
    cycles = _find_fundamental_cycles(schedule, rng)
    if not cycles:
        return []
    for _ in range(_MIN_CYCLE_MOVES // (3 * len(cycles))):
        cycles += _find_fundamental_cycles(schedule, rng)
    missing_count = max(_MIN_CYCLE_MOVES - len(cycles), 0)
    chosen = rng.integers(len(cycles), size=(missing_count, _MAX_CYCLES_PER_MOVE)).tolist()
    signs = rng.choice([-1, 1], (missing_count, _MAX_CYCLES_PER_MOVE)).tolist()
    counts = rng.integers(2, _MAX_CYCLES_PER_MOVE + 1, missing_count).tolist()
    cycles += [
        _sum_cycles(zip(sign[:count], (cycles[index] for index in choice[:count]), strict=True))
        for choice, sign, count in zip(chosen, signs, counts, strict=True)
    ]
    by_length = defaultdict(list)
    for cycle in filter(None, cycles):
        touched = {cell // 2 for cell in cycle}
        by_length[len(touched)].append(
            [(series, cycle.get(2 * series, 0), cycle.get(2 * series + 1, 0)) for series in touched]
        )
    moves = map(np.array, by_length.values())
    return [part for move in moves for part in _group_into_batches(move[..., 0], move[..., 1:])]


def _find_fundamental_cycles(schedule: SeriesSchedule, rng: np.random.Generator) -> list[Cycle]:
    """Return the cycle that each cell closes in a random spanning forest of the graph."""
    cell_nodes = schedule.cell_nodes.tolist()
    cells_by_node = defaultdict(list)
    for cell, nodes in enumerate(cell_nodes):
        for node in nodes:
            cells_by_node[node].append(cell)
    path: dict[int, Cycle] = {}  # From its tree's root to each node.
    for root in rng.permutation(list(cells_by_node)).tolist():
        frontier = [] if root in path else [root]
        path.setdefault(root, {})
        # A randomized breadth-first search keeps cycles short and their overlap small.
        while adjacent_cells := [cell for node in frontier for cell in cells_by_node[node]]:
            if len(path[frontier[0]]) * len(cell_nodes) > _MAX_CELLS_TIMES_DEPTH:
                raise Unavailable(
                    "These teams are linked only by very long chains of opponents, which would "
                    "take too long to replay."
                )
            frontier = []
            for cell in rng.permutation(adjacent_cells).tolist():
                offense, defense = cell_nodes[cell]
                for known, new, sign in ((offense, defense, 1), (defense, offense, -1)):
                    if new not in path:
                        path[new] = path[known] | {cell: sign}
                        frontier.append(new)
    cycles = (
        _sum_cycles([(1, path[offense]), (1, {cell: 1}), (-1, path[defense])])
        for cell, (offense, defense) in enumerate(cell_nodes)
    )
    return list(filter(None, cycles))


def _sum_cycles(terms: Iterable[tuple[int, Cycle]]) -> Cycle:
    total: Cycle = {}
    for sign, cycle in terms:
        for cell, runs in cycle.items():
            total[cell] = total.get(cell, 0) + sign * runs
    return {cell: runs for cell, runs in total.items() if runs}


def _sample_cells(labels: Ints, target_labels: Ints, rng: np.random.Generator) -> Ints:
    """For each of `target_labels`, return a random index at which `labels` has it, or -1."""
    order = np.argsort(labels, kind="stable")
    counts = np.bincount(labels, minlength=target_labels.max() + 1)
    index = (counts.cumsum() - counts)[target_labels] + rng.integers(
        np.maximum(counts[target_labels], 1)
    )
    return np.where(counts[target_labels] > 0, order.take(index, mode="clip"), -1)


def _group_into_batches(series: Ints, runs: Ints) -> list[MoveBatch]:
    """Assign each move (a row of `series`) to the first batch that uses none of its series."""
    batch_masks = [0] * (series.max(initial=0) + 1)  # By series, a bit per batch that uses it.
    members = defaultdict(list)
    for move, touched in enumerate(series.tolist()):
        occupied_mask = 0
        for series_index in touched:
            occupied_mask |= batch_masks[series_index]
        first_free = ~occupied_mask & (occupied_mask + 1)
        for series_index in touched:
            batch_masks[series_index] |= first_free
        members[first_free].append(move)
    return [
        MoveBatch(series[moves].T.copy(), runs[moves].swapaxes(0, 1))
        for moves in map(np.array, members.values())
    ]
