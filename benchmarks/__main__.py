"""`python -m benchmarks [SUBJECT…]` prints each figure beside its baseline, as Markdown."""

import importlib
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import Result

_SUPPORT = {"timing", "clients", "floor_app"}


def main(requested_subjects: list[str]) -> None:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    subjects = [m.name for m in modules if m.name not in _SUPPORT and not m.name.startswith("_")]
    if unknown := set(requested_subjects) - set(subjects):
        sys.exit(f"No benchmark is called {unknown.pop()}; use {', '.join(subjects)}.")
    if not Path(os.environ.get("XWINS_GAMELOGS", ""), "gl2024.zip").is_file():
        sys.exit("Set XWINS_GAMELOGS to a folder that holds Retrosheet's game logs.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        os.environ.update(XWINS_OFFLINE="1")
        for subject in requested_subjects or subjects:
            os.environ["XWINS_CACHE"] = str(Path(cache, subject))  # None warms another's.
            print(f"\n### {subject.capitalize()}\n")
            print("| What | xwins | Baseline | Ratio | Target |\n|---|---|---|---|---|")
            for result in importlib.import_module(f"benchmarks.{subject}").measure():
                print(_format_row(result), flush=True)


def _format_row(result: Result) -> str:
    baseline = ratio = ""
    if result.baseline is not None:
        baseline = f"{_format_quantity(result.baseline, result.unit)} ({result.baseline_name})"
        factor = max(result.value, result.baseline) / min(result.value, result.baseline)
        ratio = f"{factor:,.{2 if factor < 10 else 0}f}× "
        smaller, larger = ("as fast", "as long") if result.unit == "s" else ("less", "as much")
        ratio += smaller if result.value < result.baseline else larger
    verdict = {True: ": met", False: ": **missed**", None: ""}[result.meets_target]
    value_text = _format_quantity(result.value, result.unit)
    return f"| {result.label} | {value_text} | {baseline} | {ratio} | {result.target}{verdict} |"


def _format_quantity(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.{1 if unit and value < 100 else 0}f} {unit}".strip()


if __name__ == "__main__":
    main(sys.argv[1:])
