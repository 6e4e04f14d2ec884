"""Findings that come from counting: who uses too much, is used by too many, or may not be used."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec import Struct

from contextshrinker.core.analysis.production import Production
from contextshrinker.core.analysis.results import BlackHole, GodObject, Violation
from contextshrinker.core.analysis.tokens import COMPONENT_FILES
from contextshrinker.core.facts import CALLABLE_KINDS, Declaration, Kind, Trait
from contextshrinker.core.links import EdgeKind

GOD_METHODS, GOD_COUPLING, GOD_LINES = 20, 10, 500
BLACK_HOLE_CALLERS, BLACK_HOLE_FILES = 15, 3
# What holds this share of a project's functions, or is called by it, matters at any size.
_CENTRAL_SHARE = 0.15

_CLASSES = (Kind.CLASS, Kind.STRUCT)
_MARKUP = (".jsx", ".tsx", *COMPONENT_FILES)
_HOOK = re.compile(r"\.[cm]?[jt]sx?::use[A-Z]|\.(vue|svelte)::use[A-Z]")
# These have a method for each query, rule or option, and still one job.
_ONE_JOB = re.compile(r"(Repository|Repo|Dao|DAO|Parser|Lexer|Tokenizer|Visitor|Builder)(Impl)?$")
_ROUTINE = re.compile(r"(?i)(get_?)?log(ger)?|build")  # a logger, or a builder's last step
_WRAPPER_LINES = 5
_ACCESSOR = re.compile(r"(?i:get|set|is)[A-Z]")
_PASSES_ON = re.compile(
    r"(?:return|=>) \(?(?:new |await )?[$\w]+(?:[.(\[]|->|::)|[{:]\s+[$\w]+(?:\.|->)[\w.]+\("
)
_BRANCH = re.compile(r"\b(?:if|for|while|try)\b")
_DATA = (Kind.FIELD, Kind.VARIABLE)


class Rule(Struct, frozen=True):
    """Files whose path holds the first text may not depend on those whose path holds the second."""

    from_pattern: str
    to_pattern: str


def god_objects(code: Production) -> list[GodObject]:
    @cache
    def unit(id: str) -> str:
        """The outermost type or function around a declaration."""
        while (owner := code.owners.get(id)) and code.declarations[owner].kind != Kind.NAMESPACE:
            id = owner
        return id

    used = defaultdict(set)  # by name, as one type may be declared in many parts
    for source, target in code.within(EdgeKind.CALLS, EdgeKind.REFERENCES):
        other = code.declarations.get(target := unit(target))
        if other and other.kind not in _DATA:
            used[unit(source)].add(other.name)
    # A method that several types must provide is their base's job, not theirs.
    bases = Counter(base for _, base in code.within(EdgeKind.OVERRIDES))
    dictated = {method for method, base in code.within(EdgeKind.OVERRIDES) if bases[base] > 1}
    dictated_of = Counter(code.owners.get(method) for method in dictated)
    found = []
    for id, members in code.members.items():
        methods = [each for each in members if each.kind in CALLABLE_KINDS]
        jobs = sum(not _is_accessor(method) for method in methods) - dictated_of[id]
        own = code.declarations[id]
        if _ONE_JOB.search(own.name):
            continue
        coupling = len(used[id] - {own.name})
        if own.kind in _CLASSES and jobs >= GOD_METHODS and coupling >= GOD_COUPLING:
            fields = sum(each.kind in _DATA for each in members)
            # Its methods may lie outside its declaration.
            lines = max(own.end_line - own.line + 1, sum(m.end_line - m.line + 1 for m in methods))
            if lines >= GOD_LINES or _is_central(code, jobs):
                found.append(GodObject(code.symbol(id), len(methods), fields, lines, coupling))
    return sorted(found, key=lambda each: -each.methods * each.coupling)


def black_holes(code: Production, with_logic: set[str]) -> list[BlackHole]:
    """A small helper that many call is doing its job. Logic that many rely on is a risk."""

    def is_risky(id: str, files: list[str]) -> bool:
        is_routine = _ROUTINE.fullmatch(code.functions[id].name)
        return id in with_logic and len(set(files)) >= BLACK_HOLE_FILES and not is_routine

    callers = defaultdict(list)
    for source, target in code.within(EdgeKind.CALLS):
        callers[target].append(code.file_of[source])
    found = [
        BlackHole(code.symbol(id), len(files), len(set(files)))
        for id, files in callers.items()
        if len(files) >= BLACK_HOLE_CALLERS
        and id in code.functions
        and code.functions[id].kind is not Kind.PROPERTY
        and (_is_central(code, len(files)) or is_risky(id, files))
        and not (code.is_boilerplate(id) or _is_widget(code, id) or _is_wrapper(code, id))
    ]
    return sorted(found, key=lambda each: (-each.callers, each.symbol.id))


def _is_central(code: Production, functions: int) -> bool:
    return functions >= _CENTRAL_SHARE * len(code.functions)


def _is_widget(code: Production, id: str) -> bool:
    """A component such as `Button`, a hook, or what a hook hands out, is made to be used widely."""
    is_component = code.file_of[id].endswith(_MARKUP) and code.declarations[id].id[:1].isupper()
    return is_component or _HOOK.search(id) is not None or "@Composable" in code.heading(id)


def _is_wrapper(code: Production, id: str) -> bool:
    """Whether it only hands out a member or passes a call on: `return settings.SITE_NAME`."""
    function = code.declarations[id]
    if function.end_line - function.line >= _WRAPPER_LINES:
        return False
    if _is_accessor(function):
        return True
    lines = code.snapshot.text(code.file_of[id]).split("\n")
    source = " ".join(lines[function.line - 1 : function.end_line])
    return bool(_PASSES_ON.search(source)) and not _BRANCH.search(source)


def _is_accessor(method: Declaration) -> bool:
    return method.end_line - method.line < _WRAPPER_LINES and bool(_ACCESSOR.match(method.name))


def abstraction(code: Production) -> tuple[int, int]:
    """How many types only promise behaviour, and how many classes and structs there are besides."""
    abstract = concrete = 0
    for id, each in code.declarations.items():
        if each.kind not in (*_CLASSES, Kind.INTERFACE):
            continue
        members = code.members.get(id, [])
        methods = [member for member in members if member.kind in CALLABLE_KINDS]
        if each.kind is Kind.INTERFACE:
            abstract += bool(methods) or not (members or each.bases)  # the rest describe data
        elif methods and all(Trait.ABSTRACT in method.traits for method in methods):
            abstract += 1
        else:
            concrete += 1
    return abstract, concrete


def violations(code: Production, rules: Sequence[Rule]) -> list[Violation]:
    found = [each for rule in dict.fromkeys(rules) for each in _breaches(code, rule)]
    return sorted(found, key=lambda each: (each.file, each.line, each.target))


def _breaches(code: Production, rule: Rule) -> Iterator[Violation]:
    """Each forbidden import and call. Other edges count only between files that have neither."""
    joined, seen = set(), set()
    counted = EdgeKind.IMPORTS, EdgeKind.CALLS
    for kind in (*counted, EdgeKind.EXTENDS, EdgeKind.IMPLEMENTS, EdgeKind.REFERENCES):
        for source, target, other, line, _ in code.edges[kind]:
            file = code.file_of[source]
            if rule.from_pattern not in file or rule.to_pattern not in other or file == other:
                continue
            # A type that only happens to fit an interface does not depend on it.
            own = code.declarations.get(source)
            if kind is EdgeKind.IMPLEMENTS and not (own and own.bases):
                continue
            if (kind, source, target) not in seen and (
                kind in counted or (file, other) not in joined
            ):
                seen.add((kind, source, target))
                joined.add((file, other))
                yield Violation(rule.from_pattern, rule.to_pattern, kind.value, file, line, target)
