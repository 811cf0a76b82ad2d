import pytest

from tests.support import run_failing_command
from xwins.core.errors import UserError
from xwins.core.settings import get_settings


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("sources", " StatsAPI, retrosheet,", ("statsapi", "retrosheet")),
        ("sources", "", ("retrosheet", "statsapi", "pybaseball")),
        ("statsapi", " http://127.0.0.1/ ", "http://127.0.0.1"),
        ("offline", "off", False),
        ("offline", "Yes", True),
        ("offline", "1 ", True),
        ("leagues", "", None),
        ("leagues", " ", None),
        ("workers", "", 2),
        ("workers", "6", 6),
    ],
)
def test_variables_are_parsed_leniently(monkeypatch, name, value, expected):
    monkeypatch.setenv(f"XWINS_{name.upper()}", value)
    assert getattr(get_settings(), name) == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [("XWINS_SOURCES", "espn"), ("XWINS_OFFLINE", "nope"), ("XWINS_WORKERS", "0")],
)
def test_the_error_names_an_invalid_variable(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert f"{name} cannot be {value!r}" in run_failing_command("wins")
    with pytest.raises(UserError):
        get_settings()
