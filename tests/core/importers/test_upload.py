"""Serializing an upload, and carrying its options over to a replacement."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.importers.support import build_league_csv, import_upload
from xwins.core.errors import UserError
from xwins.core.importers.limits import MAX_BYTES
from xwins.core.importers.options import ImportOptions, Shape
from xwins.core.importers.upload import StoredFile

CHOICES = st.builds(
    ImportOptions,
    sheet=st.none() | st.text(min_size=1),
    shape=st.none() | st.sampled_from(Shape),
    columns=st.dictionaries(st.text(), st.text(), max_size=3),
    top=st.none() | st.integers(1, 1_000),
    makeups=st.booleans(),
)
HEADER = b'{"version": 1, "name": "a.csv", "settings": {}}\n'


@settings(deadline=None, derandomize=True, max_examples=50)
@given(st.builds(StoredFile, st.text(), st.binary(), CHOICES))
def test_stored_file_round_trips(file):
    assert StoredFile.deserialize(file.serialize()) == file


@pytest.mark.parametrize(
    ("packed", "message"),
    [
        (gzip.compress(HEADER + b"a,b")[:-5], "damaged"),
        (b"a,b", "damaged"),
        (gzip.compress(b"[" * 90_000), "damaged"),
        (gzip.compress(HEADER.replace(b"1", b"2")), "newer release"),
        (gzip.compress(HEADER.replace(b"{}", b'{"top": 0}')), "cannot set top"),
        (gzip.compress(HEADER + bytes(MAX_BYTES + 1), 1), "larger than 20 MB"),
    ],
    ids=["cut", "plain", "deep", "newer", "setting", "large"],
)
def test_invalid_stored_file_error_names_the_cause(packed, message):
    with pytest.raises(UserError, match=message):
        StoredFile.deserialize(packed)


@pytest.mark.parametrize(
    ("text", "expected_options"),
    [
        (build_league_csv(played=40), ImportOptions(top=4, columns={"home": "home"})),
        (
            build_league_csv(played=40).replace("date,home,", "date,home team,"),
            ImportOptions(top=4),
        ),
        (build_league_csv(list("ABCD"), played=40), ImportOptions()),
    ],
    ids=["a week later", "another layout", "another league"],
)
def test_options_carry_over_only_to_the_same_league(text, expected_options):
    last_week = import_upload(build_league_csv(played=30), top=4, columns={"home": "home"})
    assert last_week.attempt.result
    this_week = last_week.import_replacement(StoredFile("new.csv", text.encode()))
    assert this_week.attempt.result
    assert this_week.file.options == expected_options
