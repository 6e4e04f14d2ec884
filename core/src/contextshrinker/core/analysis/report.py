"""Gathers the findings and the metrics into one report."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import fmean

from attrs import asdict, evolve

from contextshrinker.core.analysis import coupling, dead
from contextshrinker.core.analysis.advice import guidelines
from contextshrinker.core.analysis.production import Production
from contextshrinker.core.analysis.results import THRESHOLDS, ArchitectureReport, Metrics
from contextshrinker.core.analysis.tokens import CLONE_LINES, Read, Reading
from contextshrinker.core.errors import WorkerLostError
from contextshrinker.core.facts import Declaration
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.index.workers import FILE_SECONDS, Workers
from contextshrinker.core.model import Symbol
from contextshrinker.core.query.coverage import blind_spots, is_skipped_code
from contextshrinker.core.workspace.folders import PROJECT_DIR
from contextshrinker.core.workspace.kinds import PROSE, STYLE, extension
from contextshrinker.core.workspace.settings import read_json

BOUNDARIES = f"{PROJECT_DIR}/boundaries.json"
_BATCH = 64
_PREVIEW = re.compile(r"@\w*Preview")


def boundary_rules(root: Path) -> list[coupling.Rule]:
    return read_json(root / BOUNDARIES, list[coupling.Rule]) or []


def architecture_report(snapshot: Snapshot, thresholds: Metrics | None) -> ArchitectureReport:
    rules = boundary_rules(snapshot.folder.root)
    with ThreadPoolExecutor(1) as background, closing(Workers()) as workers:
        workers.start(1 + (len(snapshot.entries) > _BATCH))
        code = Production(snapshot)
        suspects = dead.unlinked(code)
        reading = background.submit(_read, workers, code, suspects)

        from contextshrinker.core.analysis import shape  # loads while the workers read

        cycles, modules = shape.import_cycles(code), shape.candidate_modules(code)
        depths, chains = shape.chain_depths(code)
        gods = coupling.god_objects(code)
        violations = coupling.violations(code, rules)
        abstract, concrete = coupling.abstraction(code)
        readings, unread = reading.result()

    holes = coupling.black_holes(code, {id for read in readings for id in read.with_logic})
    unused = dead.unnamed(code, suspects, readings)
    clones = _clones(code, readings)
    metrics = Metrics(
        scr=_ratio(sum(map(len, clones)), len(code.functions)),
        dcr=_ratio(len(unused), len(code.functions)),
        bvi=len(violations),
        aoi=_ratio(abstract, concrete),
        cdi=round(fmean(depths or [0]), 2),
    )
    limits = asdict(thresholds or THRESHOLDS)
    report = ArchitectureReport(
        files=len(code.files),
        functions=len(code.functions),
        abstractions=abstract,
        concrete_types=concrete,
        entry_points=len(depths),
        rules=len(rules),
        metrics=metrics,
        thresholds=thresholds or THRESHOLDS,
        crossed=tuple(name for name, value in asdict(metrics).items() if value > limits[name]),
        violations=tuple(violations),
        cycles=tuple(cycles),
        god_objects=tuple(gods),
        black_holes=tuple(holes),
        dead_code=tuple(sorted(map(code.symbol, unused), key=lambda s: s.line - s.end_line)),
        clones=tuple(clones),
        deepest_chains=tuple(chains),
        modules=tuple(modules),
        notes=tuple(_notes(snapshot, rules, unread)),
    )
    return evolve(report, guidelines=tuple(guidelines(report)))


def _read(
    workers: Workers, code: Production, suspects: dict[str, Declaration]
) -> tuple[list[Reading], int]:
    """What the files' tokens say, and how many files lost their worker."""
    functions: dict[str, list[tuple[str, int, int]]] = {path: [] for path in code.files}
    for id, each in code.functions.items():
        if each.end_line - each.line >= CLONE_LINES - 1:
            functions[code.file_of[id]].append((id, each.line, each.end_line))
    entries = code.snapshot.entries
    job = Read(
        code.snapshot.folder.root,
        frozenset(dead.bare(each).encode() for each in suspects.values()),
        functions,
        frozenset(path for path, entry in entries.items() if entry.is_source),
    )
    paths = [
        path
        for path in entries
        if functions.get(path) or (suspects and extension(path) not in PROSE | STYLE)
    ]
    readings, unread = [], 0
    for batch, outcome in workers.map(job, paths, _BATCH, FILE_SECONDS):
        if isinstance(outcome, WorkerLostError):
            unread += len(batch)
        else:
            readings += outcome
    return readings, unread


def _clones(code: Production, readings: list[Reading]) -> list[tuple[Symbol, ...]]:
    alike: defaultdict[bytes, dict[tuple[str, int], str]] = defaultdict(dict)
    for reading in readings:
        for id, fingerprint in reading.fingerprints.items():
            if code.is_boilerplate(id):
                continue
            # Two declarations on the same lines are one piece of code.
            alike[fingerprint].setdefault((reading.path, code.functions[id].line), id)
    copied = [ids for ids in alike.values() if len(ids) > 1 and not _are_meant(code, ids.values())]
    cloned = {id for ids in copied for id in ids.values()}
    groups = [
        tuple(code.symbol(ids[place]) for place in sorted(ids))
        for ids in copied
        # What is nested in a clone is copied with it, and is no finding of its own.
        if not all(code.owners.get(id) in cloned for id in ids.values())
    ]
    return sorted(groups, key=lambda group: (-_lines_to_save(group), group[0].id))


def _are_meant(code: Production, ids: Collection[str]) -> bool:
    """Whether copies are one function's overloads for several types, or previews of a screen."""
    names = {id.partition("(")[0] for id in ids}
    return len(names) == 1 or all(_PREVIEW.search(code.heading(id)) for id in ids)


def _lines_to_save(group: tuple[Symbol, ...]) -> int:
    """Each copy that is merged away still leaves a few lines, which call the one that stays."""
    return sum(copy.end_line - copy.line + 1 - CLONE_LINES for copy in group[1:])


def _ratio(part: int, whole: int) -> float:
    return round(part / whole, 4) if whole else 0.0


def _notes(snapshot: Snapshot, rules: list[coupling.Rule], unread: int) -> Iterator[str]:
    entries = snapshot.entries
    unread += sum(bool(e.unlinked) or is_skipped_code(snapshot, p) for p, e in entries.items())
    if unread:
        yield f"Source files that could not be read in full: {unread}. See `status`."
    if spots := blind_spots(snapshot):
        yield f"What looks dead may be used in what was not read: {', '.join(spots[:5])}."
    patterns = (pattern for rule in rules for pattern in (rule.from_pattern, rule.to_pattern))
    for pattern in dict.fromkeys(patterns):
        if not any(pattern in path for path in entries):
            yield f'No path holds "{pattern}", which {BOUNDARIES} names. Patterns are not globs.'
