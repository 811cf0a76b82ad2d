"""The subprocess that runs pybaseball: a JSON request per input line, a response per output line.

pybaseball prints, has no timeouts and is slow to import. This file imports nothing from xwins.
"""

import faulthandler
import importlib
import json
import sys
from typing import Any

import requests
lazy from pybaseball import team_results
lazy from pybaseball.datasources import fangraphs

_PYBASEBALL_BASE_URL = "http://www.baseball-reference.com"  # The site is reported to fail on HTTP.
_BASE_URL = "https://www.baseball-reference.com"
_START_UP_SECONDS = 120  # The first import also has matplotlib index every font.


class _Session(requests.Session):
    """Raises on an HTTP error, where pybaseball would parse the error page."""

    def __init__(self, mirror: str) -> None:
        super().__init__()
        self.mirror = mirror

    def get(self, url: Any, *_: Any, **options: Any) -> requests.Response:
        response = super().get(replace_base_url(url, self.mirror))
        response.raise_for_status()
        return response


def replace_base_url(url: str, mirror: str) -> str:
    """Redirect one of pybaseball's Baseball-Reference URLs to `mirror`, or else to HTTPS."""
    return url.replace(_PYBASEBALL_BASE_URL, mirror or _BASE_URL)


def fetch_team_schedule(mirror: str, year: int, team: str) -> Any:
    # The parent spaces the requests, because it also knows about those of other processes.
    team_results.session = _Session(mirror)
    # `schedule_and_record` fails on a blank attendance, so its two halves are called directly.
    page = team_results.get_soup(year, team)
    page.find("tbody").append(page.new_tag("tr"))  # `get_table` takes the last row for a footer.
    table = team_results.get_table(page, team)
    return table[["Date", "Tm", "Home_Away", "Opp", "W/L", "R", "RA", "Inn"]]


def fetch_team_table(mirror: str, group: str, first: int, last: int, columns: list[str]) -> Any:
    batting = group == "batting"
    kind = fangraphs.FangraphsTeamBattingDataTable
    source = (kind if batting else fangraphs.FangraphsTeamPitchingDataTable)()
    source.html_accessor.root_url = mirror or source.ROOT_URL
    return source.fetch(first, last, stat_columns=columns)


def handle_request(request: dict[str, Any]) -> dict[str, Any]:
    function: Any = {
        "fetch_team_schedule": fetch_team_schedule,
        "fetch_team_table": fetch_team_table,
    }[request.pop("function")]
    try:
        return {"rows": json.loads(function(**request).to_json(orient="records"))}
    except requests.HTTPError as refusal:
        # For FanGraphs, pybaseball gives the status only as the last word of its message.
        response = refusal.response
        if response is None:
            return {"status": int(str(refusal)[-3:])}
        return {"status": response.status_code, "retry_after": response.headers.get("Retry-After")}
    except requests.RequestException:
        return {"connection_failed": True}
    except Exception:  # On a page that it does not expect, pybaseball can raise anything.
        return {"rows": []}


def main() -> None:
    output, sys.stdout = sys.stdout, sys.stderr
    # This ends the process at a deadline wherever it is stuck, even if the parent is gone.
    faulthandler.dump_traceback_later(_START_UP_SECONDS, exit=True)
    importlib.import_module("pybaseball")
    for line in sys.stdin:
        request = json.loads(line)
        faulthandler.dump_traceback_later(request.pop("deadline"), exit=True)
        print(json.dumps(handle_request(request)), file=output, flush=True)
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
