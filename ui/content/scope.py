"""What a chart or table covers: for its title, its source line, its file name and its URLs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl

from xwins.core import formats
from xwins.core.cache import compute_digest
from xwins.core.errors import UserError
from xwins.core.importers import UPLOAD
from xwins.core.selection.selection import Selection
from xwins.core.sources.catalog import DEFAULT_DATA
from xwins.core.table_api.query import encode_query, parse_query
from xwins.core.tables.registry import load_table
from xwins.core.text.captions import format_period, format_source_line
from xwins.ui.content.blocks import Chart, Download, Endpoint, Exhibit, Table
from xwins.ui.content.links import (
    DATE_PARAMETERS,
    SELECTION_PARAMETERS,
    Query,
    apply_changes,
    encode_selection,
    format_url,
)
from xwins.ui.content.page import PageRequest
from xwins.ui.content.tables import ORDER_PARAMETER

_NOT_SETTINGS = (
    "data",
    "tab",
    "part",
    "show",
    "all",
    "follow",
    ORDER_PARAMETER,
    *SELECTION_PARAMETERS,
)
_YEAR = re.compile(r"\b(18|19|20)\d\d\b")
_UNSPACED_COMMA = re.compile(r",(?! )")
_MAX_STEM_BYTES = 160  # File systems allow 255.


@dataclass(frozen=True)
class Scope:
    request: PageRequest
    selection: Selection
    query: Query  # The parameters that the page had read when it built the exhibit.
    years: Sequence[int] = ()  # The whole seasons covered, if not the selected one.

    def format_title(self, chart: Chart | Table) -> str:
        """Return the title, with the part of the season that the reader selected."""
        title, season = (
            chart.title or chart.name.replace("-", " ").capitalize(),
            self.selection.season,
        )
        has_own_source = isinstance(chart, Chart) and chart.source
        if has_own_source or self.years or not self._has_control("dates") or not season.date_range:
            return title
        dates = format_period(season).strip().removeprefix("in their ")
        return title if dates in title else f"{title} ({dates})"

    def format_standalone_title(self, exhibit: Exhibit) -> str:
        """Return the title for use off the page, where no control shows the league or seasons."""
        if not isinstance(exhibit, Chart | Table):
            return ""
        selection, title = self.selection, self.format_title(exhibit)
        years = self.years or [selection.year] * self._has_control("season")
        has_own_source = isinstance(exhibit, Chart) and exhibit.source
        labels = [selection.league]
        if years and not has_own_source and not _YEAR.search(title):
            labels.insert(0, _format_span(years))
        if not selection.dataset.major_league_history:
            labels.append(selection.dataset.label)
        return " · ".join([title, *(label for label in labels if label and label not in title)])

    def format_source(self, exhibit: Exhibit) -> str:
        """Return a line such as `2012 through October 3, from Retrosheet. Settings: league AL.`"""
        label = self.selection.dataset.label
        if isinstance(exhibit, Chart) and exhibit.source:
            source = exhibit.source
        elif self.years:
            source = f"{label}, {formats.format_years(self.years)}."
        else:
            source = (
                format_source_line(self.selection.season)
                if self._has_control("season")
                else f"{label}."
            )
        settings = self._list_settings()
        if self.years:  # The source has just named them.
            settings.pop("years", None)
        if settings.get("model") == self.selection.model.key:
            settings["model"] = self.selection.model.name
        text = "; ".join(
            f"{name.replace('_', ' ')} {_UNSPACED_COMMA.sub(', ', value)}"
            for name, value in settings.items()
        )
        return f"{source} Settings: {text}." if text else source

    def format_file_stem(self, exhibit: Exhibit) -> str:
        """Return a name such as `xwins-mlb-2012-last-30-standings-model-baseruns`."""
        settings = [f"{name} {value}" for name, value in self._list_settings().items()]
        dataset_key = self.selection.dataset.short_key
        is_of_one_team = self.request.page.requires_team and not self.years
        team = [self.selection.team] * is_of_one_team
        text = " ".join(
            ["xwins", dataset_key, *self._list_periods(), *team, exhibit.name, *settings]
        )
        stem = re.sub(r"\W+", "-", text).strip("-").lower()
        truncated = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore")
        # Formulas that differ only in their operators would otherwise share a name.
        if truncated != stem or re.search(r"[^\w ,.-]| -", " ".join(settings)):
            return f"{truncated}-{compute_digest(text)[:6]}"
        return stem

    def build_embed_url(self, exhibit: Exhibit) -> str:
        """Return the exhibit's embed URL, or "" if it depends on the reader's own file."""
        if self.request.token:
            return ""
        return format_url(f"embed/{self.request.page.slug}", self._pin_query(exhibit))

    def build_download_url(self, exhibit: Table | Download) -> str:
        token = self.request.token
        query = {"token": token, "block": exhibit.name} if token else self._pin_query(exhibit)
        return format_url(f"download/{self.request.page.slug}.csv", query)

    def build_endpoint_url(self, endpoint: Endpoint) -> str:
        """Return the table's data address, or "" if no address can select the same rows."""
        selection, table = self.selection, load_table(endpoint.table)
        dataset = selection.dataset
        if dataset.key == UPLOAD:
            return ""
        options: dict[str, object] = {"data": None if dataset.key == DEFAULT_DATA else dataset.key}
        if self.years:  # Most such figures are of every league, whichever is selected.
            options["season"] = range(self.years[0], self.years[-1] + 1)
        elif self._has_control("season"):
            dates = selection.season.date_range
            if dates.last:
                return ""
            options |= {"season": selection.year, "league": selection.league}
            options |= {"from_": dates.start, "through": dates.through}
        if "model" in table.options and "model" in self._list_settings():
            options["model"] = selection.model.key
        query = encode_query(table, options | dict(endpoint.options))
        try:
            parse_query(table, parse_qsl(query))
        except UserError:
            return ""
        return f"./api/{endpoint.table}.csv?{query}".removesuffix("?")

    def _has_control(self, name: str) -> bool:
        return name in self.request.page.controls

    def _pin_query(self, exhibit: Exhibit) -> dict[str, str]:
        """Return a query for the exhibit that keeps its meaning while a season goes on."""
        query, season = dict(self.query), self.selection.season
        if isinstance(exhibit, Table) and (order := self.request.query.get(ORDER_PARAMETER)):
            query[ORDER_PARAMETER] = order
        if self.selection.dataset.key != self.request.dataset.key:  # The sample league stands in.
            query = apply_changes(query, dict.fromkeys(SELECTION_PARAMETERS))
            query |= encode_selection(self.selection)
        if (
            self.request.page.date_parameters
            and season.date_span
            and not self.selection.whole_season.finished
        ):
            query.setdefault("through", str(season.date_span[1]))
        return query | {"block": exhibit.name}

    def _list_periods(self) -> list[str]:
        if self.years:
            return [_format_span(self.years)]
        if not self._has_control("season"):
            return []
        season = self.selection.season
        dates = season.date_range
        latest = season.date_span[1] if season.date_span and not season.finished else None
        pairs = zip(
            DATE_PARAMETERS, (dates.start, dates.through or latest, dates.last), strict=True
        )
        return [str(season.year), *(f"{name} {value}" for name, value in pairs if value)]

    def _list_settings(self) -> dict[str, str]:
        selection = self.selection
        settings = {"league": selection.league} if selection.league else {}
        if self._has_control("model") and selection.model.key != selection.dataset.default_model:
            settings["model"] = selection.model.key
        own = {name: value for name, value in self.query.items() if name not in _NOT_SETTINGS}
        return settings | dict(sorted(own.items()))


def _format_span(years: Sequence[int]) -> str:
    return formats.format_years(range(years[0], years[-1] + 1))
