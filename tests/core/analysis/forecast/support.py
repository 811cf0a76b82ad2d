"""Reference implementations by enumeration, and season builders, for the forecast's tests."""

import collections
import dataclasses
import datetime
import itertools
import math

import numpy as np
import pandas as pd

from xwins.core.analysis.forecast.history import History
from xwins.core.analysis.forecast.simulation import Simulation
from xwins.core.analysis.forecast.strength import Strengths
from xwins.core.season import DateRange, Origin, Season, expand_to_both_sides
from xwins.core.season.postseason import SETTLED, Endings, Games, Postseason, TiebreakRule

HOME_EDGE = 0.6  # Far above baseball's, so that a wrong home field shows.
TEAMS = pd.DataFrame({"league": list("AAAAAABB"), "division": list("xxxyyyxx")})
DIVISIONS = list(TEAMS.groupby(["league", "division"]).groups.values())
ON_RECORD = [
    TiebreakRule.RUN_DIFFERENTIAL,
    TiebreakRule.DIVISION_RECORDS,
    TiebreakRule.LEAGUE_RECORDS,
]
FORMATS = [Postseason(1, 1), Postseason(1, 2), Postseason(2, 1), Postseason.from_top_records(3)]


def compute_game_probability(gap, park):
    return 1 / (1 + math.exp(-gap - HOME_EDGE * {"H": 1, "A": -1, "N": 0}[park]))


def compute_series_probability(gap, parks, wins=0, losses=0):
    """Game by game until one side has won it. `parks` is such as "HHAAH"."""
    if max(wins, losses) > len(parks) // 2:
        return float(wins > losses)
    chance = compute_game_probability(gap, parks[wins + losses])
    if_won, if_lost = (
        compute_series_probability(gap, parks, wins + w, losses + 1 - w) for w in (1, 0)
    )
    return chance * if_won + (1 - chance) * if_lost


def enumerate_bracket(tree, levels, rank):
    """Each team's chance. A tree is a team, or two trees and the parks of the better in `rank`."""
    if not isinstance(tree, tuple):
        return {tree: 1.0}
    *sides, parks = tree
    chances = collections.defaultdict(float)
    one, other = (enumerate_bracket(side, levels, rank) for side in sides)
    for a, b in itertools.product(one, other):
        host, guest = sorted((a, b), key=rank.index)
        held = compute_series_probability(levels[host] - levels[guest], parks)
        chances[host] += one[a] * other[b] * held
        chances[guest] += one[a] * other[b] * (1 - held)
    return chances


def build_simulation(season, levels, count, assumed=()):
    """Return a simulation of `season` in which the teams' strengths are exactly `levels`."""
    strengths = Strengths(np.asarray(levels), 1e-12 * np.eye(len(levels)), HOME_EDGE)
    simulation = Simulation.from_season(season, History.create_empty(len(levels)), count, assumed)
    return dataclasses.replace(simulation, strengths=strengths)


def cut_season(season, month, day=1):
    return season.cut(DateRange(through=datetime.date(season.year, month, day)))


def enumerate_endings(random, rounds, open_games):
    """Round robins with some games open. Gives `Endings`, and each one's (winner, loser) list."""
    games = random.permutation(list(itertools.combinations(range(len(TEAMS)), 2)) * rounds)
    team, opponent = random.permuted(games, axis=1).T
    results = np.array(list(itertools.product([0, 1], repeat=open_games))).T
    won = np.vstack([np.ones((len(team) - open_games, results.shape[1]), int), results])
    winners = np.where(won, team[:, None], opponent[:, None])
    losers = (team + opponent)[:, None] - winners
    series = np.append(np.full(len(team) - open_games, SETTLED), np.arange(open_games))
    wins = (winners == np.arange(len(TEAMS))[:, None, None]).sum(axis=1)
    endings = Endings(
        wins / (7 * rounds),
        Games(team, opponent, series),
        results,
        random.permutation(len(TEAMS))[:, None].astype(float),
        np.ones((len(TEAMS), 1)),
        Games.create_empty(),
    )
    return endings, np.stack([winners, losers]).T.tolist()


