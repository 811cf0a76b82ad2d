"""NumPy array type aliases and helpers."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger]


def compute_cumcount(values: NDArray[np.integer]) -> Ints:
    """For each element of `values`, count the equal elements before it."""
    order, counts = np.argsort(values, kind="stable"), np.empty(len(values), np.int64)
    sorted_values = values[order]
    counts[order] = np.arange(len(values)) - np.searchsorted(sorted_values, sorted_values)
    return counts
