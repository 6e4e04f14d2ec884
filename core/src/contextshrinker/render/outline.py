"""A file's outline, and a folder's map."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import IntEnum

from contextshrinker.core.facts import CALLABLE_KINDS, Kind
from contextshrinker.core.model import FileOutline, FolderMap, Overview, RankedSymbol, Symbol
from contextshrinker.render import words
from contextshrinker.render.budget import fit, fits
from contextshrinker.render.routes import prefixes

_LONG_FUNCTION = 60  # lines
_VALUES = (Kind.FIELD, Kind.VARIABLE)
_RECEIVER = re.compile(r"^([^(]*\()(?:self|cls)(?:, (?:/, )?|(?=\)))")
_KEYWORD = re.compile(r"^(?:def|func|function|public) (?!\()")


class Detail(IntEnum):
    NAMES = 0
    SIGNATURES = 1


def render_outline(outline: FileOutline, max_tokens: int) -> str:
    heading = f"{outline.file}: {words.count(outline.lines, 'line')}. {outline.note}".rstrip()
    if not outline.symbols and not outline.note:
        return f"{heading} It declares nothing."
    lines = [heading]
    if outline.symbols and outline.symbols[0].file != outline.file:  # a package has several
        lines.append(f"{outline.symbols[0].file}:")
    return fit_outline(lines, outline.symbols, max_tokens)


def fit_outline(
    heading: list[str], symbols: Sequence[Symbol], max_tokens: int, within: Symbol | None = None
) -> str:
    """With signatures if they fit, then with names alone, then the outermost that fit."""
    text = "\n".join(heading + _lines(symbols, Detail.SIGNATURES, within))
    if fits(text, max_tokens):
        return text
    outermost = sorted(symbols, key=lambda each: (each.name.count("."), each.kind in _VALUES))

    def render(most: int) -> str:
        kept = set(outermost[:most])
        left = f"{len(symbols) - most} more, and " if most < len(symbols) else ""
        lines = _lines([each for each in symbols if each in kept], Detail.NAMES, within)
        return "\n".join([*heading, *lines, f"({left}signatures: raise max_tokens)"])

    return fit(render, len(symbols), max_tokens)


def _folded(symbols: Sequence[Symbol]) -> list[tuple[Symbol, dict[str, None]]]:
    """What a short function declares inside itself is only named, after the function."""
    folded: list[tuple[Symbol, dict[str, None]]] = []
    for symbol in symbols:
        outer, names = folded[-1] if folded else (symbol, {})
        is_short = outer.is_test or outer.end_line - outer.line < _LONG_FUNCTION
        if outer.kind in CALLABLE_KINDS and is_short and symbol.name.startswith(f"{outer.name}."):
            names[symbol.name[len(outer.name) + 1 :].partition(".")[0]] = None
        else:
            folded.append((symbol, {}))
    return folded


def _lines(symbols: Sequence[Symbol], detail: Detail, within: Symbol | None) -> list[str]:
    lines: list[str] = []
    around = [within] if within else []
    file = (within or symbols[0]).file if symbols else ""
    run: tuple[str, int] | None = None  # what the last line began, which the next may go on with
    for symbol, local_names in _folded(symbols):
        if symbol.file != file:
            file, around, run = symbol.file, [], None
            lines.append(f"{file}:")
        while around and not symbol.name.startswith(f"{around[-1].name}."):
            around.pop()
        owner, _, bare = symbol.name.rpartition(".")
        is_inside = bool(around) and symbol.line <= around[-1].end_line
        indent = " " * (len(around) if is_inside else 0)
        name = bare if is_inside else symbol.name
        if symbol.kind in _VALUES and symbol.end_line - symbol.line < 8:
            if run == (symbol.kind + owner, len(indent)):
                lines[-1] += f", {words.clip(name)}"
            else:
                lines.append(f"{indent}{symbol.line} {symbol.kind} {words.clip(name)}")
            run = symbol.kind + owner, len(indent)
            continue
        text = name if symbol.kind in CALLABLE_KINDS else f"{symbol.kind} {name}"
        receiver = ""
        if detail is Detail.SIGNATURES and symbol.signature and symbol.kind not in _VALUES:
            text = _KEYWORD.sub("", _RECEIVER.sub(r"\1", symbol.signature))
            start = text.find(f") {bare}") + 1
            receiver = text[:start] if owner and not is_inside else ""
        elif owner and not is_inside and symbol.kind in CALLABLE_KINDS:
            receiver, text = owner, f"{owner} {bare}"
        # Methods that stand outside their type all begin alike, so that is said once.
        if receiver and run != (receiver, 0):
            lines.append(f"{receiver}:")
        run = (receiver, 0) if receiver else None
        text, indent = text[len(receiver) :].lstrip(), " " if receiver else indent
        inside = f" {{{words.clip(', '.join(local_names))}}}" if local_names else ""
        lines.append(f"{indent}{words.span(symbol)} {words.clip(text.removesuffix(' =>'))}{inside}")
        around.append(symbol)
    return lines


def render_map(found: FolderMap, max_tokens: int) -> str:
    prefix = "" if found.folder == "." else f"{found.folder}/"
    files = sorted(found.files, key=lambda each: (each.is_test, -each.lines))
    steps = [each.file.removeprefix(prefix).partition("/") for each in files]
    folders = Counter(f"{name}/" for name, slash, _ in steps if slash)
    lines = sum(each.lines for each in found.files)
    heading = f"{prefix or './'}: {words.count(len(steps), 'file')}, {words.count(lines, 'line')}."

    is_application = bool(found.overview and found.overview.routes)

    def render(most: int) -> str:
        text = [heading]
        if folders:
            sizes = [f"{name} {size}" for name, size in folders.most_common()]
            text.append(f"Folders, with their files: {words.listing(sizes, 10 + most // 4)}")
        text += _overview(found.overview, 2 + most // 6) if found.overview else []
        chosen = defaultdict(list)
        for ranked in found.symbols[: most // 2 if is_application else most]:
            chosen[ranked.symbol.file].append(ranked)
        if chosen:
            text.append("Most used symbols (by how many other files):")
        text += [f"{file.removeprefix(prefix)}: {_ranked(used)}" for file, used in chosen.items()]
        if rest := [name for name, slash, _ in steps if not slash and prefix + name not in chosen]:
            text.append(f"Other files here: {words.listing(rest, 10 + most // 4)}")
        if most < len(found.symbols):
            text.append("For more, ask for a subfolder or a file.")
        return "\n".join(text)

    return fit(render, min(len(found.symbols) + 4 * len(steps), max_tokens // 24), max_tokens)


def _overview(overview: Overview, most: int) -> list[str]:
    parts = [f"{folder} ({', '.join(about)})" for folder, about in overview.parts.items()]
    starts = [symbol.id for symbol in overview.entry_points]
    text = [f"Parts: {words.listing(parts, most)}"] if parts else []
    text += [f"Entry points: {words.listing(starts, most // 2)}"] if starts else []
    if routes := overview.routes:
        files = [file for file, _ in Counter(route.file for route in routes).most_common()]
        text.append(f"Routes ({len(routes)}): {words.listing(prefixes(routes), most)}")
        text.append(f" registered in {words.listing(files, most // 3)}")
    text += words.definitions("Tasks and event handlers", overview.tasks, most // 2)
    return text + words.definitions("Models", overview.models, most)


def _ranked(symbols: list[RankedSymbol]) -> str:
    """A member follows its owner, and leaves the owner's name out."""
    families = defaultdict(list)
    for each in symbols:
        families[each.symbol.name.partition(".")[0]].append(each)
    names = []
    for owner, family in families.items():
        for number, each in enumerate(sorted(family, key=lambda each: each.symbol.name != owner)):
            name = each.symbol.name.removeprefix(owner if number else "")
            names.append(f"{name} ({each.used_by})" if each.used_by > 1 else name)
    return ", ".join(dict.fromkeys(names))
