"""Line scores as text: a digit an inning, `(10)` for ten or more, and `x` for a half not played."""

import itertools
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from xwins.core.arrays import Floats

_TWO_DIGIT_RUNS = re.compile(r"\((\d\d)\)")
_INNING = re.compile(r"\(\d\d\)|.")
_LINE_SCORE_PATTERN = r"(?:[0-9]|\([0-9]{2}\))*x*"


def format_line_score(runs: Iterable[int | None]) -> str:
    """Format one side's runs by inning. None is a half-inning that was not played."""
    return "".join("x" if each is None else f"({each})" if each > 9 else str(each) for each in runs)


def group_innings(line: str) -> str:
    """Insert a space after every third inning, as a box score does: `010 00(10) 02x`."""
    return " ".join(map("".join, itertools.batched(_INNING.findall(line), 3, strict=False)))


def parse_line_scores(lines: pd.Series) -> Floats:
    """Return runs with a row per line and a column per inning: NaN if not played or unknown."""
    texts = lines.where(lines.str.fullmatch(_LINE_SCORE_PATTERN), "").str.rstrip("x").tolist()
    # Past 9, the characters that follow the digits stand in, so that an inning is one character.
    texts = [
        _TWO_DIGIT_RUNS.sub(lambda runs: chr(ord("0") + int(runs[1])), text)
        if "(" in text
        else text
        for text in texts
    ]
    characters = np.array(texts, str)[:, None].view(np.int32)
    return np.where(characters > 0, characters - ord("0"), np.nan)
