"""Timing helpers. Comparing with a baseline on the same machine makes a ratio portable."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Result:
    """One row of the report: a measured value and its baseline, both in `unit`."""

    label: str
    value: float
    baseline: float | None = None
    baseline_name: str = ""
    target: str = ""  # As it should read in the report, such as "2× as fast".
    meets_target: bool | None = None
    unit: str = "s"


def measure_seconds(function: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def measure_median_seconds(*functions: Callable[[], object], rounds: int = 7) -> list[float]:
    """Return each function's median time. Calls are interleaved, so load affects all equally."""
    times = [[measure_seconds(function) for function in functions] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def clear_cached_results() -> None:
    """Delete the cached results, and keep the downloaded scores."""
    shutil.rmtree(Path(os.environ["XWINS_CACHE"], "results"), ignore_errors=True)


def measure_peak_megabytes(program: str) -> float:
    """Return the peak memory of a new Python process that runs `program`. Requires Linux."""
    report = "print(*(line for line in open('/proc/self/status') if 'VmHWM' in line))"
    output = subprocess.check_output([sys.executable, "-c", f"{program}\n{report}"], text=True)
    return int(output.split()[-2]) / 1000


def check_speedup(
    label: str, value: float, baseline: float, baseline_name: str, factor: float
) -> Result:
    """Return a result whose target is a speedup of at least `factor` over `baseline`."""
    return Result(
        label, value, baseline, baseline_name, f"{factor:,g}× as fast", value * factor <= baseline
    )


def check_ratio(
    label: str, value: float, baseline: float, baseline_name: str, factor: float
) -> Result:
    """Return a result whose target is at most `factor` times `baseline`."""
    return Result(
        label, value, baseline, baseline_name, f"within {factor:g}×", value <= baseline * factor
    )


def check_limit(label: str, value: float, limit: float, unit: str = "s") -> Result:
    return Result(
        label, value, target=f"under {limit:g} {unit}", meets_target=value < limit, unit=unit
    )
