"""Finds the symbols that a user means by a name."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS, Kind, Trait
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import Symbol
from contextshrinker.core.query.edges import neighbors
from contextshrinker.core.query.routes import handlers_of
from contextshrinker.core.query.symbols import (
    bearing,
    columns,
    declaration_of,
    in_order,
    innermost,
    same_platform,
    symbols_in,
    to_symbol,
    top_level,
    word_of,
)
from contextshrinker.core.registry import installed
from contextshrinker.core.search.frames import frames_in
from contextshrinker.core.text import whole_word, with_receiver
from contextshrinker.core.workspace.kinds import CODE, extension
from contextshrinker.core.workspace.root import relative_path
from contextshrinker.core.workspace.scan import explain

_LONGEST_NAME = 2000
_SUGGESTIONS = 5
_LINES_OF_DESCENT = [EdgeKind.EXTENDS], [EdgeKind.EXTENDS, EdgeKind.IMPLEMENTS]
_BY_ID = f"MATCH (s:Symbol {{id: $id}}) RETURN {columns('s')}"
_SIMILAR = """
MATCH (n:Name) WHERE abs(size(n.id) - size($name)) <= $slack OR lower(n.id) CONTAINS $name
WITH n, levenshtein(lower(n.id), $name) AS distance
WHERE (distance <= $slack OR lower(n.id) CONTAINS $name) AND EXISTS { MATCH (n)<-[:NAMED]-() }
RETURN n.id ORDER BY distance, n.id LIMIT 5
"""


class UnknownNameError(ContextShrinkerError):
    """Nothing is declared under a name. The message gives the nearest ones."""


def find(snapshot: Snapshot, name: str) -> list[Symbol]:
    """Every namesake, for a bare or qualified name, an ID, a file, `path:line` or a route."""
    name = clean(name, "name").strip("`'\" ")
    name = re.sub(r"(?<=\S) :\d[-,+\d]*$", "", name)  # the lines that a reply prints beside it
    for way in (_at_line, _in_file, handlers_of, _named, _files, _as_spelt):
        if found := way(snapshot, name):
            return sorted(_defined(snapshot, found) if way is _named else found, key=in_order)
    _refuse_file_without_symbols(snapshot, name)
    bare = _parts(name.rpartition("::")[2])[-1]
    nearest = sorted(bearing(snapshot, bare), key=in_order) or [
        symbol
        for (similar,) in snapshot.graph().run(_SIMILAR, name=bare.lower(), slack=len(bare) // 3)
        for symbol in sorted(bearing(snapshot, similar), key=in_order)[:2]
    ]
    note = _where_it_stands(snapshot, bare) or outside_graph(snapshot)
    advice = note or "Search by words instead, or grep if it comes from a dependency."
    if nearest and bare:
        advice = f"{note} Nearest:" + "".join(f"\n  {each.id}" for each in nearest[:_SUGGESTIONS])
    raise UnknownNameError(f"No symbol is named {name[:200]!r}. {advice.lstrip()}")


def find_listed(snapshot: Snapshot, text: str) -> list[Symbol]:
    """As `find`, for a name or else for several with commas between them."""
    try:
        return find(snapshot, text)
    except UnknownNameError:
        names = re.split(r",(?![^(]*\))", _without_type_arguments(text))
        return [symbol for name in names for symbol in find(snapshot, name)]


def outside_graph(snapshot: Snapshot) -> str:
    """Says which code no plugin reads, so that its absence from a reply is not taken as proof."""
    kinds = ", ".join(snapshot.kinds_without_plugin)
    return kinds and f"No plugin reads the {kinds} files: only search_code and grep cover them."


def _where_it_stands(snapshot: Snapshot, word: str) -> str:
    """A name that the graph lacks may stand in a file that it could not read in full."""
    paths = snapshot.holders([word])[word] if word else []
    for path in sorted(paths, key=lambda each: not snapshot.entries[each].has_syntax_errors):
        entry = snapshot.entries[path]
        is_unread = entry.has_syntax_errors or (not entry.is_source and extension(path) in CODE)
        if is_unread and whole_word(word).search(snapshot.text(path)):
            why = "has a syntax error" if entry.has_syntax_errors else "no plugin reads"
            return f"{path} holds the word, but {why}{'' if entry.is_source else ' it'}."
    return ""


def clean(text: str, what: str) -> str:
    """A user's words, fit to be a parameter of a query."""
    text = text.strip().encode(errors="replace").decode().replace("\0", "?")
    if not text:
        raise ContextShrinkerError(f"The {what} is empty. Give one, such as `Store.open`.")
    if len(text) > _LONGEST_NAME:
        raise ContextShrinkerError(f"The {what} is over {_LONGEST_NAME} characters. Shorten it.")
    return text


