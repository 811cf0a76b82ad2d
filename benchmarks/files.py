"""Benchmarks a large league's file: time and memory should grow at most linearly with its size."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import Result, check_ratio, measure_peak_megabytes, measure_seconds

TEAMS, GAMES = 300, 25_000
_SMALL = f"{GAMES:,} games"


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as directory:
        small, large = (write_league(Path(directory), games) for games in (GAMES, 10 * GAMES))
        for command in ("wins", "luck", "weibull", "opponents", "forecast", "conditional"):
            small_cost, large_cost = (
                measure_seconds(partial(_run_command, command, file)) for file in (small, large)
            )
            yield check_ratio(
                f"`xwins {command}`, {10 * GAMES:,} games", large_cost, small_cost, _SMALL, 10
            )
        programs = [
            f"from xwins.cli import main; main(['luck', '--file', r'{file}'])"
            for file in (small, large)
        ]
        small_cost, large_cost = map(measure_peak_megabytes, programs)
        yield replace(
            check_ratio("Memory of `xwins luck`", large_cost, small_cost, _SMALL, 10), unit="MB"
        )


def _run_command(command: str, file: Path) -> None:
    process = subprocess.run(
        [sys.executable, "-m", "xwins", command, "--file", file], capture_output=True
    )
    if (
        process.returncode and b"too " not in process.stderr
    ):  # To decline a league as too large is sound.
        raise RuntimeError(process.stderr.decode())


def write_league(directory: Path, games: int, seasons: int = 1) -> Path:
    rng = np.random.default_rng(0)
    home = rng.integers(TEAMS, size=games)
    away = (home + rng.integers(1, TEAMS, games)) % TEAMS
    scores = rng.negative_binomial(4, 0.47, (2, games)).astype(object)
    scores[:, -games // seasons // 10 :] = ""
    season, day = np.divmod(np.arange(games) * 200 * seasons // games, 200)
    days = pd.Timestamp("2024-03-01") + pd.to_timedelta(365 * (season + 1 - seasons) + day, "D")
    table = {"date": days, "home": [f"Team {n}" for n in home], "away": [f"Team {n}" for n in away]}
    file = directory / f"{games}.csv"
    pd.DataFrame(table | {"home_score": scores[0], "away_score": scores[1]}).to_csv(
        file, index=False
    )
    return file
