"""The architecture report: a summary within a budget, and the whole of it in Markdown."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from contextshrinker.core.analysis.results import (
    ArchitectureReport,
    CandidateModule,
    ChainStep,
    DeepChain,
)
from contextshrinker.core.model import Symbol
from contextshrinker.render import markdown, words
from contextshrinker.render.budget import fit

_Quote: TypeAlias = Callable[[str], str]
_TOKENS_AN_ITEM = 300  # of a summary's budget, for each item that every section lists


class Figure(NamedTuple):
    key: str
    title: str
    value: str
    threshold: str
    is_crossed: bool
    basis: str


class _Section(NamedTuple):
    topic: str
    title: str
    about: str
    findings: list[str]
    weight: float = 1  # its share of a summary's lines
    repeats: int = 0  # further findings, which a summary counts but never lists
    is_fault: bool = True  # or it only describes the structure


def figures(report: ArchitectureReport) -> list[Figure]:
    functions = words.count(report.functions, "function")
    described = {
        "scr": (
            "Structural clone ratio",
            ".1%",
            f"{sum(map(len, report.clones)):,} of {functions}",
        ),
        "dcr": ("Dead code ratio", ".1%", f"{len(report.dead_code):,} of {functions}"),
        "bvi": ("Boundary violations index", "g", words.count(report.rules, "rule")),
        "aoi": (
            "Abstraction overkill index",
            ".2f",
            f"{report.abstractions:,} abstract, {report.concrete_types:,} concrete",
        ),
        "cdi": ("Call-chain depth index", ".1f", words.count(report.entry_points, "entry point")),
    }
    return [
        Figure(
            key.upper(),
            title,
            format(getattr(report.metrics, key), style),
            format(getattr(report.thresholds, key), style),
            key in report.crossed,
            basis,
        )
        for key, (title, style, basis) in described.items()
    ]


def render_report(report: ArchitectureReport, max_tokens: int) -> str:
    sections = list(_sections(report, str, brief=True))
    head = [_scope(report), *report.notes]
    for each in figures(report):
        verdict = "OVER" if each.is_crossed else "within"
        about = f"{each.title.lower()}; {each.basis}"
        head.append(f"{each.key} {each.value}, {verdict} {each.threshold} ({about})")
    if empty := [each.title.lower() for each in sections if each.is_fault and not each.findings]:
        head.append(f"None found: {', '.join(empty)}.")

    def render(most: int) -> str:
        lines, is_cut = list(head), False
        for each in sections:
            if each.findings:
                shown = each.findings[: most and max(int(most * each.weight), 1)]
                total = len(each.findings) + each.repeats
                is_cut |= len(shown) < total
                aside = "" if each.is_fault else ", for orientation"
                lines.append(f"{each.title} ({total}){aside}{':' if shown else ''}")
                lines += (f" {finding}" for finding in shown)
        if report.guidelines and most > 1:
            lines += ["Directives:", *(f" {each.directive}" for each in report.guidelines)]
        more = ["`contextshrinker analyze` writes the rest to contextshrinker-report.md."]
        return "\n".join(lines + more * is_cut)

    return fit(render, max(max_tokens // _TOKENS_AN_ITEM, 2), max_tokens)


def report_markdown(report: ArchitectureReport, name: str) -> str:
    lines = [f"# Architecture of {markdown.code(name)}", "", _scope(report), ""]
    for note in report.notes:
        lines += [f"> {markdown.prose(note)}", ""]
    lines += ["| Metric | Value | Threshold | State | From |", "|---|--:|--:|---|---|"]
    for each in figures(report):
        state = "**over**" if each.is_crossed else "within"
        cells = f"{each.key}, {each.title.lower()}", each.value, each.threshold, state, each.basis
        lines.append(f"| {' | '.join(cells)} |")
    principles = {each.topic: each.principle for each in report.guidelines}
    for section in _sections(report, markdown.code, brief=False):
        lines += ["", f"## {section.title} ({len(section.findings)})", "", section.about, ""]
        if section.topic in principles:
            lines += [f"> **Guideline.** {principles.pop(section.topic)}", ""]
        lines += [f"- {finding}" for finding in section.findings] or ["None found."]
    if "abstractions" in principles:
        lines += ["", "## Abstraction", "", f"> **Guideline.** {principles['abstractions']}"]
    if report.guidelines:
        lines += ["", "## Directives", "", "Paste these into an agent's system prompt.", ""]
        lines += [f"    - {markdown.one_line(each.directive)}" for each in report.guidelines]
    return "\n".join([*lines, ""])


def _scope(report: ArchitectureReport) -> str:
    return (
        f"{words.count(report.files, 'source file')} and "
        f"{words.count(report.functions, 'function')}, without tests and generated code."
    )


def _sections(report: ArchitectureReport, quote: _Quote, brief: bool) -> Iterator[_Section]:
    def place(symbol: Symbol) -> str:
        return f"{quote(words.name(symbol))} {quote(f'{symbol.file}:{symbol.line or 1}')}"

    def some(items: Iterable[str], most: int, separator: str = ", ") -> str:
        listed = list(items)
        return words.listing(listed, most if brief else len(listed), separator)

    def step(each: ChainStep) -> str:
        name = words.name(each.symbol) if each.symbol.line else each.symbol.file
        notes = " (dispatch)" * each.dispatched + f" (cycle of {each.cycle})" * (each.cycle > 1)
        return f"{quote(name)}{notes}"

    def chain(each: DeepChain) -> str:
        start = f"{words.count(each.depth, 'call')} from {quote(each.steps[0].symbol.file)}"
        return f"{start}: {some(map(step, each.steps), 8, ' > ')}"

    def module(each: CandidateModule) -> str:
        text = (
            f"{len(each.files)} files in {_few(each.folders, quote, 2 if brief else 4)}, "
            f"cohesion {each.cohesion:.0%}"
        )
        doors = ", ".join(quote(words.name(s)) if brief else place(s) for s in each.boundary)
        if brief:
            return f"{text}; entered by {doors}" if doors else text
        files = _few(each.files, quote, 12)
        return f"{text}\n  - Boundary functions: {doors or 'none'}\n  - Files: {files}"

    yield _Section(
        "violations",
        "Boundary violations",
        "Dependencies that `.contextshrinker/boundaries.json` forbids.",
        [
            f"{quote(f'{each.file}:{each.line or 1}')} {each.kind} {quote(each.target)} "
            f"({quote(each.from_pattern)} may not use {quote(each.to_pattern)})"
            for each in report.violations
        ],
        weight=2,
    )
    cycles = _unrelated(report.cycles) if brief else report.cycles
    yield _Section(
        "cycles",
        "Import cycles",
        "Each file imports the next as it loads.",
        [some(map(quote, (*each, each[0])), 7, " > ") for each in cycles],
        weight=0.5,
        repeats=len(report.cycles) - len(cycles),
    )
    yield _Section(
        "god_objects",
        "God objects",
        "Large types that use many others.",
        [
            f"{place(each.symbol)}: {each.methods} methods, {each.lines:,} lines, "
            f"uses {each.coupling} others"
            for each in report.god_objects
        ],
    )
    yield _Section(
        "black_holes",
        "Black holes",
        "Functions that very many others rely on, so that a change reaches far.",
        [
            f"{place(each.symbol)}: {each.callers} callers in {words.count(each.files, 'file')}"
            for each in report.black_holes
        ],
    )
    yield _Section(
        "dead_code",
        "Dead private functions",
        "Nothing in the workspace calls or names these.",
        list(map(place, report.dead_code)),
        weight=2,
    )
    yield _Section(
        "clones",
        "Clone groups",
        "Functions that differ only in names, literals and comments.",
        [
            f"{each[0].end_line - each[0].line + 1} lines: {some(map(place, each), 3)}"
            for each in report.clones
        ],
        weight=0.5,
    )
    yield _Section(
        "deepest_chains",
        "Deepest call chains",
        "For orientation, not faults: the longest chains from entry points. Functions that call "
        "each other count as one step.",
        list(map(chain, report.deepest_chains)),
        weight=0.4 if "cdi" in report.crossed else 0.2,
        is_fault=False,
    )
    yield _Section(
        "modules",
        "Candidate modules",
        "For orientation, not faults: groups of files that use each other more than the rest.",
        list(map(module, report.modules)),
        weight=0.4,
        is_fault=False,
    )


def _unrelated(cycles: Iterable[tuple[str, ...]]) -> Sequence[tuple[str, ...]]:
    """Those that share no file with an earlier one. The others often go with the same fix."""
    kept: list[tuple[str, ...]] = []
    seen: set[str] = set()
    for cycle in cycles:
        if seen.isdisjoint(cycle):
            kept.append(cycle)
            seen.update(cycle)
    return kept


def _few(items: Sequence[str], quote: _Quote, most: int) -> str:
    return words.listing(list(map(quote, items)), most)
