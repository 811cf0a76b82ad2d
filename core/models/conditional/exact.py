"""Exact results by enumerating every allocation of runs, for small leagues.

An *allocation* gives each cell its runs, and preserves every team's totals.
"""

from dataclasses import dataclass

import numpy as np

from xwins.core.arrays import Floats, Ints
from xwins.core.models.conditional.schedule import SeriesSchedule
from xwins.core.models.conditional.series import SeriesTables

_MAX_CELLS = 200
_MAX_ENTRIES = 1_000_000  # Cells × partial allocations.


@dataclass(frozen=True)
class Allocations:
    """Allocations of runs to series, with the probability of each."""

    indices: Ints  # A row for each series and a column for each allocation.
    probabilities: Floats


def enumerate_allocations(schedule: SeriesSchedule, tables: SeriesTables) -> Allocations | None:
    """Return every tie-free allocation, or None if that exceeds `_MAX_CELLS` or `_MAX_ENTRIES`."""
    runs = _fill_cells(schedule, tables.width - tables.padding - 1)
    if runs is None:
        return None
    indices = tables.get_flat_index(schedule.games[:, None], runs[0::2], runs[1::2])
    log_weight = tables.log_weight[indices].sum(axis=0)
    possible = np.isfinite(log_weight)
    weight = np.exp(log_weight[possible] - log_weight.max())
    return Allocations(indices[:, possible], weight / weight.sum())


def _fill_cells(schedule: SeriesSchedule, max_runs: int) -> Ints | None:
    """Return runs by cell (rows) and allocation, extending all allocations one cell at a time."""
    cell_nodes = schedule.cell_nodes
    if len(cell_nodes) > _MAX_CELLS:
        return None
    runs = np.zeros((len(cell_nodes), 1), np.int64)
    runs_left = np.concatenate([schedule.runs_scored, schedule.runs_allowed])[:, None]
    unfilled_cells = list(range(len(cell_nodes)))
    while unfilled_cells:
        # Fill the most constrained node first, so that infeasible allocations are pruned early.
        unfilled_counts = np.bincount(cell_nodes[unfilled_cells].ravel())
        cell = unfilled_cells.pop(
            int(unfilled_counts[cell_nodes[unfilled_cells]].min(axis=1).argmin())
        )
        nodes: Ints = cell_nodes[cell]
        left = runs_left[nodes]
        min_runs = left[unfilled_counts[nodes] == 1].max(axis=0, initial=0)
        choices = np.maximum(np.minimum(left.min(axis=0), max_runs) - min_runs + 1, 0)
        if choices.sum() * len(cell_nodes) > _MAX_ENTRIES:
            return None
        parent = np.arange(len(choices)).repeat(choices)
        runs, runs_left = runs[:, parent], runs_left[:, parent]
        runs[cell] = np.arange(len(parent)) + (min_runs - choices.cumsum() + choices)[parent]
        runs_left[nodes] = left[:, parent] - runs[cell]
    return runs
