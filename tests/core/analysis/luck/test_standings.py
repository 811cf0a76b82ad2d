from xwins.core.analysis.luck.standings import compute_standings
from xwins.core.models.pythagorean import PYTHAGENPAT


def test_runs_from_other_games_than_the_record_are_omitted(totals):
    table = compute_standings(totals.load_season(1943, main=False), PYTHAGENPAT).set_index("team")
    assert table.at["HG", "record"] == "26–7–1"
    assert table.loc["HG", ["runs_scored", "runs_allowed", "run_differential"]].isna().all()
    assert table.at["NE", "run_differential"] == 191 - 206
