"""A league survives encoding as a link, and an invalid link raises a clear error."""

import base64
import contextlib
import functools
import json
import operator
import re
import zlib

import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st

import xwins
from tests.core.importers.support import (
    CASES,
    build_league_csv,
    import_dataset,
    import_upload,
)
from xwins.core.errors import Unavailable, UserError
from xwins.core.importers import link
from xwins.core.importers.link import encode_link
from xwins.core.sources.catalog import open_dataset
from xwins.core.text.upload import TEMPLATES

FAST_SETTINGS = settings(
    deadline=None,
    derandomize=True,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)


def assert_round_trip(league):
    shared = open_dataset(encode_link(league))
    assert (shared.label, shared.default_model) == (league.label, league.default_model)
    assert shared.caveats == {year: text for year, text in league.caveats.items() if text}
    for decoded, original in zip(shared.load_seasons(), league.load_seasons(), strict=True):
        for table in ("teams", "games", "remaining"):
            pair = (getattr(season, table) for season in (decoded, original))
            pd.testing.assert_frame_equal(*pair, check_like=table != "remaining")
        for fact in ("year", "postseason", "has_incomplete_schedule"):
            assert getattr(decoded, fact) == getattr(original, fact)
        assert decoded.origin.note == original.origin.note
    assert encode_link.uncached(shared) == shared.key


def encode_json_link(json_bytes):
    return "shared.1." + base64.urlsafe_b64encode(zlib.compress(json_bytes), padded=False).decode()


@pytest.fixture(scope="module")
def value():
    return encode_link(import_dataset(build_league_csv(to_play=26), top=4))


@st.composite
def generate_csv(draw):
    name = st.text(st.characters(codec="utf-8"), max_size=8).map("Team {}".format)
    teams = draw(st.lists(name, min_size=2, max_size=5, unique=True))
    score = st.integers(0, 30)
    row = st.tuples(
        st.dates(pd.Timestamp("2030-03-01").date(), pd.Timestamp("2031-10-01").date())
        | st.just(""),
        st.permutations(teams),
        st.tuples(score, score) | st.just(("", "")),
        st.sampled_from(["", 7, 9, 12]),
        st.sampled_from(["East", "West"]),
    )
    rows = [
        (d, *t[:2], *s, *more) for d, t, s, *more in draw(st.lists(row, min_size=1, max_size=12))
    ]
    sides = draw(st.sampled_from(["home away home_score away_score", "team opponent RS RA"]))
    table = pd.DataFrame(rows, columns=["date", *sides.split(), "innings", "division"])
    dropped = draw(st.sets(st.sampled_from(["date", "innings", "division", "opponent"])))
    return table.drop(columns=list(dropped), errors="ignore").to_csv(index=False)


@pytest.mark.slow
@settings(FAST_SETTINGS, max_examples=25)
@given(generate_csv(), st.none() | st.integers(1, 3), st.booleans())
def test_generated_league_round_trips(text, top, makeups):
    options = {"top": top, "makeups": makeups, "skip_bad_rows": True, "stray_years": "keep"}
    assume(result := import_upload(text, **options).attempt.result)
    assert_round_trip(result.dataset)


@pytest.mark.slow
def test_every_case_file_round_trips():
    texts = [*TEMPLATES.values(), *(path.read_bytes() for path in sorted(CASES.iterdir()))]
    results = list(filter(None, (import_upload(text).attempt.result for text in texts)))
    assert len(results) > 12
    for result in results:
        assert_round_trip(result.dataset)


@settings(FAST_SETTINGS, max_examples=200)
@given(st.data())
def test_changed_character_never_decodes_to_another_league(value, data):
    index = data.draw(st.integers(0, len(value) - 1))
    with contextlib.suppress(UserError):
        changed = link.decode_payload(
            value[:index] + data.draw(st.characters()) + value[index + 1 :]
        )
        assert changed == link.decode_payload(value)


@settings(FAST_SETTINGS, max_examples=100)
@given(st.data())
def test_mutated_json_decodes_or_raises_user_error(value, data):
    league = link.decode_payload(value).model_dump()
    parent, key = league, data.draw(st.sampled_from(["name", "model", *["seasons"] * 20]))
    while isinstance(parent[key], dict | list) and parent[key] and data.draw(st.integers(0, 9)):
        parent = parent[key]
        key = data.draw(
            st.sampled_from(list(parent if isinstance(parent, dict) else range(len(parent))))
        )
    parent[key] = data.draw(
        st.sampled_from([None, -1, 0, 12, 10**30, 1.5, "", "\x1b", [], {}, True])
    )
    try:
        opened = open_dataset(encode_json_link(json.dumps(league).encode()))
    except UserError as error:
        assert re.search("damaged|cannot be opened", str(error))  # noqa: PT017
    else:
        assert len(opened.directory) == 12


@pytest.mark.parametrize(
    ("invalid_link", "message"),
    [
        (encode_json_link(b" " * 4_000_000), "unpacks to at most 100,000 bytes"),
        (encode_json_link(b"[" * 90_000), "damaged"),
        ("shared.1." + "A" * 6_000, "at most 6,000 characters"),
        ("shared.2.AAAA", "newer release"),
    ],
    ids=["large", "deep", "long", "newer"],
)
def test_decoding_enforces_size_and_version_limits(invalid_link, message):
    with pytest.raises(UserError, match=message):
        open_dataset(invalid_link)


@pytest.mark.parametrize(
    ("path", "value_past_limit", "message"),
    [
        (["seasons", 0, "games", "runs_scored", 0], 1_001, "limit for runs scored is 1,000"),
        (["seasons", 0, "games", "days", 0], 400_000, "years 1800 to 2999"),
        (["seasons", 0, "teams"], [f"T{index}" for index in range(1_001)], "at most 1,000 teams"),
        (["seasons", 0, "teams", 0], "x" * 301, "limit for teams is 300 characters"),
    ],
    ids=["score", "date", "team count", "name length"],
)
def test_link_past_a_limit_names_the_limit(value, path, value_past_limit, message):
    league = link.decode_payload(value).model_dump()
    functools.reduce(operator.getitem, path[:-1], league)[path[-1]] = value_past_limit
    with pytest.raises(UserError, match=message):
        open_dataset(encode_json_link(json.dumps(league).encode()))


def test_too_many_seasons_to_share_names_the_limit():
    rows = "".join(f"{year},A,6,4,50,40\n" for year in range(1950, 2001))
    with pytest.raises(Unavailable, match="at most 50 seasons"):
        encode_link(import_dataset("Season,Team,W,L,RS,RA\n" + rows))


def test_played_game_with_a_null_date_is_rejected(value):
    league = link.decode_payload(value).model_dump()
    league["seasons"][0]["games"]["days"][0] = None
    with pytest.raises(UserError, match="damaged"):
        open_dataset(encode_json_link(json.dumps(league).encode()))


def test_a_thousand_games_fit_and_many_more_do_not():
    assert len(encode_link(import_dataset(build_league_csv(played=1_000)))) <= 6_000
    with pytest.raises(Unavailable, match="too large"):
        encode_link(import_dataset(build_league_csv(played=4_000)))


def test_link_and_file_give_equal_tables(value, tmp_path):
    (file := tmp_path / "league.csv").write_text(build_league_csv(to_play=26), "utf-8")
    pd.testing.assert_frame_equal(xwins.forecast(data=value), xwins.forecast(file=file, top=4))
