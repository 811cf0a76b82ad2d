"""Invented league files, and helpers that import them."""

import datetime
import itertools
import random
from pathlib import Path

import pandas as pd

from xwins.core.importers.options import ImportOptions
from xwins.core.importers.upload import StoredFile, Upload

CASES = Path(__file__).with_name("cases")
GAMES_HEADER = "Date,Home,Away,Home Score,Away Score"
MARKUP_NAMES = [
    "![x](http://127.0.0.1:9/x.png)",
    "<img src=x onerror=alert(1)>",
    "<b>$A$</b>",
    "=1+1",
]
TEAMS = [
    *MARKUP_NAMES,
    *["Otters", "Herons", "Foxes", "Badgers", "Lynx", "Ravens", "Élans", "青龍"],
]


def build_league_csv(teams=TEAMS, played=130, to_play=0, seed=0):
    generator = random.Random(seed)
    pairs = list(itertools.permutations(teams, 2))
    generator.shuffle(pairs)
    rows = [
        (
            datetime.date(2031, 5, 1) + datetime.timedelta(days=number // 6),
            *pair,
            *(generator.sample(range(11), 2) if number < played else ("", "")),
        )
        for number, pair in enumerate(itertools.islice(itertools.cycle(pairs), played + to_play))
    ]
    columns = ["date", "home", "away", "home_score", "away_score"]
    return pd.DataFrame(rows, columns=columns).to_csv(index=False)


def read_case(name):
    return (CASES / f"{name}.csv").read_text("utf-8")


def import_upload(contents, name="league.csv", **options):
    contents = contents.encode() if isinstance(contents, str) else contents
    return Upload.from_file(StoredFile(name, contents, ImportOptions(**options)))


def import_text(contents, name="league 2024.csv", **options):
    return import_upload(contents, name, **options).attempt


def import_dataset(contents, **options):
    return import_upload(contents, **options).attempt.result.dataset


def get_season(attempt):
    assert attempt.error is None
    (season,) = attempt.result.dataset.load_seasons()
    return season


def import_season(contents, **options):
    return get_season(import_text(contents, **options))


def format_records(teams):
    return {row.Index: f"{row.wins}-{row.losses}-{row.ties}" for row in teams.itertuples()}
