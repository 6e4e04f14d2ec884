"""Reads the JSON of `package.json` and `tsconfig.json`. Any value may have the wrong type."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

Json = Mapping[str, Any]

_STRING = r'("(?:\\.|[^"\\])*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])")
_BUILT = re.compile(
    r"^(?:\./)?(?:dist|lib|build|out)/(?:(?:esm|cjs|es|types|commonjs|src)/)?"
    r"(.*?)(?:(?:\.d)?\.[cm]?[jt]sx?)?$"
)
_DEPENDENCIES = ("optionalDependencies", "peerDependencies", "devDependencies", "dependencies")
_OTHER_PLATFORMS = frozenset(
    {"browser", "bun", "deno", "edge-light", "react-native", "react-server", "worker", "workerd"}
)


def parse(text: str) -> Json:
    """A manifest, which may have comments and trailing commas. A broken one says nothing."""
    for noise in (_COMMENT, _TRAILING_COMMA):
        text = noise.sub(lambda found: found[1] or "", text)
    try:
        return table(json.loads(text))
    except ValueError:
        return {}


def table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """All the strings in a value, in order."""
    return [text for text, _ in _with_conditions(value, ())]


def dependencies(package: Json) -> Json:
    return {
        name: version
        for section in _DEPENDENCIES
        for name, version in table(package.get(section)).items()
    }


def match(patterns: object, name: str) -> tuple[object, str]:
    """The entry for a name in a table such as `paths` or `exports`, and what its `*` stands for.

    The name itself wins, and then the pattern with the longest prefix.
    """
    entries = table(patterns)
    if name in entries:
        return entries[name], "*"
    for length, endings in _wildcards(tuple(entries)):
        before, rest = name[:length], name[length:]
        for after in endings.get(before, ()):
            if rest.endswith(after):
                return entries[f"{before}*{after}"], rest.removesuffix(after)
    return None, ""


@lru_cache(256)
def _wildcards(patterns: tuple[str, ...]) -> list[tuple[int, dict[str, list[str]]]]:
    """What follows the `*` by what precedes it, for each length of that, the longest first."""
    by_length: dict[int, dict[str, list[str]]] = {}
    for before, star, after in (pattern.partition("*") for pattern in patterns):
        if star:
            by_length.setdefault(len(before), {}).setdefault(before, []).append(after)
    return sorted(by_length.items(), reverse=True)


def targets(patterns: object, name: str, *, is_required: bool = False) -> list[str]:
    """What such a table gives for a name. Conditions that the import meets come first."""
    entry, wildcard = match(patterns, name)
    unmet = _OTHER_PLATFORMS | {"import" if is_required else "require"}
    leaves = sorted(_with_conditions(entry, ()), key=lambda leaf: len(unmet.intersection(leaf[1])))
    return [target.replace("*", wildcard) for target, _ in leaves]


def entry_points(package: Json, subpath: str, *, is_required: bool) -> list[str]:
    """The files that may stand behind `.` or `./inner` of a package, likeliest first."""
    exports = package.get("exports")
    if not any(key.startswith(".") for key in table(exports)):
        exports = {".": exports}
    entries = targets(exports, subpath, is_required=is_required)
    if subpath == ".":
        code = ("main", "module") if is_required else ("module", "main")
        entries += strings([package.get(field) for field in ("source", *code, "types")])
    return [*sources_first(entries), f"src/{subpath}", subpath]


def sources_first(entries: list[str]) -> list[str]:
    """Puts sources before what is built from them, and code before types."""
    entries = sorted(entries, key=lambda entry: ".d." in entry)
    return [*(_BUILT.sub(r"src/\1", entry) for entry in entries if _BUILT.match(entry)), *entries]


def _with_conditions(value: object, keys: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    if isinstance(value, str):
        yield value, keys
    elif isinstance(value, list):
        for item in value:
            yield from _with_conditions(item, keys)
    else:
        for key, item in table(value).items():
            yield from _with_conditions(item, (*keys, key))
