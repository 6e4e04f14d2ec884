"""Check `uses` against grep on random symbols: no line is missing, and the reply costs no more.

    python benchmarks/uses/against_grep.py FOLDER... [--symbols 200]

It also checks that `sites` has every call that we prove.
It needs git and ripgrep, and exits with 1 on a fault.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from rs_bpe.bpe import openai

from contextshrinker.core import Project, Uses
from contextshrinker.render.uses import render_uses

count_tokens = openai.o200k_base().count


def grepped(root: Path, word: str) -> set[tuple[str, int]]:
    command = ["git", "grep", "--no-index", "--exclude-standard", "-InwFz", "-e", word]
    lines = subprocess.run(command, cwd=root, capture_output=True).stdout.split(b"\n")[:-1]
    return {(line.split(b"\0")[0].decode(), int(line.split(b"\0")[1])) for line in lines}


def missing_lines(project: Project, uses: Uses, left_out: dict[str, bool]) -> list[tuple[str, int]]:
    """Ignored and secret files may be missing, and no others."""
    listed = {(e.file, e.line) for e in uses.sites + uses.possible + uses.mentions + uses.others}
    missing = grepped(project.root, uses.name) - listed
    for file in {file for file, _ in missing} - left_out.keys():
        reason = project.path_status(file).reason
        left_out[file] = any(word in reason for word in ("ignored", "secret", "private key"))
    return sorted(place for place in missing if not left_out[place[0]])


def check(project: Project, count: int) -> int:
    symbols = [each for each in project.symbols() if '"' not in each.name]
    symbols = [each for each in symbols if each.name.rpartition(".")[2].isidentifier()]
    calls = defaultdict(set)
    for edge in project.edges():
        if edge.kind == "calls":
            calls[edge.target.id].update((edge.source.file, line) for line in edge.lines)
    ratios, with_namesakes, seconds, faults, left_out = [], [], [], 0, {}
    for symbol in random.Random(0).sample(symbols, min(count, len(symbols))):
        started = time.perf_counter()
        uses = project.get_uses(symbol.id)
        seconds.append(time.perf_counter() - started)
        lost = calls[symbol.id] - {(each.file, each.line) for each in uses.sites}
        for file, line in [*missing_lines(project, uses, left_out), *lost]:
            print(f"  {symbol.id}: {file}:{line} is missing")
            faults += 1
        command = ["rg", "-n", "-w", "-F", "-e", uses.name]
        grep = subprocess.run(
            command, cwd=project.root, stdin=subprocess.DEVNULL, capture_output=True
        )
        theirs = count_tokens(grep.stdout.decode(errors="replace"))
        ratios.append(count_tokens(render_uses(uses, 2400)) / max(theirs, 1))
        if uses.others:
            with_namesakes.append(ratios[-1])
    print(
        f"| {project.root.name} | {faults} | {median(ratios):.2f} "
        f"| {median(with_namesakes or [0]):.2f} | {1000 * median(seconds):.0f} |"
    )
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--symbols", type=int, default=200)
    options = parser.parse_args()
    print("| Repository | Lines missing | Tokens, of ripgrep's | With namesakes | Median ms |")
    faults = 0
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as db, Project(folder, db) as project:
            faults += check(project, options.symbols)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
