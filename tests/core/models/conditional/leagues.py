"""Random small leagues, and their exact win distributions by brute-force enumeration."""

import functools
import math

import numpy as np

from tests.support import build_season


def generate_scores(seed):
    """Up to six teams on an uneven schedule, often sparse and sometimes in two halves."""
    rng = np.random.default_rng(seed)
    teams = int(rng.integers(3, 7))
    pairs = [(a, b) for a in range(teams) for b in range(a)]
    if teams > 4 and seed % 3 == 0:
        pairs = [(a, b) for a, b in pairs if (a < 3) == (b < 3)]
    mean = rng.uniform(0.5, 2.0)
    scores = []
    for pair in rng.integers(len(pairs), size=rng.integers(3, 9)):
        first, second = rng.poisson(mean, 2).tolist()
        scores.append(
            (*("ABCDEF"[team] for team in pairs[pair]), first + (first == second), second)
        )
    return scores


def build_ring_season(teams, games=3, seed=0):
    """Each team plays only its two neighbors, so that no two-by-two swap exists."""
    rng = np.random.default_rng(seed)
    return simulate_season([(team, (team + 1) % teams) for team in range(teams)] * games, 4.5, rng)


def simulate_season(pairs, mean, rng):
    runs = rng.poisson(mean, (len(pairs), 2))
    runs[:, 0] += runs[:, 0] == runs[:, 1]
    return build_season(
        [(f"T{a:04}", f"T{b:04}", *score) for (a, b), score in zip(pairs, runs, strict=True)]
    )


def enumerate_win_pmf(scores, r=None):
    """Return each team's P(0), P(1), … wins, with Poisson weights unless `r` is given."""
    teams = sorted({team for game in scores for team in game[:2]})
    games = [(teams.index(a), teams.index(b)) for a, b, *_ in scores]
    scored, allowed = [0] * len(teams), [0] * len(teams)
    for (a, b), (*_, x, y) in zip(games, scores, strict=True):
        scored[a], allowed[b], scored[b], allowed[a] = (
            scored[a] + x, allowed[b] + x, scored[b] + y, allowed[a] + y
        )  # fmt: skip

    @functools.cache
    def compute_score_weight(runs):
        return (math.gamma(runs + r) / math.gamma(r) if r else 1) / math.factorial(runs)

    @functools.cache
    def sum_weights(game, scored, allowed):
        """Return weights by team and wins from `game` on; None if the totals are infeasible."""
        total = np.zeros((len(teams), len(games) + 1))
        if game == len(games):
            total[:, 0] = 1
            return total
        a, b = games[game]
        playing_later = {team for pair in games[game + 1 :] for team in pair}

        def list_scores(batting, pitching):
            """In a team's last game, it must use up its totals."""
            limits = {batting: scored[batting], pitching: allowed[pitching]}
            lowest = max(0 if team in playing_later else runs for team, runs in limits.items())
            return range(lowest, min(limits.values()) + 1)

        for x in list_scores(a, b):
            for y in list_scores(b, a):
                left = (_subtract_runs(scored, {a: x, b: y}), _subtract_runs(allowed, {b: x, a: y}))
                if x != y and (rest := sum_weights(game + 1, *left)) is not None:
                    rest = rest * compute_score_weight(x) * compute_score_weight(y)
                    winner = a if x > y else b
                    rest[winner] = [0, *rest[winner, :-1]]
                    total += rest
        return total if total.any() else None

    # The order does not affect the sum, but finishing one team at a time prunes it sooner.
    games.sort(key=sorted)
    total = sum_weights(0, tuple(scored), tuple(allowed))
    return total / total.sum(axis=1, keepdims=True)


def _subtract_runs(totals, runs):
    return tuple(total - runs.get(team, 0) for team, total in enumerate(totals))
