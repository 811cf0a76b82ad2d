"""Managers and batters' ages from game logs, checked against Lahman's for a season in both."""

from xwins.core.sources import personnel


def test_a_season_newer_than_lahmans_has_managers_whose_records_add_up(mlb):
    managers = mlb.load_managers().query("season == 2026")
    columns = ["games", "wins", "losses"]
    assert managers.groupby("team")[columns].sum().equals(mlb.load_season(2026).teams[columns])
    phillies = managers.query("team == 'PHI'")[["order", "manager", "wins", "losses"]]
    assert phillies.to_numpy().tolist() == [[1, "thomsro99", 9, 19], [2, "mattido01", 79, 55]]
    assert managers.query("team == 'SFG'")["manager_name"].tolist() == ["Tony Vitello"]


def test_derived_managers_match_lahmans(mlb):
    changed_teams = "season == 2025 and team in ('BAL', 'COL', 'PIT')"
    derived = personnel.derive_managers(2025, mlb.fingerprint).query(changed_teams)
    assert (
        derived.to_numpy().tolist() == mlb.load_managers().query(changed_teams).to_numpy().tolist()
    )
    assert len(derived) == 6


def test_ages_from_lineups_are_close_to_ages_by_at_bats(mlb):
    expected = mlb.load_batter_ages().query("season == 2025").set_index("team")["batter_age"]
    derived = personnel.derive_batter_ages(2025, mlb.fingerprint).set_index("team")["batter_age"]
    assert (derived - expected).abs().max(skipna=False) < 0.4


def test_only_a_newer_seasons_ages_are_marked_as_estimated(mlb):
    estimated = mlb.load_batter_ages().query("estimated")
    assert estimated["season"].tolist() == [2026] * 30
    assert estimated["batter_age"].between(24, 33).all()
