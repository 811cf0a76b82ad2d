import csv
import io

import pandas as pd
import pytest

from xwins.core import escape, export, formats


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("St. Louis", r"St\. Louis"),
        ("<b>$A$</b>", r"\<b\>\$A\$\</b\>"),
        ("![x](http://127.0.0.1:9/x.png)", "` ![x](http://127.0.0.1:9/x.png) `"),
        ("a :smile: `www.b`", "a ` :smile: ` `` `www.b` ``"),
    ],
)
def test_markdown_stays_text(text, markdown):
    assert escape.escape_markdown(text) == markdown


def test_chart_labels_stay_text():
    assert escape.escape_chart_text("<b>$A$</b> %{x}") == "&lt;b&gt;&#36;A&#36;&lt;/b&gt; &#37;{x}"


def test_a_download_opens_in_excel_without_running_anything():
    table = pd.DataFrame({"=head": ["=1+1", " @x", "巨人"], "luck": [-1.25, 0, 1]})
    saved = export.to_excel_csv(table)
    assert saved.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(saved.decode("utf-8-sig")))) == [
        ["'=head", "luck"], ["'=1+1", "-1.25"], ["' @x", "0.0"], ["巨人", "1.0"],
    ]  # fmt: skip


def test_numbers_in_sentences():
    assert [formats.format_signed(value) for value in (2.54, -0.04, -3)] == ["+2.5", "0.0", "−3.0"]
    assert [formats.format_ordinal(value) for value in (1, 12, 23, 111)] == [
        "1st",
        "12th",
        "23rd",
        "111th",
    ]
    assert formats.format_years([1884, 1901, 1902, 1903, 1950]) == "1884, 1901–1903 and 1950"


def test_estimated_odds_never_read_as_certain():
    formatted = {formats.format_odds(count / 6400) for count in range(6401)}
    assert formatted == {"<1%", ">99%", *(f"{percent}%" for percent in range(1, 100))}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Orioles", "the Orioles"),
        ("Los Niños", "Los Niños"),
        ("The Bats", "The Bats"),
        ("St. Mary's", "St. Mary's"),
        ("Joe’s Pizza", "Joe’s Pizza"),
        ("St. Paul", "St. Paul"),
        ("St. Louis Stars", "the St. Louis Stars"),
        ("Los Angeles Angels", "the Los Angeles Angels"),
        ("Colt .45's", "the Colt .45's"),
        ("A's", "the A's"),
    ],
)
def test_team_name_gets_at_most_one_article(name, expected):
    assert formats.add_article(name) == expected
