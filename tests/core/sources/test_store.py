"""The season store: persistence, revisions and the memory limit."""

import gc
import os
import pickle
import subprocess
import sys
import weakref

import pandas as pd
import pytest

from tests.core.sources import fake_responses
from xwins.core.season import Has
from xwins.core.sources.mlb import MajorLeagues, get_major_leagues
from xwins.core.sources.store import MEMORY_LIMIT_BYTES


@pytest.fixture
def log_path(empty_cache, monkeypatch, tmp_path):
    monkeypatch.setenv("XWINS_GAMELOGS", str(tmp_path))
    (path := tmp_path / "gl2012.zip").write_bytes(fake_responses.build_gamelog(2012))
    return path


def test_a_second_process_loads_the_season_without_parsing_the_log(log_path):
    first, status = MajorLeagues().load_season(2012), log_path.stat()
    log_path.write_bytes(bytes(status.st_size))
    os.utime(log_path, ns=(status.st_atime_ns, status.st_mtime_ns))
    second = MajorLeagues().load_season(2012)
    pd.testing.assert_frame_equal(second.games, first.games)
    assert second.fingerprint == first.fingerprint


def test_a_corrupt_stored_season_is_rebuilt(log_path, empty_cache):
    expected = MajorLeagues().load_season(2012).fingerprint
    [entry] = empty_cache.glob("seasons/*.season*")
    entry.write_bytes(entry.read_bytes()[:5000])
    assert MajorLeagues().load_season(2012).fingerprint == expected


def test_a_revised_log_changes_later_loads_only(log_path):
    old = MajorLeagues().load_season(2012)
    log_path.write_bytes(
        fake_responses.zip_logs({2012: fake_responses.build_log_text(2012, days=161)})
    )
    new = MajorLeagues().load_season(2012)
    assert (len(old.games), len(new.games)) == (162 * 30, 161 * 30)
    assert new.fingerprint != old.fingerprint


def test_a_seasons_fingerprint_follows_only_its_own_log(log_path):
    old = [MajorLeagues().get_season_fingerprint(year) for year in (2011, 2012)]
    log_path.write_bytes(
        fake_responses.zip_logs({2012: fake_responses.build_log_text(2012, days=9)})
    )
    assert MajorLeagues().get_season_fingerprint(2011) == old[0]
    assert MajorLeagues().get_season_fingerprint(2012) != old[1]


def test_an_invalid_local_log_falls_back_to_totals_with_a_note(log_path):
    log_path.write_bytes(b"not a zip file")
    season = MajorLeagues().load_season(2012)
    assert not season.has(Has.SCORES)
    assert "gl2012.zip that is not a whole game log" in season.origin.note


def test_the_dataset_pickles_without_its_seasons(log_path):
    get_major_leagues().load_season(2012)
    assert len(pickle.dumps(get_major_leagues())) < 200


def test_the_fingerprint_is_computed_without_pandas(log_path):
    script = (
        "import sys\n"
        "from xwins.core.sources.store import compute_fingerprint\n"
        "print(compute_fingerprint(), 'pandas' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.split() == [get_major_leagues().fingerprint, "False"]


def test_seasons_beyond_the_memory_limit_are_released(mlb):
    dataset = MajorLeagues()
    references = [weakref.ref(dataset.load_season(year).games) for year in range(2008, 2023)]
    gc.collect()
    retained = [games for reference in references if (games := reference()) is not None]
    assert 5 < len(retained) < len(references)
    assert sum(games.memory_usage(deep=True).sum() for games in retained) < MEMORY_LIMIT_BYTES
