"""Grow a made-up project along one axis at a time, and check that its cost grows no faster.

Ten times the input may cost twenty times the processor time, which leaves room for noise. A cost
that is quadratic shows as a hundred. Exits with 1 if any axis goes over.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from axes import AXES, Axis

GROWTH, MOST_GROWTH = 10, 20
NOISE_SECONDS = 0.15


def seconds(folder: str, *arguments: str) -> float:
    before = sum(os.times()[2:4])
    command = [sys.executable, "-m", "contextshrinker", "--workspace", folder, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    if "Skipped" in done.stderr or "Not linked" in done.stderr:
        raise RuntimeError(done.stderr)
    return sum(os.times()[2:4]) - before


def cost(axis: Axis, size: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for path, text in axis.files(size).items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_text(text, encoding="utf-8")
        if axis.question == ("impact",):  # before a first commit, every file is a change
            subprocess.run(["git", "init", "--quiet", folder], check=True)
        indexing = seconds(folder, "index", "--quick")
        return seconds(folder, *axis.question) if axis.question else indexing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("axes", nargs="*", help=f"by default all: {', '.join(AXES)}")
    is_linear = True
    for name in parser.parse_args().axes or AXES:
        axis = AXES[name]
        fixed, small, large = (cost(axis, size) for size in (2, axis.size, GROWTH * axis.size))
        growth = (large - fixed) / max(small - fixed, NOISE_SECONDS)
        is_linear &= growth <= MOST_GROWTH
        mark = "" if growth <= MOST_GROWTH else " TOO STEEP"
        print(
            f"{name}: {fixed:.1f}, {small:.1f} and {large:.1f} s, x{growth:.1f}{mark}", flush=True
        )
    sys.exit(not is_linear)


if __name__ == "__main__":
    main()
