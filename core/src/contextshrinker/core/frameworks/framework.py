"""How a plugin describes a framework: a class whose methods are rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias, TypeVar

from contextshrinker.core.hookspecs import hookimpl
from contextshrinker.core.links import Link
from contextshrinker.core.ports import Port

if TYPE_CHECKING:
    from contextshrinker.core.frameworks.code import Code
    from contextshrinker.core.frameworks.terms import Term
    from contextshrinker.core.resolve.resolver import Resolver
    from contextshrinker.core.resolve.values import Unit, Value

Found: TypeAlias = Iterable[Link | Port]
"""What a rule yields."""
Method = TypeVar("Method", bound=Callable[..., Any])
CALL, ANNOTATION, SUBCLASS, FILE, QUERY, MEANING = range(6)


class Rule(NamedTuple):
    kind: int
    patterns: tuple[str, ...]
    name: str
    run: Callable[..., Any]


def _rule(kind: int, patterns: tuple[str, ...]) -> Callable[[Method], Method]:
    def mark(method: Method) -> Method:
        vars(method).setdefault("rules", []).append((kind, patterns))
        return method

    return mark


def on_call(*patterns: str) -> Callable[[Method], Method]:
    """The rule gets the `Site` of each call whose callee has such an origin.

    In a pattern, `*` is any text and `{a,b}` is either word. The last name must be spelt out.
    """
    return _rule(CALL, patterns)


def on_annotation(*patterns: str) -> Callable[[Method], Method]:
    """The rule gets the `Site` of each such decorator or annotation, with its `target`."""
    return _rule(ANNOTATION, patterns)


def on_subclass(*patterns: str) -> Callable[[Method], Method]:
    """The rule gets the `Site` of each type that has such an ancestor."""
    return _rule(SUBCLASS, patterns)


def on_file(path: str = "") -> Callable[[Method], Method]:
    """The rule gets the `Code` of each file in whose path a regular expression is found."""
    return _rule(FILE, (path,))


def on_query(query: str, *, mentions: str) -> Callable[[Method], Method]:
    """The rule gets each `Match` of a tree-sitter query, in the files that hold some text."""
    return _rule(QUERY, (query, mentions))


def means(*patterns: str) -> Callable[[Method], Method]:
    """The rule gets the `Term` of each such call of a library, and returns what it stands for.

    That is another term, a text, a value of the evaluator's, or None for nothing special.
    """
    return _rule(MEANING, patterns)


class Framework:
    """Subclass it, mark its rules, and give an instance from `register_frameworks`."""

    name: ClassVar[str]
    languages: ClassVar[tuple[str, ...]]
    """The names of the languages whose files it reads."""
    stubs: ClassVar[Mapping[str, Path]] = {}
    """For a library's module, a file that declares some of its names, as `Language.builtins`."""

    def member(self, resolver: Resolver, owner: Value, name: str) -> Term | Value:
        """A member that nothing declares, such as a generated accessor. Check the name first."""
        return None

    def free_name(self, resolver: Resolver, unit: Unit, name: str) -> Term | Value:
        """A name that a file neither declares nor imports."""
        return None

    def argument(self, function: Term, name: str, default: Term) -> Term | Value:
        """What is injected for a parameter whose type is not written."""
        return None

    @hookimpl
    def resolve_edges(self, code: Code) -> list[Link | Port]:
        return list(self._found(code))

    @cached_property
    def rules(self) -> list[Rule]:
        return [
            Rule(kind, patterns, f"{self.name}.{name}", getattr(self, name))
            for name in dir(type(self))
            if callable(method := getattr(type(self), name))
            for kind, patterns in getattr(method, "rules", ())
        ]

    @property
    def queries(self) -> list[tuple[str, str, str]]:
        rules = [rule for rule in self.rules if rule.kind == QUERY]
        return [(rule.name, rule.patterns[0], rule.patterns[1]) for rule in rules]

    def _found(self, code: Code) -> Iterator[Link | Port]:
        for rule in self.rules:
            yield from code.run(rule)
