import dataclasses
import datetime
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xwins.core.selection.selection import parse_selection
from xwins.core.sources.sample import get_sample_league


@pytest.mark.parametrize(
    ("season", "text", "code"),
    [
        (2012, "bal", "BAL"),
        (2012, " Baltimore  ORIOLES ", "BAL"),
        (2012, "red sox", "BOS"),
        (2012, "NYA", "NYY"),
        (2012, "st louis", "STL"),
        (1960, "senators", "WSH"),
        (1961, "senators", "WSA"),
        (1943, "giants", "NYG"),
    ],
)
def test_a_team_is_found_by_any_code_or_name(totals, season, text, code):
    selection = parse_selection(totals, {"season": str(season), "team": text})
    assert (selection.team, selection.notes) == (code, ())


@pytest.mark.parametrize(
    ("season", "text", "code"),
    [
        (2005, "MON", "WSN"),
        (2004, "nationals", "MON"),
        (1950, "BAL", "SLB"),
        (1901, "BAL", "MLA"),
        (1961, "WSH", "MIN"),
    ],
)
def test_a_name_from_another_year_finds_the_franchise_and_says_so(totals, season, text, code):
    selection = parse_selection(totals, {"season": str(season), "team": text})
    assert selection.team == code
    assert f"played as the {selection.teams.at[code, 'name']}." in selection.notes[0]


def test_an_ambiguous_name_lists_the_choices(totals):
    (note,) = parse_selection(totals, {"season": "2012", "team": "chicago"}).notes
    assert "Chicago Cubs (CHC) or Chicago White Sox (CHW)" in note


def test_a_season_out_of_range_gives_the_nearest(totals):
    selection = parse_selection(totals, {"season": "1700"})
    assert selection.year == 1871
    assert "no data for 1700" in selection.notes[0]


def test_a_negro_league_team_brings_its_league(totals):
    selection = parse_selection(totals, {"season": "1943", "team": "homestead grays"})
    assert (selection.team, selection.league) == ("HG", "NN2")
    assert "NYY" not in selection.season.teams.index


def test_reversed_dates_are_swapped(sample):
    selection = parse_selection(sample, {"from": "2025-07-01", "through": "2025-06-01"})
    assert selection.season.date_span == (datetime.date(2025, 6, 1), datetime.date(2025, 7, 1))
    assert "swapped" in selection.notes[0]


@given(
    st.dictionaries(
        st.sampled_from(["season", "league", "team", "model", "from", "through", "last"]),
        st.text()
        | st.integers().map(str)
        | st.dates().map(str)
        | st.sampled_from(["nan", "1e999", "²"]),
    )
)
def test_any_query_gives_a_valid_selection(query):
    selection = parse_selection(get_sample_league(), query)
    assert selection.team in selection.teams.index
    assert all(len(note) < 500 and "\n" not in note for note in selection.notes)


def test_selection_pickles_without_its_season(totals):
    selection = parse_selection(
        totals, {"season": "2012", "team": "chicago", "model": "pythagorean"}
    )
    fingerprint = selection.fingerprint
    payload = pickle.dumps(selection)
    assert len(payload) < 3000
    restored = pickle.loads(payload)
    assert (restored.team, restored.suggestions) == (selection.team, selection.suggestions)
    assert restored.fingerprint == fingerprint


def test_fingerprint_depends_on_every_parameter(sample):
    queries = [{}, {"season": "2019"}, {"last": "30"}, {"model": "baseruns"}, {"tab": "why"}]
    selections = [parse_selection(sample, query) for query in queries]
    selections.append(dataclasses.replace(selections[0], has_explicit_team=True))
    assert len({selection.fingerprint for selection in selections}) == len(selections)
