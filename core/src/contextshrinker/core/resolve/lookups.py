"""Names for what linking a file read, so that an edit relinks only the files that it can change.

A lookup is a checksum. Two that collide cost one needless relink, and nothing else.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from functools import lru_cache
from zlib import crc32

from contextshrinker.core.facts import Expression, FileFacts, Ref

ALL_MEMBERS = "*"
WILDCARDS = "*wildcards"
ALL_IMPORTS = "*imports"
NOTES = "*notes"
CALLS = "*calls"
_KEYS_PER_SEARCH = 20  # so many can be read in the time of one binary search
_recent = lru_cache(1 << 13)


def of_name(module: str, owner: str, name: str) -> int:
    return of_owner(module, owner) ^ of_word(name)


@_recent
def of_owner(module: str, owner: str) -> int:
    """The part of `of_name` that all the members of one owner share."""
    return key_of(f"{module}\0{owner}") * 0x9E3779B1 & 0xFFFFFFFF


@_recent
def of_word(name: str) -> int:
    """The part of `of_name` that all the declarations of one name share."""
    return key_of(name)


@_recent
def of_label(label: str) -> int:
    """Which files belong to a module, or hold a label."""
    return key_of(f"label\0{label}")


@_recent
def of_bearers(label: str) -> int:
    """Which declarations and extensions bear a label, and all that can be seen of each."""
    return key_of(f"bearers\0{label}")


@_recent
def of_path(path: str) -> int:
    """Whether a path exists, or which paths end so. A folder's ends in a slash."""
    return key_of(f"path\0{path}")


def of_folders(name: str) -> int:
    """Which folders have a name."""
    return key_of(f"folders\0{name}")


def of_top_level(name: str) -> int:
    """Which files declare, import or export a name."""
    return key_of(f"top level\0{name}")


def of_member(name: str) -> int:
    """Which declarations, in any file, have a member of a name."""
    return key_of(f"member\0{name}")


def top_level_names(facts: FileFacts) -> set[str]:
    declared = {declaration.name for declaration in facts.declarations if not declaration.owner}
    return declared | facts.imports.keys() | (facts.exports or {}).keys()


def of_file(path: str) -> int:
    """Anything at all in a file."""
    return key_of(f"file\0{path}")


def of_manifest(path: str) -> int:
    return key_of(f"manifest\0{path}")


def endings(path: str) -> set[str]:
    """A path's last part, and its last two."""
    steps = path.split("/")
    return {steps[-1], "/".join(steps[-2:])}


@lru_cache(1 << 12)
def folders(path: str) -> Sequence[str]:
    """The folders around a path, innermost first. Each ends in a slash; the root is empty."""
    steps = path.split("/")[:-1]
    return *["/".join(steps[:count]) + "/" for count in range(len(steps), 0, -1)], ""


def shared_depth(path: str, other: str) -> int:
    """How many folders two paths have in common, to choose the nearer of two files."""
    return len(set(folders(path)) & set(folders(other)))


def pack(lookups: Set[int]) -> bytes:
    return array("I", sorted(lookups)).tobytes()


def affected_by(changed: Set[int]) -> Callable[[bytes], bool]:
    """Tells, from the lookups in a file's links, whether it must be linked again."""

    def is_affected(packed: bytes) -> bool:
        made = memoryview(packed).cast("I")  # in order
        if len(changed) * _KEYS_PER_SEARCH >= len(made):
            return not changed.isdisjoint(made)
        last = len(made) - 1
        for key in changed:  # noqa: SIM110 (a generator takes twice as long)
            if made[bisect_left(made, key, 0, last)] == key:
                return True
        return False

    return is_affected


def changed_lookups(old: FileFacts | None, new: FileFacts | None) -> set[int]:
    """The lookups whose answers may differ now that a file has changed, come or gone."""
    shapes: dict[Expression, int] = {}
    before, after = _summary(old, shapes), _summary(new, shapes)
    changed = {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
    return changed | {of_file(facts.path) for facts in (old, new) if facts}


def _summary(facts: FileFacts | None, shapes: dict[Expression, int]) -> dict[int, list[object]]:
    """All that other files can learn from this one, by lookup. No line is in it."""
    summary: dict[int, list[object]] = defaultdict(list)
    if facts is None:
        return summary
    shape: list[int] = []  # equal for equal expressions, wherever they stand in either table
    for op, text, operands in facts.expressions:
        shape.append(
            shapes.setdefault((op, text, tuple([shape[i] for i in operands])), len(shapes))
        )

    def of(*refs: Ref) -> list[int]:
        return [shape[ref] for ref in refs]

    path, module = facts.path, facts.module
    for place in {path, *endings(path), *folders(path)}:
        summary[of_path(place)].append(True)
    for name in set(path.split("/")[:-1]):
        summary[of_folders(name)].append(True)
    for label in {module, *facts.labels()}:
        summary[of_label(label)].append(True)
    summary[of_manifest(path)].append(facts.manifest)
    wildcards = of(*facts.wildcard_imports), of(*facts.wildcard_exports), facts.exports is None
    summary[of_name(module, "", WILDCARDS)].append(wildcards)
    summary[of_name(module, "", ALL_IMPORTS)].append(of(*facts.imports.values()))
    for side, names in enumerate((facts.imports, facts.exports or {})):
        for name, ref in names.items():
            summary[of_name(module, "", name)].append((side, shape[ref]))
    for name in top_level_names(facts):
        summary[of_top_level(name)].append(True)
    for key, ref in facts.notes.items():
        summary[of_name(module, NOTES, key)].append(shape[ref])
    for function, calls in facts.calls_by_function().items():
        summary[of_name(module, CALLS, function)].append(of(*calls))
    for extension in facts.extensions:
        for label in facts.extension_labels(extension):
            summary[of_bearers(label)].append(
                (extension.members, extension.is_scoped, of(extension.target, *extension.bases))
            )
    for declared in facts.declarations:
        types = of(declared.type), of(*declared.type_parameters), of(*declared.bases)
        annotations = [(shape[mark.expression], mark.parameter) for mark in declared.annotations]
        seen = (
            declared.id,
            declared.kind,
            declared.traits,
            declared.labels,
            declared.flags,
            declared.signature,  # which frameworks read
            annotations,
            types,
        )
        summary[of_name(module, declared.owner, declared.name)].append(seen)
        summary[of_name(module, declared.owner, ALL_MEMBERS)].append(declared.id)
        summary[of_member(declared.name)].append(declared.id)
        for label in declared.labels:
            summary[of_bearers(label)].append((module, seen))
    return summary


def key_of(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))
