import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from xwins.core.arrays import compute_cumcount


@given(st.lists(st.integers(-3, 3)))
def test_cumcount_counts_the_earlier_equal_values(values):
    expected = [values[:index].count(value) for index, value in enumerate(values)]
    assert compute_cumcount(np.array(values, int)).tolist() == expected
