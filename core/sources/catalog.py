"""The datasets that `data=` and `--data` can name."""

import functools
from collections.abc import Callable

from xwins.core import formats
from xwins.core.errors import UserError
from xwins.core.importers import SHARED, UPLOAD
from xwins.core.importers.published import list_published_files, load_published_league
from xwins.core.season.dataset import Dataset
from xwins.core.sources.mlb import get_major_leagues
from xwins.core.sources.sample import get_sample_league
lazy from xwins.core.importers.link import decode_link

DEFAULT_DATA = "mlb"
_BUILT_IN: dict[str, Callable[[], Dataset]] = {
    "mlb": get_major_leagues,
    "sample": get_sample_league,
}


def list_dataset_names() -> list[str]:
    return list(_list_loaders())


def list_published_names() -> list[str]:
    """Return the names of the leagues in `XWINS_LEAGUES`."""
    return [name for name in _list_loaders() if name not in _BUILT_IN]


def open_dataset(name: str) -> Dataset:
    """Open a built-in or published dataset, or decode the shared link `name`."""
    for dataset_name, load in _list_loaders().items():
        if dataset_name.casefold() == name.strip().casefold():
            return load()
    if name.strip().partition(".")[0] == SHARED:
        return decode_link(name.strip())
    valid = formats.format_list(list_dataset_names(), "or")
    raise UserError(f"There is no data called {formats.quote_input(name)}; use {valid}.")


def _list_loaders() -> dict[str, Callable[[], Dataset]]:
    return _BUILT_IN | {
        name: functools.partial(load_published_league, path)
        for name, path in list_published_files().items()
        if name.casefold() not in (*_BUILT_IN, UPLOAD)
    }
