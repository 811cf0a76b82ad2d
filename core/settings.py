"""The `XWINS_*` environment variables."""

import functools
import os
from pathlib import Path
from typing import Annotated, Literal, get_args

import platformdirs
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from xwins.core.errors import UserError

MAX_WORKERS = 64
SourceKey = Literal["retrosheet", "statsapi", "pybaseball"]
type _Directory = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
type _BaseUrl = Annotated[str, AfterValidator(lambda url: url.rstrip("/"))]


def _split_names(names: object) -> object:
    return names.lower().replace(",", " ").split() if isinstance(names, str) else names


def _get_default_cache_directory() -> Path:
    in_checkout = Path(__file__).parents[2] / "data_cache"
    return in_checkout if in_checkout.is_dir() else platformdirs.user_cache_path("xwins")


class Settings(BaseModel, frozen=True):
    cache: _Directory = Field(default_factory=_get_default_cache_directory)
    gamelogs: _BaseUrl = "https://www.retrosheet.org/gamelogs"  # Or a directory.
    plays: _BaseUrl = "https://www.retrosheet.org/downloads"  # Or a directory.
    statsapi: _BaseUrl = "https://statsapi.mlb.com"
    pybaseball: _BaseUrl = ""  # Replaces the sites that pybaseball reads.
    sources: Annotated[tuple[SourceKey, ...], BeforeValidator(_split_names)] = Field(
        default=get_args(SourceKey), min_length=1
    )
    leagues: _Directory | None = None
    offline: bool = False
    workers: int = Field(default=2, ge=1, le=MAX_WORKERS)  # The size of a server's worker pool.
    precompute: bool = True  # Whether an idle server builds each season's first pages.


_VARIABLE_NAMES = [f"XWINS_{name.upper()}" for name in Settings.model_fields]


def get_settings() -> Settings:
    """Return the current settings. An empty variable counts as unset.

    Raises `UserError`, naming the variable, if a value is invalid.
    """
    return _parse_settings(*get_setting_variables().values())


def get_setting_variables() -> dict[str, str]:
    return {name: os.environ.get(name, "") for name in _VARIABLE_NAMES}


@functools.lru_cache(maxsize=1)
def _parse_settings(*texts: str) -> Settings:
    values = zip(Settings.model_fields, map(str.strip, texts), strict=True)
    try:
        return Settings.model_validate({name: text for name, text in values if text})
    except ValidationError as error:
        detail = error.errors()[0]
        name = f"XWINS_{detail['loc'][0]}".upper()
        raise UserError(f"{name} cannot be {detail['input']!r}. {detail['msg']}.") from error
