"""Names a value by the way that leads to it from a library, which need not be installed.

An origin is a dotted name, with `()` for a call or an instance. In

    from fastapi import APIRouter as Router
    class Api(Router): ...
    def wire(api: Api): api.get("/")

the callee's origin is `fastapi.APIRouter().get`. A value can have several origins, or none.

- A name that nothing declares is its own origin, as `fetch` is, and also that of each library
  from which the file imports everything.
- A class of ours has the origins of its bases, and a function those of its decorators' results.
- A member of a value that is wholly unknown starts with `?`, as in `?.get`.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS, Kind, Op, Trait, unmarked
from contextshrinker.core.frameworks.tracing import CALLS, Place, declaration, places_of, trail
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.resolver import Resolver
from contextshrinker.core.resolve.values import (
    NULL,
    OUTSIDE,
    Distance,
    Entity,
    External,
    Instance,
    Module,
    Symbol,
    Value,
    alternatives,
)

MAX_ORIGINS = 24
UNKNOWN_OWNER = "?"
_OF_NO_LIBRARY = frozenset({Op.UNKNOWN, Op.NULL, Op.BUILTIN, Op.STRING, Op.CONCAT})
_SEPARATORS = re.compile(r"\\|::")
_CHOICE = re.compile(r"\{([^{}]*)\}")


def origins(place: Place) -> tuple[str, ...]:
    if place.given is None and place.op in _OF_NO_LIBRARY:
        return ()
    return _origins(place.unit.resolver, place) or ()


@remembered
def _origins(resolver: Resolver, start: Place) -> tuple[str, ...]:
    found = dict.fromkeys([origin for place in trail(start) for origin in _spelt(place)])
    if not found or next(iter(found)).startswith(UNKNOWN_OWNER):
        found |= dict.fromkeys(_evaluated(resolver.settle(start.named())))
    return tuple(found)[:MAX_ORIGINS]


def _spelt(place: Place) -> Iterable[str]:
    """What one place on a trail says by itself."""
    if place.symbol:
        return _of_symbol(place.symbol)
    op, text, _ = place.expression
    if op in CALLS:
        return _called(place.operand(0))
    if op in (Op.INSTANCE, Op.THIS, Op.SUPER):
        return map(_instance, origins(place.operand(0)))
    if op == Op.CLASS_OF:
        return [origin.removesuffix("()") for origin in origins(place.operand(0))]
    if op not in (Op.MODULE, Op.NAME, Op.MEMBER):
        return ()
    named = place.named()
    if places_of(named) or (type(named) is Module and _is_ours(place, named)):
        return ()
    if op == Op.MODULE:
        return [*_evaluated(named), *map(_dotted, text.split())]
    if op == Op.NAME:
        return _free_name(place, unmarked(text))
    return _member(place, unmarked(text), named)


def _is_ours(place: Place, module: Module) -> bool:
    resolver = place.unit.resolver
    return resolver.is_file(module.key) or bool(resolver.paths_of(module.key))


def _called(callee: Place) -> Iterable[str]:
    """A call of a function of ours has the origins of its result, which is further on the trail."""
    symbols = [place.symbol for place in trail(callee) if place.symbol]
    if any(symbol.kind in CALLABLE_KINDS for symbol in symbols):
        return ()
    return [f"{origin}()" for origin in origins(callee)]


def _free_name(place: Place, name: str) -> Iterator[str]:
    resolver, unit = place.unit.resolver, place.unit
    _, text, scopes = place.expression
    if resolver.imported(unit, text):
        return  # the trail goes on to the import
    yield name
    for ref in resolver.wildcards_of(unit):
        yield from (f"{origin}.{name}" for origin in origins(place.at(ref)))
    for ref in scopes:  # it may be inherited
        yield from (f"{_instance(origin)}.{name}" for origin in origins(place.at(ref)))
    yield from _evaluated(place.named())


def _member(place: Place, name: str, named: Value) -> Iterable[str]:
    owner, resolver = place.operand(0), place.unit.resolver
    owners = origins(owner)
    if name in resolver.whole_exports and any(step.op == Op.MODULE for step in trail(owner)):
        return owners or _evaluated(named)
    if owners:
        return [f"{origin}.{name}" for origin in owners]
    if named is None or resolver.settle(owner.named()) is None:
        return [f"{UNKNOWN_OWNER}.{name}"]
    return _evaluated(named)  # as when a module of ours passes on what it imports


def _of_symbol(symbol: Symbol) -> Iterator[str]:
    unit, declared = symbol.unit, symbol.declaration
    if unit.library:
        yield f"{_dotted(unit.library)}.{declared.qualified_name}"
    if symbol.kind in TYPE_KINDS:
        for ref in declared.bases:
            yield from (origin.removesuffix("()") for origin in origins(Place(unit, ref)))
    elif symbol.kind in CALLABLE_KINDS:
        if is_left_to_others(symbol):
            yield f"{UNKNOWN_OWNER}.{symbol.name}"
        for annotation in declared.annotations:
            if not annotation.parameter:
                yield from map(_instance, origins(Place(unit, annotation.expression)))


def is_left_to_others(method: Symbol) -> bool:
    """Whether a class or a mixin has a method with no body, which a library may well provide."""
    if Trait.ABSTRACT not in method.declaration.traits:
        return False
    owner = method.unit.resolver.owner_of(method)
    return owner is not None and owner.kind is not Kind.INTERFACE


def _evaluated(value: Value) -> list[str]:
    """What the evaluator knows, where it goes a way that the trail cannot, as through generics."""
    found: list[str] = []
    for option in alternatives(value):
        if type(option) is Instance:
            found += map(_instance, origins(declaration(option.symbol)))
        elif type(option) is Entity and option.symbols[0].unit.library:
            found += _of_symbol(option.symbols[0])
        elif type(option) is External and option != NULL and option.name[:1] not in OUTSIDE.name:
            name = _dotted(option.name)
            found += [name, f"{name}()"] if option.distance is Distance.VALUE else [name]
    return found


def _instance(origin: str) -> str:
    return origin if origin.endswith("()") else f"{origin}()"


def _dotted(name: str) -> str:
    return unmarked(_SEPARATORS.sub(".", name).lstrip("."))


def last_name(origin: str) -> str:
    return origin.rpartition(".")[2]


@cache
def spellings(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """Patterns with each choice, such as `{get,post}`, written out."""
    found: list[str] = []
    for pattern in patterns:
        if choice := _CHOICE.search(pattern):
            before, after = pattern[: choice.start()], pattern[choice.end() :]
            found += spellings(tuple(before + word + after for word in choice[1].split(",")))
        else:
            found.append(pattern)
    return tuple(found)


@cache
def compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """In a pattern, `*` is any text, and `{a,b}` is either word."""
    syntax = {"*": ".*", "{": "(?:", ",": "|", "}": ")"}
    return re.compile("|".join("".join(syntax.get(c) or re.escape(c) for c in p) for p in patterns))


def matches(place: Place, patterns: tuple[str, ...]) -> bool:
    return any(map(compiled(patterns).fullmatch, origins(place)))
