"""What a page is, and a request for one."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from xwins.core.cache import compute_digest
from xwins.core.importers import UPLOAD
from xwins.core.importers.upload import StoredFile
from xwins.core.season.dataset import Dataset
from xwins.core.selection.selection import Selection
from xwins.core.settings import get_settings
from xwins.core.sources.catalog import list_dataset_names
from xwins.ui.content.blocks import Blocks
from xwins.ui.content.links import DATE_PARAMETERS, Query

# "through" is for a page that has its own control for the day, and takes no other dates.
type SharedControl = Literal["season", "league", "team", "model", "dates", "through"]

TEAM_CONTROLS: tuple[SharedControl, ...] = ("season", "league", "team")
ALL_CONTROLS: tuple[SharedControl, ...] = (*TEAM_CONTROLS, "model", "dates")
_MAX_VALUE_LENGTH = 8000
_TRACKING_PARAMETER = re.compile(r"utm_\w+|\w+clid")


@dataclass(frozen=True)
class Page:
    path: str  # "" for the front page.
    label: str  # In the menu.
    name: str  # In the document's title.
    build: Callable[[Selection], Blocks]
    controls: tuple[SharedControl, ...] = ()
    requires_team: bool = False  # With none in the query, the best team is selected.
    requires_both_sides: bool = False  # No date range may keep a game for only one of its teams.
    is_in_top_menu: bool = False  # Otherwise it is listed under Models.

    @property
    def slug(self) -> str:
        """The page's name in `/embed/` and `/download/` URLs."""
        return self.path or "league"

    @property
    def is_league_first(self) -> bool:
        """Whether it is about a league, in which the selected team is only highlighted."""
        return not self.path or "team" not in self.controls

    @property
    def date_parameters(self) -> tuple[str, ...]:
        if "dates" in self.controls:
            return DATE_PARAMETERS
        return ("through",) if "through" in self.controls else ()


@dataclass(frozen=True)
class PageRequest:
    """Everything that a page's content depends on."""

    page: Page
    dataset: Dataset
    query: Query
    has_upload: bool = False  # Whether the Data control offers the reader's upload.
    attachment: StoredFile | None = None  # The reader's own file for this page.

    @property
    def fingerprint(self) -> str:
        return compute_digest(
            self.page.path,
            self.dataset.key,
            self.dataset.fingerprint,
            sorted(self.query.items()),
            list_dataset_names(),
            (get_settings().offline, get_settings().plays),
            self.has_upload,
            self.attachment and self.attachment.fingerprint,
        )

    @property
    def token(self) -> str:
        """An unguessable name for a request that its URL cannot reproduce. Otherwise empty."""
        is_private = self.dataset.key == UPLOAD or self.attachment
        return hashlib.sha256(self.fingerprint.encode()).hexdigest() if is_private else ""


def clean_query(query: Query) -> dict[str, str]:
    """Drop other sites' tracking parameters, and truncate overlong values."""
    return {
        name: value[:_MAX_VALUE_LENGTH]
        for name, value in query.items()
        if not _TRACKING_PARAMETER.fullmatch(name)
    }
