"""The table endpoints, served from this process under a base path."""

import datetime
import io
import json
import socket
import threading
import time

import jsonschema
import pandas as pd
import pytest
import requests
import uvicorn
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from starlette.applications import Starlette

import xwins
from tests.core.sources.loopback import Loopback
from tests.core.tables.test_registry import ALL_CASES, to_arguments
from tests.support import run_command, run_failing_command
from tests.support.browser import ROOT
from tests.support.pages import build_request
from xwins.core import export, jobs
from xwins.core.cache import memory_cache
from xwins.core.season.dataset import FixedDataset
from xwins.core.selection.selection import parse_selection
from xwins.core.table_api import query
from xwins.core.tables.endpoints import build_render_call
from xwins.core.tables.registry import TABLES, load_table
from xwins.ui.content.blocks import Endpoint
from xwins.ui.content.scope import Scope
from xwins.ui.server import api

TIMEOUT_SECONDS = 120  # Longer than the default, since a worker starts slowly on a loaded machine.


@pytest.fixture(scope="module")
def fetch():
    """A function that requests a path under `/xwins/api`. Under `/no-wait`, the timeout is 0."""
    with socket.create_server(("127.0.0.1", 0)) as listener, requests.Session() as session:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        app = Starlette(
            routes=[*api.build_routes("/xwins", TIMEOUT_SECONDS), *api.build_routes("/no-wait", 0)]
        )
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", loop="asyncio"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        session.trust_env = False
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"

        def send_request(path, params=None, method="GET", base_path="/xwins", **headers):
            headers = {name.replace("_", "-"): value for name, value in headers.items()}
            url = f"{origin}{base_path}/api{path}"
            return session.request(
                method, url, params, headers=headers, timeout=2 * TIMEOUT_SECONDS
            )

        yield send_request
        server.should_exit = True
        thread.join()
        jobs.scheduler.stop()


@pytest.fixture
def retrosheet(empty_cache, monkeypatch):
    """A loopback server in place of Retrosheet."""
    server = Loopback()
    monkeypatch.setenv("XWINS_GAMELOGS", server.url)
    monkeypatch.setenv("XWINS_SOURCES", "retrosheet")
    monkeypatch.delenv("XWINS_OFFLINE")
    yield server
    server.close()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options"), ALL_CASES)
def test_endpoint_and_function_agree(fetch, name, options, request):
    if name == "players":  # The sample league has no plays.
        request.getfixturevalue("mlb_with_plays")
    rows = getattr(xwins, name)(**options)
    response = fetch(f"/{name}.csv?{query.encode_query(load_table(name), options)}")
    assert response.text == export.to_csv(rows)
    assert json.loads(response.headers["Xwins-Notes"]) == rows.attrs["notes"]
    assert "Retrosheet" in json.loads(response.headers["Xwins-Notices"])[0]


def test_json_matches_the_command(fetch):
    result = run_command("games", "--data", "sample", "--team", "ALD", "--format", "json")
    assert fetch("/games.json?data=sample&team=ALD").text == result.out


@pytest.mark.parametrize("suffix", ["123", "_=1700000000", "_", "46031.56", "1/9/2027 13:05:00"])
def test_cache_busters_are_ignored(fetch, suffix):
    assert fetch(f"/wins.csv?season=2012&{suffix}").text == fetch("/wins.csv?season=2012").text


@pytest.mark.parametrize(
    "options",
    [{"season": 1700}, {"team": "nobody"}, {"model": "x"}, {"from": "2012-13-01"}, {"data": "x"}],
)
def test_endpoint_and_command_report_the_same_error(fetch, options):
    response = fetch("/wins.csv", options)
    assert (response.status_code, response.headers["Cache-Control"]) == (400, "no-store")
    assert f"xwins: {response.text}" == run_failing_command("wins", *to_arguments(options))


@pytest.mark.parametrize(
    ("path", "status", "reason"),
    [
        ("/wins.xlsx", 404, "with .csv or .json"),
        ("/wins.csv?seasn=2012", 400, "no option 'seasn'"),
        ("/wins.csv?season=2012&detial", 400, "no option 'detial'"),
        ("/wins.csv?2012=season", 400, "no option '2012'"),
        ("/wins.csv?season=2012&season=2013", 400, "only once"),
        ("/wins.csv?data=upload", 400, "no data called"),
        ("/weibull.csv?season=1901-2000", 400, "at most 50 seasons"),
        ("/weibull.csv?from=1901-01-01&through=2000-01-01", 400, "at most 50 seasons"),
        ("/forecast.csv?simulations=100000", 400, "at most 20,000 simulations"),
        ("/wins.csv?" + "model=linear&" * 41, 400, "at most 40 values"),
    ],
)
def test_invalid_requests(fetch, path, status, reason):
    response = fetch(path)
    assert response.status_code == status
    assert reason in response.text