def matching_files(snapshot: Snapshot, path: str) -> list[str]:
    """The file at a path, or else those whose paths end with it."""
    path = relative_path(snapshot.folder.root, path)
    if path in snapshot.entries:
        return [path]
    return [each for each in snapshot.entries if each.endswith(f"/{path}")]


def _refuse_file_without_symbols(snapshot: Snapshot, name: str) -> None:
    root, path = snapshot.folder.root, name.partition(":")[0]
    if "/" in path and os.path.isdir(root / path):
        raise UnknownNameError(f"{path} is a folder. Ask for its structure, or name a file in it.")
    if not os.path.isfile(root / path):
        return
    path = relative_path(root, path)
    if (entry := snapshot.entries.get(path)) and entry.is_source:
        return
    verdict = explain(root, installed(), path)
    if verdict.included and not (entry and entry.skipped):
        raise UnknownNameError(f"{path} has no symbols: no plugin reads it. Search it, or grep.")
    raise UnknownNameError(f"{path} is not indexed: {entry.skipped if entry else verdict.reason}.")


def lines_asked(snapshot: Snapshot, name: str) -> tuple[int, ...]:
    """The line of `path:12` or of a stack frame, or the first and last of `path:12-40`."""
    _, lines = _place(snapshot, name.strip("`'\" "))
    return lines


def _place(snapshot: Snapshot, name: str) -> tuple[list[str], tuple[int, ...]]:
    place = re.fullmatch(r"(\S.*?)(?::|#L)(\d{1,9})(?:-L?(\d{1,9})|:\d+)?", name)
    if place and "::" not in name:
        with suppress(ContextShrinkerError):  # a path of another machine is read as a frame's
            if files := matching_files(snapshot, place[1]):
                return files, tuple(sorted(int(each) for each in place.groups()[1:] if each))
    for frame in frames_in(name, snapshot.entries):
        last = [int(place[3])] if place and place[3] else []
        return [frame.file], (frame.line, *last)
    return [], ()


def _at_line(snapshot: Snapshot, name: str) -> list[Symbol]:
    """The innermost declaration that holds all the lines, or else the file."""
    files, lines = _place(snapshot, name)
    files = [path for path in files if not snapshot.entries[path].skipped]
    if files and all(snapshot.entries[path].lines < lines[0] for path in files):
        last = snapshot.entries[files[0]].lines
        raise UnknownNameError(f"{files[0]} ends at line {last}, before line {lines[0]}.")
    found = []
    for path in files:
        inside = symbols_in(snapshot, path) if snapshot.entries[path].is_source else []
        around = [each for each in inside if each.end_line >= lines[-1]]
        found.append(innermost(around, lines[0]) or top_level(snapshot, path))
    return found


def _in_file(snapshot: Snapshot, name: str) -> list[Symbol]:
    """For an ID, whose path may be shortened, or the path of a file."""
    if "::" in name and (rows := snapshot.graph().run(_BY_ID, id=name)):
        return [to_symbol(rows[0])]
    if name in snapshot.entries and snapshot.entries[name].graph:
        return [top_level(snapshot, name)]
    place = re.fullmatch(r"(.+?\.\w+)(?:::?(.+))?", name)
    if not place or not (place[2] or "/" in name):
        return []
    files = [path for path in matching_files(snapshot, place[1]) if snapshot.entries[path].graph]
    if not place[2]:
        return [top_level(snapshot, path) for path in files]
    inside = [each for each in _named(snapshot, place[2]) if each.file in files]
    return [each for each in inside if each.name == place[2]] or inside


