import os

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from xwins.core.cache import storage

CONTENTS = bytes(range(1, 201))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(offset=st.integers(0, 222), damage=st.binary(min_size=1, max_size=30))
def test_a_corrupt_entry_is_never_returned(empty_cache, offset, damage):
    storage.write_entry("entry", CONTENTS)
    with (empty_cache / "entry.gz").open("r+b") as file:
        file.seek(offset)
        file.write(damage)
    assert storage.read_entry("entry") in (CONTENTS, None)


def test_trimming_deletes_the_oldest_entries(empty_cache):
    for index in range(5):
        storage.write_entry(f"results/{index}", CONTENTS)
        os.utime(empty_cache / "results" / f"{index}.gz", (index, index))
    storage.trim_directory("results", 500, len(CONTENTS))
    assert sorted(storage.list_entry_versions("results")) == ["3", "4"]


def test_an_unwritable_directory_falls_back_to_memory(empty_cache):
    empty_cache.write_text("A file where the directory should be.")
    assert not storage.try_write_entry("entry", CONTENTS)
    storage.write_entry("entry", CONTENTS)
    assert (storage.read_entry("entry"), storage.is_all_on_disk()) == (CONTENTS, False)