def test_row_limit(fetch, mlb):
    assert "rows, and the limit is 50,000" in fetch("/games.csv?season=2005-2015").text


def test_local_file_options_are_rejected(fetch, tmp_path):
    (file := tmp_path / "league.csv").write_text("team,wins,losses,runs_scored,runs_allowed\n")
    paths = fetch("/openapi.json").json()["paths"]
    for name in TABLES:
        local = {key for key, option in load_table(name).options.items() if option.local_only}
        assert "file" in local
        assert not local & {
            parameter["name"] for parameter in paths[f"/{name}.csv"]["get"]["parameters"]
        }
        for key in local:
            assert "has no option" in fetch(f"/{name}.csv", {key: file}).text
    assert "no data called" in fetch("/wins.csv", {"data": file.with_suffix("")}).text


def test_formulas_are_escaped_and_an_edited_league_is_reloaded(fetch, monkeypatch, tmp_path):
    monkeypatch.setenv("XWINS_LEAGUES", str(tmp_path))
    for runs in (9, 10):
        (tmp_path / "ours.csv").write_text(
            f"season,team,wins,losses,runs_scored,runs_allowed\n2024,=1+1,2,1,{runs},5\n"
            f"2024,Ñu,1,2,5,{runs}\n",
            "utf-8",
        )
        response = fetch("/wins.csv?data=ours")
        rows = pd.read_csv(io.StringIO(response.text))
        assert rows[["name", "runs_scored"]].to_numpy().tolist() == [["'=1+1", runs], ["Ñu", 5]]
    assert response.headers["Cache-Control"] == "public, max-age=300"


def test_shared_league_is_not_written_to_disk(fetch, empty_cache):
    league = (ROOT / "tests" / "sharing" / "samples" / "link-1.txt").read_text("utf-8")
    assert fetch("/wins.csv", {"data": league}).text == export.to_csv(xwins.wins(data=league))
    assert not list(empty_cache.glob("results/*"))


@pytest.mark.parametrize(
    ("accept_encoding", "expected"),
    [("gzip, br", "gzip"), ("GZIP;q=0.5", "gzip"), ("gzip;q=0", None), ("identity", None)],
)
def test_content_encoding_negotiation(fetch, accept_encoding, expected):
    response = fetch("/wins.csv?data=sample", Accept_Encoding=accept_encoding)
    assert response.headers.get("Content-Encoding") == expected
    assert response.text.startswith("season,team,")


def test_conditional_requests(fetch):
    path = "/wins.csv?data=sample"
    entity_tag = fetch(path).headers["ETag"]
    for if_none_match in (entity_tag, f'"other", {entity_tag}', "*"):
        assert fetch(path, If_None_Match=if_none_match).status_code == 304
    assert fetch(f"{path}&season=2020", If_None_Match=entity_tag).status_code == 200
    assert fetch(f"{path}&season=1700", If_None_Match="*").status_code == 400


@pytest.mark.parametrize(("method", "is_allowed"), [("GET", True), ("HEAD", True), ("POST", False)])
def test_cross_origin_requests(fetch, method, is_allowed):
    path = "/wins.csv?data=sample"
    preflight = fetch(
        path,
        method="OPTIONS",
        Origin="https://example.org",
        Access_Control_Request_Method=method,
        Access_Control_Request_Headers="if-none-match",
    )
    response = fetch(path, method=method)
    assert (preflight.ok, response.ok) == (is_allowed, is_allowed)
    if is_allowed:
        assert response.headers["Access-Control-Allow-Origin"] == "*"
        assert "Xwins-Notes" in response.headers["Access-Control-Expose-Headers"]


def test_cached_response_survives_a_restart(fetch):
    first = fetch("/wins.csv?season=1901-1903")
    memory_cache.clear()
    assert fetch("/wins.csv?season=1901-1903", base_path="/no-wait").text == first.text


@pytest.mark.parametrize(("season", "ttl_seconds"), [("2012", 86400), (None, 300)])
def test_expiry_depends_on_whether_the_season_is_named(fetch, mlb, season, ttl_seconds):
    response = fetch("/wins.csv", {"season": season})
    assert response.headers["Cache-Control"] == f"public, max-age={ttl_seconds}"
    options = load_table("wins").validate_arguments(season)
    entry = build_render_call("wins", options, "csv").load()
    assert entry.expiry_time - time.time() == pytest.approx(ttl_seconds, abs=150)


def test_job_continues_after_a_timeout(fetch, empty_cache):
    response = fetch("/wins.csv?season=2012", base_path="/no-wait")
    assert (response.status_code, response.headers["Retry-After"]) == (503, "2")
    assert response.headers["Cache-Control"] == "no-store"
    call = build_render_call("wins", load_table("wins").validate_arguments(2012), "csv")
    deadline = time.monotonic() + 60
    while not call.is_saved:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert fetch("/wins.csv?season=2012", base_path="/no-wait").ok


