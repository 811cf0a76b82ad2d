"""Query parameters after a change of season."""

import pytest

from xwins.core.selection.query_changes import compute_season_changes
from xwins.core.selection.selection import Selection, parse_selection


def change_season(selection: Selection, year) -> Selection:
    """Pick `year` as the Team page does, which writes the displayed team into the query."""
    query = {
        **selection.query,
        **compute_season_changes(selection, False)[str(year)],
        "season": str(year),
    }
    query = {name: value for name, value in query.items() if value is not None}
    displayed_team = parse_selection(selection.dataset, query).team
    return parse_selection(selection.dataset, query | {"team": displayed_team})


def test_franchise_is_followed_across_seasons_that_it_did_not_play(totals):
    selection = change_season(parse_selection(totals, {"season": "2005", "team": "WSN"}), 1968)
    assert selection.notes == (
        "The franchise of the 2005 Washington Nationals did not play in 1968.",
    )
    assert list(selection.suggestions) == ["The 1969 Montreal Expos"]
    selection = change_season(change_season(selection, 1967), 1969)
    assert (selection.team, selection.notes) == ("MON", ())
    assert "follow" not in selection.query


@pytest.mark.parametrize("value", ["WSN", "2005-", "1700-WSN", "2005-nobody"])
def test_invalid_follow_value_is_ignored(totals, value):
    selection = parse_selection(totals, {"season": "2012", "team": "BAL", "follow": value})
    assert change_season(selection, 1914).team == "SLB"


def test_prefer_league_drops_a_team_that_changed_leagues(totals):
    selection = parse_selection(totals, {"season": "2012", "team": "HOU", "league": "NL"})
    changes = compute_season_changes(selection, prefer_league=True)["2013"]
    assert (changes["league"], changes["team"]) == ("NL", None)


def test_second_team_changes_season_with_the_first(totals):
    selection = parse_selection(totals, {"season": "2012", "team": "NYY", "versus": "BAL"})
    assert compute_season_changes(selection, False)["1914"]["versus"] == "SLB"