class ReferenceTiebreaker:
    """One ending, a team at a time. A tie that only a lot can settle is a `LookupError`."""

    league, division = TEAMS["league"].tolist(), TEAMS.sum(axis=1).tolist()

    def __init__(self, ties, games, runs):
        self.ties, self.games, self.runs = ties, games, runs
        self.results = collections.Counter(map(tuple, games))  # By (winner, loser).
        self.wins = collections.Counter(winner for winner, _ in games)

    def compute_record(self, team, rivals):
        wins = sum(self.results[team, rival] for rival in rivals)
        return wins / max(wins + sum(self.results[rival, team] for rival in rivals), 1)

    def list_group(self, team, groups):
        return {rival for rival, group in enumerate(groups) if group == groups[team]}

    def score_last_games(self, team, tied):
        in_2020 = self.ties is TiebreakRule.DIVISION_RECORDS
        rivals = self.list_group(team, self.division if in_2020 else self.league)
        games = [game for game in self.games[::-1] if team in game and sum(game) - team in rivals]
        last = 20 if in_2020 else (len(games) + 1) // 2
        earlier = [game[0] == team for game in games[last:] if sum(game) - team not in tied]
        share = sum(winner == team for winner, _ in games[:last]) / len(games[:last])
        return share, earlier + [False] * (len(self.games) - len(earlier))

    def select_first(self, tied):
        beat = {a: {b for b in tied if self.compute_record(a, {b}) > 0.5} for a in tied}
        for team in tied:
            if len(beat[team]) == len(tied) - 1:
                return team
            if len(tied) == 3 and all(beat[other] == {team} for other in tied - {team}):
                return self.select_first(tied - {team})
        measures = [
            lambda team: self.compute_record(team, tied),
            lambda team: self.compute_record(team, self.list_group(team, self.division)),
            lambda team: self.compute_record(
                team, self.list_group(team, self.league) - self.list_group(team, self.division)
            ),
            lambda team: self.score_last_games(team, tied),
        ]
        if self.ties is TiebreakRule.DIVISION_RECORDS:
            del measures[2]
        for measure in measures:
            best = max(map(measure, tied))
            if (leaders := {team for team in tied if measure(team) == best}) != tied:
                return self.select_first(leaders)
        raise LookupError

    def iter_ranked(self, tied):
        if self.ties is not TiebreakRule.RUN_DIFFERENTIAL:
            while tied:
                yield (team := self.select_first(tied))
                tied = tied - {team}
        elif len(records := {self.compute_record(team, tied) for team in tied}) == 1:
            yield from sorted(tied, key=lambda team: -self.runs[team])
        else:
            for record in sorted(records, reverse=True):
                yield from self.iter_ranked(
                    {t for t in tied if self.compute_record(t, tied) == record}
                )

    def select_best(self, teams, places):
        wins = {team: self.wins[team] for team in teams}
        levels = ({t for t in teams if wins[t] == n} for n in sorted({*wins.values()})[::-1])
        return set(itertools.islice(itertools.chain(*map(self.iter_ranked, levels)), places))

    def select_qualifiers(self, postseason):
        placed = set()
        for members in DIVISIONS:
            placed |= self.select_best(set(members), postseason.per_division)
        for pool in [range(8)] if postseason.one_table else [range(6), range(6, 8)]:
            placed |= self.select_best(set(pool) - placed, postseason.wild_cards)
        return placed


def build_season(played, postseason, remaining_games=(), teams=None):
    """`played` holds winner, loser and, if it was not 1, the margin."""
    games = pd.DataFrame(
        [(game[0], game[1], (*game, 1)[2], 0) for game in played],
        columns=["team", "opponent", "runs_scored", "runs_allowed"],
    )
    remaining = pd.DataFrame(remaining_games, columns=["team", "opponent"]).assign(
        home=False, date=pd.NaT
    )
    if teams is None:
        teams = pd.DataFrame(index=sorted({*games["team"], *games["opponent"]}))
    return Season.from_games(
        2024, teams, expand_to_both_sides(games), Origin("a test"), remaining, postseason=postseason
    )