def test_endpoint_downloads_missing_scores_once(fetch, retrosheet, data):
    retrosheet.answers["/gl2012.zip"] = (data / "retrosheet" / "gl2012.zip").read_bytes()
    response = fetch("/games.csv?season=2012")
    assert "\n2012,2012-" in response.text
    assert response.headers["Cache-Control"] == "public, max-age=86400"
    assert retrosheet.count_requests("/gl2012.zip") == 1


def test_totals_after_a_failed_download_have_a_note_and_a_short_expiry(fetch, retrosheet):
    response = fetch("/wins.csv?season=2012")
    assert "Season totals only" in response.headers["Xwins-Notes"]
    assert response.headers["Cache-Control"] == "public, max-age=300"


def test_page_table_links_to_its_endpoint(fetch, sample):
    def build_url(endpoint, years=(), **query):
        selection = parse_selection(sample, {"season": "2024"} | query)
        return Scope(build_request("/?data=sample"), selection, {}, years).build_endpoint_url(
            endpoint
        )

    url = build_url(Endpoint("wins"), model="linear", through="2024-07-01")
    assert url == "./api/wins.csv?data=sample&season=2024&through=2024-07-01&model=linear"
    assert fetch(url.removeprefix("./api")).ok
    outlook = build_url(Endpoint("forecast", {"next_season": True}), [2020, 2021], model="linear")
    assert outlook == "./api/forecast.csv?data=sample&season=2020-2021&next_season=true"
    assert build_url(Endpoint("wins"), last="30") == ""
    assert build_url(Endpoint("weibull"), [1901, 2000]) == ""


def test_upload_has_no_endpoint(sample):
    upload = FixedDataset("upload", "An upload", {2024: sample.load_season(2024)})
    scope = Scope(build_request("/", upload), parse_selection(upload, {}), {})
    assert scope.build_endpoint_url(Endpoint("wins")) == ""


@pytest.mark.parametrize(("path", "api_url"), [("", "./api/"), ("/", "./")])
def test_index_lists_every_table(fetch, path, api_url):
    page = fetch(path).text
    assert all(f"<h2>{name}</h2>" in page for name in TABLES)
    assert f'href="{api_url}openapi.json"' in page


# Random text would hardly ever get past the first check.
PLAUSIBLE_VALUES = {
    "season": ["2024", "2025", "2024-2025", "1884"],
    "team": ["ALD", "BAL"],
    "league": ["AL", "UA"],
    "model": ["linear", "baseruns"],
    "formula": ["RS/(RS+RA)", "1/0", "RS**RS**RS"],
    "predict": ["next", "half"],
    "against": ["linear"],
    "transition": ["2-1", "9-9"],
    "assume": ["2025-08-21:ALD"],
}


def build_strategy(name, schema):
    match schema:
        case {"enum": choices}:
            return st.sampled_from(choices)
        case {"type": "array", "items": items}:
            return st.lists(build_strategy(name, items), max_size=2)
        case {"type": "boolean"}:
            return st.booleans()
        case {"type": "integer", "minimum": low, "maximum": high}:
            return st.integers(low - 1, high + 1)
        case {"type": "number", "minimum": low, "maximum": high}:
            return st.floats(low, high) | st.floats()
        case {"format": "date"}:
            return st.dates(datetime.date(2025, 1, 1), datetime.date(2025, 12, 31)) | st.dates()
    return st.sampled_from(PLAUSIBLE_VALUES.get(name, ["mlb"])) | st.text(max_size=12)


@pytest.mark.parametrize("examples", [3, pytest.param(25, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", TABLES)
def test_responses_match_the_openapi_document(fetch, name, examples):
    operation = fetch("/openapi.json").json()["paths"][f"/{name}.json"]["get"]
    options = st.one_of(
        st.tuples(
            st.just(parameter["name"]), build_strategy(parameter["name"], parameter["schema"])
        )
        for parameter in operation["parameters"]
    )

    @settings(max_examples=examples, suppress_health_check=list(HealthCheck))
    @given(st.lists(options, min_size=1, max_size=3).map(dict))
    def check_response(parameters):
        response = fetch(f"/{name}.json", {"data": "sample", "season": 2025} | parameters)
        assert str(response.status_code) in operation["responses"]
        assert "computation failed" not in response.text
        [(kind, content)] = operation["responses"][str(response.status_code)]["content"].items()
        assert response.headers["Content-Type"].startswith(kind)
        if response.ok:
            rows = json.loads(response.text, parse_constant=pytest.fail)
            jsonschema.validate(rows[:5], content["schema"])

    check_response()
