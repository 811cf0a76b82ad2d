"""Users' text stays text in every block, and controls work as plain links and forms."""

import pytest
from bs4 import BeautifulSoup

from xwins.ui.content import blocks, controls
from xwins.ui.renderers.html import Location, render_block

NAME = "\"><img src=x onerror='alert(1)'>&amp;"


def parse_block(block, **query):
    return BeautifulSoup(render_block(block, Location("team", query)), "lxml")


@pytest.mark.parametrize(
    "block",
    [
        blocks.Answer(NAME, NAME),
        blocks.Heading(NAME, NAME),
        blocks.Prose(NAME),
        blocks.Note(NAME, {NAME: {"team": NAME}}),
        blocks.Figures({NAME: NAME}),
        blocks.Card(NAME, 1, NAME, NAME),
        blocks.Links({NAME: {NAME: NAME}}),
        blocks.Pending(NAME),
        blocks.Menu([blocks.Details([blocks.Aside(NAME)], NAME)], NAME, "menu"),
        controls.Button(NAME, {}),
        controls.Choice("team", NAME, {NAME: NAME}, value=NAME),
        controls.TextInput("formula", NAME, value=NAME),
    ],
    ids=lambda block: type(block).__name__,
)
def test_text_is_escaped(block):
    document = parse_block(block, team=NAME)
    assert NAME in document.get_text()
    assert not document.select("img, [onerror]")


def test_option_links_change_only_their_parameter():
    options = {"a": "A", "b": "B"}
    choice = controls.Choice("side", "Show", options, value="b", default="a", changes={"cap": None})
    links = parse_block(choice, season="2012", side="b", cap="3").select("a")
    assert [link["href"] for link in links] == ["./team?season=2012", "./team?season=2012&side=b"]
    several = parse_block(
        controls.MultiChoice("teams", "Teams", options, value=["a"], default=["b"])
    )
    assert [link["href"] for link in several.select("a")] == ["./team?teams=", "./team?teams=a%2Cb"]


def test_form_keeps_the_rest_of_the_query():
    form = parse_block(controls.Slider("cap", "Cap", 1, 15, value=5), season="2012", cap="3")
    assert {each["name"]: each["value"] for each in form.select("input")} == {
        "season": "2012",
        "cap": "5",
    }
