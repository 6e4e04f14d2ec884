"""How a plugin describes a framework: a class whose methods are rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum, auto
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, TypeVar

from msgspec import Struct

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


class Trigger(IntEnum):
    CALL = auto()
    ANNOTATION = auto()
    SUBCLASS = auto()
    FILE = auto()
    QUERY = auto()
    MEANING = auto()


class Rule(Struct, eq=False):
    trigger: Trigger
    patterns: tuple[str, ...]
    framework: Framework
    name: str
    run: Callable[..., Any]


def _rule(trigger: Trigger, patterns: tuple[str, ...]) -> Callable[[Method], Method]:
    is_by_name = trigger in (Trigger.CALL, Trigger.ANNOTATION, Trigger.MEANING)
    if is_by_name and any("*" in pattern.rpartition(".")[2] for pattern in patterns):
        raise ValueError(f"the last name of a pattern must be spelt out: {patterns}")

    def mark(method: Method) -> Method:
        vars(method).setdefault("rules", []).append((trigger, patterns))
        return method

    return mark


def on_call(*patterns: str) -> Callable[[Method], Method]:
    """The rule gets the `Site` of each call whose callee has such an origin.

    In a pattern, `*` is any text and `{a,b}` is either word. The last name must be spelt out.
    """
    return _rule(Trigger.CALL, patterns)


def on_annotation(*patterns: str) -> Callable[[Method], Method]:
    """The rule gets the `Site` of each such decorator or annotation, with its `target`."""
    return _rule(Trigger.ANNOTATION, patterns)


def on_subclass(*patterns: str) -> Callable[[Method], Method]:
    """The rule gets the `Site` of each type that has such an ancestor."""
    return _rule(Trigger.SUBCLASS, patterns)


def on_file(path: str = "") -> Callable[[Method], Method]:
    """The rule gets the `Code` of each file in whose path a regular expression is found."""
    return _rule(Trigger.FILE, (path,))


def on_query(query: str, *, mentions: str) -> Callable[[Method], Method]:
    """The rule gets each `Match` of a tree-sitter query, in the files that hold some text."""
    return _rule(Trigger.QUERY, (query, mentions))


def means(*patterns: str) -> Callable[[Method], Method]:
    """The rule gets the `Term` of each such call of a library, and returns what it stands for.

    That is another term, a text, a value of the evaluator's, or None for nothing special.
    """
    return _rule(Trigger.MEANING, patterns)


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
        return [found for rule in code.due.get(self, ()) for found in code.run(rule)]

    @cached_property
    def rules(self) -> list[Rule]:
        return [
            Rule(trigger, patterns, self, f"{self.name}.{name}", getattr(self, name))
            for name in dir(type(self))
            if callable(method := getattr(type(self), name))
            for trigger, patterns in getattr(method, "rules", ())
        ]

    @property
    def queries(self) -> list[tuple[str, str, str]]:
        rules = [rule for rule in self.rules if rule.trigger is Trigger.QUERY]
        return [(rule.name, rule.patterns[0], rule.patterns[1]) for rule in rules]
