"""Normalizes the text of cells, and parses numbers."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\u202a-\u202e\u2060\ufeff]")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,3})?", re.IGNORECASE)
_GROUPED_NUMBER = re.compile(r"[+-]?[1-9][0-9]{0,2}([., '’])[0-9]{3}(?:\1[0-9]{3})*([.,][0-9]+)?")
_AMBIGUOUS_NUMBER = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_FRACTION = re.compile(r"[+-]?[0-9]*([.,])[0-9]+")


def map_unique(cells: pd.Series, function: Callable[[str], Any], dtype: Any = "str") -> pd.Series:
    """Apply `function` to every cell, calling it once for each distinct value."""
    codes, distinct = cells.array.factorize()
    results = [function(str(text)) for text in distinct.tolist()]
    values = pd.array(results, dtype) if dtype == "str" else np.array(results, dtype)
    return pd.Series(values.take(codes), cells.index, copy=False)


def match_cells(cells: pd.Series, pattern: re.Pattern[str]) -> pd.Series:
    """Return whether each cell's folded text starts with a match of `pattern`."""
    return map_unique(cells, lambda text: bool(pattern.match(fold_text(text))), bool)


def clean_text(text: str) -> str:
    """Collapse whitespace, remove invisible characters and normalize to NFC."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def fold_text(text: str) -> str:
    """Return `text` case-folded, without accents or full-width forms, for comparison."""
    unaccented = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", unaccented).casefold()


def normalize_header(text: str) -> str:
    """Map `Home Score`, `home_score` and `HOME-SCORE:` to `homescore`."""
    return re.sub(r"[^\w%@+]|_", "", fold_text(text))


def parse_number(text: str, decimal: str = "") -> float:
    """Return the number in `text`, or NaN.

    `decimal` is the decimal mark, "." or ",". If it is empty, 1.234 and 1,234 are both fractions.
    """
    text = unicodedata.normalize("NFKC", text).replace("−", "-").removeprefix("'")
    grouped = _GROUPED_NUMBER.fullmatch(text)
    if grouped and not (has_ambiguous_mark(text) and decimal in ("", grouped[1])):
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else math.nan


def has_ambiguous_mark(text: str) -> bool:
    """Return whether the mark in `text` may be a thousands or a decimal separator."""
    return bool(_AMBIGUOUS_NUMBER.fullmatch(text))


def infer_decimal_mark(texts: Iterable[str]) -> str:
    """Return the mark that all unambiguous fractions in `texts` share, or ""."""
    fractions = (_FRACTION.fullmatch(text) for text in texts if not has_ambiguous_mark(text))
    marks = {fraction[1] for fraction in fractions if fraction}
    return marks.pop() if len(marks) == 1 else ""
