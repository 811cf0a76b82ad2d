"""The sample and method that every tab of the Fuzzy transitions page shares, and their controls."""

from dataclasses import dataclass, replace

from xwins.core import formats
from xwins.core.analysis.transitions import chain, scope
from xwins.core.analysis.transitions.chain import ChainConfig
from xwins.core.analysis.transitions.scope import PAPER_SCOPE, SampleScope
from xwins.core.season.dataset import Dataset
from xwins.core.selection.selection import Selection
from xwins.ui.content.blocks import Endpoint, Menu, Row
from xwins.ui.content.controls import Button, Choice, MultiChoice, Slider, read_year_range

_ORIGINAL = "original"
_BASES = frozendict(actual="Wins", expected="Expected wins")
_COUNTS = frozendict(crisp="In its likeliest state", weighted="By membership")


@dataclass(frozen=True)
class Settings:
    scope: SampleScope
    config: ChainConfig
    confidence: float = chain.DEFAULT_CONFIDENCE

    @property
    def years(self) -> range:
        return range(self.scope.first, self.scope.last + 1)

    @property
    def endpoint(self) -> Endpoint | None:
        """None for a choice of franchises other than the paper's, which the table cannot take."""
        options: dict[str, object] = {
            "states": self.config.states,
            "counts": _format_counts(self.config),
            "basis": "expected" if self.config.expected else None,
            "confidence": self.confidence,
        }
        if self.scope == PAPER_SCOPE:
            return Endpoint("transitions", options | {"paper": True, "season": None})
        is_whole = self.scope == SampleScope(self.scope.first, self.scope.last)
        return Endpoint("transitions", options) if is_whole else None


def read_settings(selection: Selection) -> tuple[Settings, Row]:
    """Parse the query, with defaults that suit the team and dataset. Also return the controls."""
    dataset = selection.dataset
    peers = scope.choose_default_scope(dataset, selection.is_main)
    default = chain.choose_default_config(dataset, peers)
    franchise_options = _list_franchise_options(dataset, peers)
    years = read_year_range(selection, peers.first, peers.last)
    franchises = MultiChoice("franchises", "Franchises", franchise_options, placeholder="All")
    franchises = franchises.read(selection)
    states = Slider("states", "States", *chain.STATES_RANGE, value=default.states).read(selection)
    basis = Choice("basis", "This year's state comes from", _BASES, style="pills").read(selection)
    counts = Choice(
        "counts", "Count each season", _COUNTS, value=_format_counts(default), style="pills"
    ).read(selection)
    confidence = Slider(
        "confidence",
        "Confidence level",
        *chain.CONFIDENCE_RANGE,
        0.01,
        "percent",
        value=chain.DEFAULT_CONFIDENCE,
    ).read(selection)
    is_original = _ORIGINAL in franchises.value and dataset.major_league_history
    named = sorted(set(franchises.value) - ({_ORIGINAL} if is_original else set()))
    settings = Settings(
        SampleScope(years.value[0], years.value[-1], tuple(named), peers.leagues, is_original),
        ChainConfig(states.value, counts.value == "weighted", basis.value == "expected"),
        confidence.value,
    )

    controls = (years, franchises, states, basis, counts, confidence)
    cleared = dict.fromkeys(control.name for control in controls)
    buttons = []
    if _ORIGINAL in franchise_options and settings != Settings(PAPER_SCOPE, ChainConfig()):
        paper = {"years": f"{PAPER_SCOPE.first}-{PAPER_SCOPE.last}", "franchises": _ORIGINAL}
        buttons.append(Button("As in the paper", cleared | paper | {"groups": None}))
    if any(name in selection.query for name in cleared):
        buttons.append(Button("Reset", cleared))
    label = f"{formats.format_years(settings.years)} · {states.value} states"
    return settings, Row([Menu(controls, label, "sample", stays_open=True), *buttons])


def _format_counts(config: ChainConfig) -> str:
    return "weighted" if config.weighted else "crisp"


def _list_franchise_options(dataset: Dataset, peers: SampleScope) -> dict[str, str]:
    years = dataset.years
    names = scope.list_franchise_names(dataset, replace(peers, first=years[0], last=years[-1]))
    is_in_paper = dataset.major_league_history and not peers.leagues
    return ({_ORIGINAL: "The 16 franchises of 1903"} if is_in_paper else {}) | names
