"""Loads the league files that a host publishes in the directory `XWINS_LEAGUES`."""

import functools
import tomllib
from pathlib import Path

from xwins.core.errors import UserError
from xwins.core.importers.limits import read_file
from xwins.core.importers.options import AmbiguousInputError, ImportOptions, parse_options
from xwins.core.season.dataset import Dataset
from xwins.core.settings import get_settings
lazy from xwins.core.importers.columns import map_columns
lazy from xwins.core.importers.league import import_league, read_league_table

_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_CACHE_SIZE = 32


def list_published_files() -> dict[str, Path]:
    """Return each file's path by its stem, which is its `data=` value."""
    if (directory := get_settings().leagues) is None:
        return {}
    try:
        paths = sorted(directory.iterdir())
    except OSError:
        return {}
    return {
        path.stem: path
        for path in paths
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith((".", "~$"))
    }


def load_published_league(path: Path) -> Dataset:
    """Return the league in `path`, cached until it or its .toml file changes."""
    result = _import_file(
        path, _get_file_version(path), _get_file_version(path.with_suffix(".toml"))
    )
    if isinstance(result, str):
        raise UserError(result)
    return result


def _get_file_version(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


@functools.lru_cache(_CACHE_SIZE)
def _import_file(path: Path, *file_versions: object) -> Dataset | str:
    """Return the league, or its error message, so that failures are cached too."""
    options_path = path.with_suffix(".toml")
    try:
        options = _load_options(options_path) if options_path.exists() else ImportOptions()
        table = read_league_table(read_file(path), options)
        return import_league(
            table, map_columns(table, options), path.name, options, key=path.stem
        ).dataset
    except AmbiguousInputError as error:
        return f"{path.name}: {error} Its host can set {error.option_name} in {options_path.name}."
    except UserError as error:
        return f"{path.name}: {error}"


def _load_options(path: Path) -> ImportOptions:
    try:
        settings = tomllib.loads(read_file(path).decode("utf-8-sig"))
    except ValueError as error:
        raise UserError(f"{path.name} is not TOML: {error}.") from None
    return parse_options(
        {name.replace("-", "_"): value for name, value in settings.items()}, path.name
    )