def _as_spelt(snapshot: Snapshot, name: str) -> list[Symbol]:
    """What `volumeService.mount` means in the places where the code has just those words."""
    *qualifiers, bare = _parts(name)
    candidates = bearing(snapshot, bare) if qualifiers and qualifiers[-1] else []
    if not candidates:
        return []
    receiver = qualifiers[-1].lstrip(installed().sigils)
    spelling = re.compile(rf"\b{re.escape(receiver)}\s*[?!]?(?:\.|->|::)\s*{re.escape(bare)}\b")
    word = whole_word(bare)

    def spells(line: str) -> bool:
        """If the word stands there in another way too, the edge may be that one's."""
        return bool(spelling.search(line)) and not word.search(spelling.sub("", line))

    files = set(snapshot.holders([receiver])[receiver])
    users = neighbors(snapshot, candidates, [EdgeKind.CALLS, EdgeKind.REFERENCES], incoming=True)
    lines_of = cache(lambda path: snapshot.text(path).split("\n"))
    return [
        symbol
        for symbol in candidates
        if any(
            spells(with_receiver(lines_of(user.symbol.file), line))
            for user in users[symbol.id]
            if user.symbol.file in files
            for line in user.lines
        )
    ]


def _files(snapshot: Snapshot, name: str) -> list[Symbol]:
    """For a file's bare name, or a module's dotted one."""
    module = "/" + name.replace(".", "/")
    return [
        top_level(snapshot, path)
        for path, entry in (snapshot.entries.items() if "." in name else ())
        if entry.graph
        and (path.endswith(f"/{name}") or f"/{path.rpartition('.')[0]}".endswith(module))
    ]


def _named(snapshot: Snapshot, name: str) -> list[Symbol]:
    *qualifiers, bare = _parts(name)
    found = _qualified(snapshot, qualifiers, bare) or _inherited(snapshot, qualifiers, bare)
    for language, other in _stand_ins(bare) if bare else ():
        found = found or [
            symbol
            for symbol in _qualified(snapshot, qualifiers, other)
            if same_platform(snapshot.entries[symbol.file].language, language)
        ]
    if not found and bare == "new" and qualifiers:  # as Ruby calls a constructor
        found = _constructors(snapshot, qualifiers)
    while not found and "::" in name and len(qualifiers) > 1 and qualifiers[0].islower():
        del qualifiers[0]  # a namespace or a crate, which is no part of a name
        found = _qualified(snapshot, qualifiers, bare)
    if overload := re.search(r"(\([^()]*\)|#\d+)$", _respelt(name)):
        suffix = _parameter_types(overload[1])
        exact = [each for each in found if each.id.replace(" ", "").endswith(suffix)]
        found = exact or found
    # A constructor that is named after its class is not another meaning of the class's name.
    owners = {(each.file, f"{each.name}.{bare}") for each in found}
    return [e for e in found if e.kind != Kind.CONSTRUCTOR or (e.file, e.name) not in owners]


def _constructors(snapshot: Snapshot, names: list[str]) -> list[Symbol]:
    """Those of a type, or else the type itself."""
    types = [e for e in _qualified(snapshot, names[:-1], names[-1]) if e.kind in TYPE_KINDS]
    constructors = [
        member
        for owner in types
        for member in symbols_in(snapshot, owner.file)
        if member.kind == Kind.CONSTRUCTOR and member.name.rpartition(".")[0] == owner.name
    ]
    return constructors or types


