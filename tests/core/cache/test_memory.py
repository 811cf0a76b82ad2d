import pickle
import tracemalloc

import numpy as np
import pytest

from xwins.core.cache import MemoryCache, estimate_size


def test_the_least_recently_used_entry_is_evicted():
    cache = MemoryCache(300)
    for key in "abc":
        cache.put(key, key.upper(), 100)
    cache.get("a")
    cache.put("d", "D", 100)
    assert [cache.get(key) for key in "acd"] == ["A", "C", "D"]
    with pytest.raises(KeyError):
        cache.get("b")


def test_a_value_over_the_limit_is_not_stored():
    cache = MemoryCache(100_000)
    cache.put("small", 1)
    cache.put("large", np.zeros(20_000))
    assert cache.get("small") == 1
    with pytest.raises(KeyError):
        cache.get("large")


def test_a_tables_size_is_near_what_pandas_measures(sample):
    games = sample.load_season(2025).games.copy()
    assert 0.9 < estimate_size(games) / games.memory_usage(deep=True).sum() < 1.3


def test_the_size_of_small_objects_is_near_what_is_allocated():
    serialized = pickle.dumps([{"team": f"T{index}", "luck": index / 7} for index in range(5000)])
    tracemalloc.start()
    rows = pickle.loads(serialized)
    allocated_bytes = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 0.8 < estimate_size(rows) / allocated_bytes < 1.25


def test_a_view_is_charged_for_its_base_array():
    assert estimate_size(np.zeros(100_000)[:1]) > 800_000
