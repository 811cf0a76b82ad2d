"""A user's function as a model."""

import numpy as np
import pytest

import xwins


def estimate_from_games(teams, games):
    runs = games.groupby("team")[["runs_scored", "runs_allowed"]].sum()
    return 1 / (1 + (runs["runs_allowed"] / runs["runs_scored"]) ** 2)


@pytest.mark.parametrize("predict", [None, "quarter", "next"])
def test_a_function_of_games_matches_the_same_formula_on_totals(predict):
    models = ["pythagorean", estimate_from_games]
    table = xwins.compare("2023-2024", data="sample", model=models, predict=predict)
    errors = table.set_index("model")["mae"]
    assert errors["estimate_from_games"] == pytest.approx(errors["pythagorean"])


def test_the_games_stop_at_the_forecast_date_and_match_the_games_table():
    received = []

    def record_games(teams, games):
        received.append(games.copy())
        games["runs_scored"] = 0
        return np.full(len(teams), 0.5)

    xwins.compare(2024, data="sample", model=record_games, predict="half")
    (games,) = received
    assert len(games) / len(xwins.games(2024, data="sample")) == pytest.approx(0.5, abs=0.01)
    expected = xwins.games(2024, data="sample", through=games["date"].max().date())
    assert set(games) <= set(expected)
    columns = ["team", "opponent", "runs_scored", "runs_allowed", "result"]
    assert games[columns].to_numpy().tolist() == expected[columns].to_numpy().tolist()


def test_an_optional_second_parameter_keeps_its_default():
    def apply_exponent(teams, exponent=2):
        return 1 / (1 + (teams["runs_allowed"] / teams["runs_scored"]) ** exponent)

    errors = xwins.compare(2012, model=["pythagorean", apply_exponent])["mae"]
    assert errors[0] == pytest.approx(errors[1])


def test_a_function_of_games_needs_scores():
    with pytest.raises(xwins.Error, match=r"no result for 2012.*score of every game"):
        xwins.compare(2012, model=estimate_from_games)


def test_a_function_with_three_required_parameters_is_rejected():
    with pytest.raises(xwins.Error, match="must take the teams' totals"):
        xwins.compare(2012, model=lambda teams, games, weights: 0.5)
