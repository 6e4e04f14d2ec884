"""Private functions that nothing calls or names. Any doubt keeps a function alive."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase

from contextshrinker.core.analysis.production import Production
from contextshrinker.core.analysis.tokens import Reading
from contextshrinker.core.facts import Declaration, Kind, Trait
from contextshrinker.core.language import Language, Privacy
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.registry import installed

_ORDINAL = re.compile(r"#\d+")
# A function may exist only for its comment, which goes into an API's specification.
_API_DOC = re.compile(r"@Router\s|@(?:openapi|swagger)\b|swagger:(?:route|operation)\b")
# A template with fewer letters, or with no fixed start, speaks only for its own file.
_TELLING_LETTERS = 3
_USED = """
MATCH (a:Symbol)-[]->(s:Symbol) WHERE s.is_private AND NOT s.is_test AND a.id <> s.id
RETURN DISTINCT s.id
"""
_UNRESOLVED = """
MATCH (s:Symbol)-[:UNRESOLVED]->(n:Name) WHERE n.id IN $names RETURN DISTINCT n.id, s.file
"""
_SHARED = """
MATCH (a:Symbol)-[]->(s:Symbol)
WHERE s.name IN $names AND s.kind IN ['method', 'property'] AND a.file <> s.file AND NOT a.is_test
RETURN DISTINCT s.name
"""
_NAMESAKES = """
MATCH (s:Symbol) WHERE s.name IN $names
RETURN s.name, s.file, s.line, s.kind IN ['variable', 'field', 'alias']
"""
_NAMESAKE_USES = """
MATCH (a:Symbol)-[r]->(s:Symbol) WHERE s.name IN $names
RETURN s.name, a.file, a.line + r.line_offset, false
"""


def bare(declaration: Declaration) -> str:
    return _word(declaration.name)


def _word(name: str) -> str:
    return name.lstrip(installed().sigils)


def _language(code: Production, id: str) -> Language:
    return installed().languages[code.snapshot.entries[code.file_of[id]].language]


def _privacy(code: Production, id: str) -> Privacy:
    return _language(code, id).privacy(code.declarations[id])


def unlinked(code: Production) -> dict[str, Declaration]:
    """The private functions for which the graph knows of no use, proven or possible."""
    graph = code.snapshot.graph()
    # Of two definitions of one name, in the branches of an `if`, a call may reach either.
    used = {_ORDINAL.sub("", id) for (id,) in graph.stream(_USED)}
    overriding = {each.source for each in code.edges[EdgeKind.OVERRIDES]}
    by_convention = _called_by_convention(code)
    found = {
        id: each
        for id, each in code.functions.items()
        if Trait.PRIVATE in each.traits
        and Trait.ENTRY not in each.traits
        and each.kind is not Kind.CONSTRUCTOR
        and id not in overriding
        and _ORDINAL.sub("", id) not in used
        and id not in by_convention
    }
    if not found:
        return found
    names = sorted({each.name for each in found.values()})
    possible = defaultdict(list)
    for name, file in graph.stream(_UNRESOLVED, names=names):
        possible[name].append(file)
    # Where other files call a method that is private by convention, another's may stand in.
    shared = {name for (name,) in graph.stream(_SHARED, names=names)}
    return {
        id: each
        for id, each in found.items()
        if not any(_may_name(code, file, id) for file in possible[each.name])
        and not (each.name in shared and _is_open_method(code, id))
        and not _API_DOC.search(code.heading(id))
    }


def unnamed(
    code: Production, suspects: dict[str, Declaration], readings: Iterable[Reading]
) -> list[str]:
    """Those suspects whose names are in no string, and in no code that the graph cannot explain."""
    if not suspects:
        return []
    graph, entries = code.snapshot.graph(), code.snapshot.entries
    names = sorted({each.name for each in suspects.values()})
    explained: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    aliases = set()  # where a namesake is declared that may be another name for a suspect
    for query in (_NAMESAKES, _NAMESAKE_USES):
        for name, path, line, is_value in graph.stream(query, names=names):
            explained[_word(name), path].add(line)
            if is_value:
                aliases.add((name, path, line))

    quoted: defaultdict[str, set[str]] = defaultdict(set)
    directed: set[str] = set()
    templates: defaultdict[str, set[str]] = defaultdict(set)  # by file, and by language
    mentions: defaultdict[str, Counter[tuple[str, int]]] = defaultdict(Counter)
    for reading in readings:
        directed |= reading.directed
        for name in reading.quoted:
            quoted[name].add(reading.path)
        for name, line in reading.identifiers:
            mentions[name][reading.path, line] += 1
        for template in reading.templates:
            is_telling = template[0] != "*" and sum(map(str.isalpha, template)) >= _TELLING_LETTERS
            templates[entries[reading.path].language if is_telling else reading.path].add(template)

    by_file, in_doubt = defaultdict(list), defaultdict(list)
    for name, places in mentions.items():
        for (file, line), times in places.items():
            by_file[name, file].append(((file, line), times))
            if not explained[name, file] or (times > 1 and (name, file, line) in aliases):
                in_doubt[name].append(((file, line), times))

    def is_named(id: str, each: Declaration) -> bool:
        name, path = bare(each), code.file_of[id]
        # In another file, a line counts only if nothing there bears the name, or it is an alias.
        for (file, line), times in [*by_file[name, path], *in_doubt[name]]:
            if times > 1 and (name, file, line) in aliases and _may_name(code, file, id):
                return True
            if file == path:
                is_own = each.start_line <= line <= each.end_line
                if not is_own and line not in explained[name, file]:
                    return True
            elif not explained[name, file] and _may_name(code, file, id):
                return True
        if Trait.LOCAL in each.traits:
            return path in quoted[name]
        if _privacy(code, id) == "sealed":
            is_quoted, patterns = path in quoted[name], templates[path]
        else:
            is_quoted = bool(quoted[name])
            patterns = templates[path] | templates[entries[path].language]
        return is_quoted or name in directed or any(fnmatchcase(name, p) for p in patterns)

    return [id for id, each in suspects.items() if not is_named(id, each)]


def _is_open_method(code: Production, id: str) -> bool:
    return code.declarations[id].kind is not Kind.FUNCTION and _privacy(code, id) == "convention"


def _may_name(code: Production, file: str, id: str) -> bool:
    """Whether code in a file can name a private function."""
    each, home, entries = code.declarations[id], code.file_of[id], code.snapshot.entries
    if file == home or Trait.LOCAL in each.traits:
        return file == home
    language, other = _language(code, id), installed().languages.get(entries[file].language)
    if other is None or other.platform != language.platform:
        return False
    if code.modules[home] in entries[file].labels or _privacy(code, id) == "package":
        return True
    is_enforced = language.resolver and not language.resolver.is_dynamic
    return not is_enforced and _privacy(code, id) != "sealed"


def _called_by_convention(code: Production) -> set[str]:
    """Methods that a caller may know by name alone: a user of an interface that lists one.

    If one is private only by convention, it may also be a library's base class.
    """
    foreign = _with_foreign_ancestors(code)
    promised = {
        member.name
        for id, members in code.members.items()
        if code.declarations[id].kind is Kind.INTERFACE
        for member in members
    }
    found = set()
    for id, function in code.functions.items():
        if Trait.PRIVATE in function.traits and function.kind is not Kind.FUNCTION:
            privacy = _privacy(code, id)
            is_promised = privacy in ("convention", "module") and function.name in promised
            is_hook = privacy == "convention" and code.owners.get(id) in foreign
            if privacy == "none" or is_promised or is_hook:
                found.add(id)
    return found


def _with_foreign_ancestors(code: Production) -> set[str]:
    """The types that inherit from one that is not in the repository, or are mixed in with one."""
    parents = [
        each for kind in (EdgeKind.EXTENDS, EdgeKind.IMPLEMENTS) for each in code.edges[kind]
    ]
    known = Counter(each.source for each in parents)
    found = {
        id
        for id, each in code.declarations.items()
        if each.kind in (Kind.CLASS, Kind.ENUM) and len(each.bases) > known[id]
    }
    while heirs := {each.source for each in parents if each.target in found} - found:
        found |= heirs
    while mixins := {each.target for each in parents if each.source in found} - found:
        found |= mixins
    return found
