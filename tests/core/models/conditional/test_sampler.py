"""The Metropolis sampler against exact results."""

import numpy as np
import pytest

from tests.core.models.conditional.leagues import (
    build_ring_season,
    enumerate_win_pmf,
    generate_scores,
)
from tests.support import build_season
from xwins.core.models.conditional import sampler
from xwins.core.models.conditional.replays import replay_season
from xwins.core.models.conditional.schedule import SeriesSchedule
from xwins.core.models.conditional.series import tabulate_series
from xwins.core.models.conditional.weights import DEFAULT_DISPERSION


def test_r_hat_detects_chains_that_disagree():
    draws = np.random.default_rng(0).normal(size=(2, 100, 32))
    draws[1, :, :16] += 2
    agreeing, apart = sampler.compute_split_r_hat(draws)
    assert agreeing < 1.01
    assert apart > 1.3


def run_sampler(season, dispersion):
    schedule, tables = tabulate_series(SeriesSchedule.from_season(season), dispersion)
    return sampler.sample_allocations(schedule, tables, dispersion, np.random.default_rng(2005))


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(12, 60))]
)
def test_the_sampler_matches_enumeration_within_its_standard_error(seed):
    scores, dispersion = generate_scores(seed), DEFAULT_DISPERSION * (seed % 2)
    pmf = enumerate_win_pmf(scores, 1 / dispersion if dispersion else None)
    sample = run_sampler(build_season(scores), dispersion)
    errors = sample.mean_wins.mean(axis=1) - pmf @ np.arange(len(scores) + 1)
    assert (np.abs(errors) <= 4.5 * sample.standard_error + 0.003).all()


def test_chains_mix_on_a_schedule_with_no_four_cycles():
    season = build_ring_season(9)
    expected, sample = replay_season(season, "poisson"), run_sampler(season, 0)
    assert expected.exact
    errors = sample.mean_wins.mean(axis=1) - expected.teams["expected_wins"]
    assert (errors.abs() <= 4.5 * sample.standard_error).all()
