"""The ways from one function to another."""

from collections.abc import Sequence
from itertools import pairwise

from contextshrinker.core.model import DECLARES, CallPaths, Neighbor
from contextshrinker.render import words
from contextshrinker.render.budget import fit

_MARKS = {"overrides": "dispatches to", DECLARES: "declares a callback", "references": "passes"}


def render_call_paths(found: CallPaths, max_tokens: int) -> str:
    if not found.paths:
        return fit(lambda most: _no_path(found, most), 2, max_tokens)

    def render(most: int) -> str:
        text = ["Shortest paths, each caller at the line of its call:"]
        files = _files(found.paths)
        for path in found.paths[: most + 1]:
            text += _steps(path, found.sources, files)
        left = len(found.paths) - most - 1
        return "\n".join(text + ([f"+{left} more (raise max_tokens)"] if left > 0 else []))

    return fit(render, len(found.paths), max_tokens)


def _no_path(found: CallPaths, most: int) -> str:
    start, end = words.clip(found.start), words.clip(found.end)
    text = [f"No known calls lead from {start} to {end}, or back, within {found.depth} steps."]
    files = _files([*found.from_start, *found.to_end])
    for title, paths in (
        (f"From {start}, calls go as far as:", found.from_start),
        (f"{end} is reached from:", found.to_end),
    ):
        if paths and most:
            text += [title, *(line for path in paths[:most] for line in _steps(path, {}, files))]
    return "\n".join(text)


def _files(paths: Sequence[Sequence[Neighbor]]) -> words.Paths:
    return words.Paths(step.symbol.file for path in paths for step in path)


def _steps(path: Sequence[Neighbor], sources: dict[str, str], files: words.Paths) -> list[str]:
    text = []
    for caller, callee in pairwise(path):
        symbol = caller.symbol
        lines = [symbol.line] if callee.relation == "overrides" else callee.lines
        place = f"{files.of(symbol.file)}:{words.numbers(lines)}"
        entry = f"{words.name(symbol)} {place}{words.by(callee.via)}"
        if mark := "possibly" if callee.is_by_name else _MARKS.get(callee.relation):
            entry += f" ({mark})"
        if callee.relation != "overrides" and (source := sources.get(f"{symbol.file}:{lines[0]}")):
            entry += f"  {words.clip(source, 120)}"
        text.append(entry)
    last = path[-1].symbol
    text.append(f"{words.name(last)} {files.of(last.file)}:{last.line}")
    return [text[0], *(f" > {entry}" for entry in text[1:])]