def _defined(snapshot: Snapshot, found: list[Symbol]) -> set[Symbol]:
    """A name means a definition rather than its prototype, which nothing calls."""
    functions = [symbol for symbol in found if symbol.kind in CALLABLE_KINDS]
    users = neighbors(snapshot, functions, [EdgeKind.REFERENCES], incoming=True)
    meant, replaced = set(found), set()
    for function in functions:
        word = word_of(function)
        twins = {user.symbol for user in users[function.id] if word_of(user.symbol) == word}
        declaration = twins and declaration_of(snapshot, function.file, function.id)
        if declaration and Trait.PROTOTYPE in declaration.traits:
            meant |= twins
            replaced |= {function} - twins
    return meant - replaced


def _stand_ins(bare: str) -> Iterator[tuple[str, str]]:
    """Each with its language. A shell takes a sigil away, and so does some syntax."""
    for name, language in installed().languages.items():
        for other in [*(sigil + bare for sigil in language.sigils), *language.stand_ins(bare)]:
            yield name, other


def _respelt(name: str) -> str:
    name = _without_type_arguments(name)
    for language in installed().languages.values():
        for pattern, replacement in language.spellings:
            name = re.sub(pattern, replacement, name)
    return name


def _qualified(snapshot: Snapshot, qualifiers: list[str], bare: str) -> list[Symbol]:
    found = bearing(snapshot, bare)
    if not qualifiers:
        return found
    dotted = f".{'.'.join(qualifiers)}.{bare}"
    if owned := [each for each in found if f".{each.name}".endswith(dotted)]:
        return owned
    # A folder that is named after a type does not stand in for it.
    last = qualifiers[-1]
    if any(each.kind in TYPE_KINDS for each in bearing(snapshot, last)):
        found = [e for e in found if last in e.name.split(".") or f"/{last}." in f"/{e.file}"]
    return [each for each in found if _lies_in(each, qualifiers)]


def _inherited(snapshot: Snapshot, qualifiers: list[str], bare: str) -> list[Symbol]:
    """The nearest declaration up each line of a type's ancestors, classes before interfaces."""
    owners = _qualified(snapshot, qualifiers[:-1], qualifiers[-1]) if qualifiers else []
    members = bearing(snapshot, bare) if owners else []
    for kinds in _LINES_OF_DESCENT if members else ():
        level = [each for each in owners if each.kind in TYPE_KINDS]
        seen, found = set[Symbol](), list[Symbol]()
        while level:
            parents = neighbors(snapshot, level, kinds, incoming=False).values()
            fresh = {each.symbol for listed in parents for each in listed} - seen
            seen |= fresh
            level = []
            for parent in fresh:
                own = [each for each in members if each.id.rpartition(f".{bare}")[0] == parent.id]
                found += own
                level += [] if own else [parent]
        if found:
            return found
    return []


def _parts(name: str) -> list[str]:
    """`pkg.(*Store).Open()`, `Store#open`, `Shop\\Store::open` or a signature, as plain names."""
    name = _respelt(name)
    words = re.sub(r"\([^()]*\)", "()", name).split()
    if any("," in word for word in words):
        return [name]  # a list, of which no part may pass for the whole
    word = next((each for each in words if re.search(r"\w\(", each)), words[-1] if words else "")
    return re.split(r"\.|::|->|\\|(?<=\w)#", re.sub(r"\(\):?$|\(\)|#\d+|^\\", "", word))


def _without_type_arguments(text: str) -> str:
    while (plain := re.sub(r"(?<=\w)<[^<>]*>", "", text)) != text:
        text = plain
    return text


def _parameter_types(written: str) -> str:
    """`(List all, int count)` as an ID has it: `(List,int)`."""
    return re.sub(r"(?<=[\w\]])\s+\w+\s*(?=[,)])|\s", "", written)


def _lies_in(symbol: Symbol, qualifiers: list[str]) -> bool:
    """Whether the qualifiers are among its folders, its file and its owners, in that order."""
    stem = symbol.file.rpartition(".")[0]
    steps = iter([*stem.split("/"), *symbol.name.split(".")[:-1]])
    return all(qualifier in steps for qualifier in qualifiers)
