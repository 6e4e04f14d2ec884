"""What several of PHP's frameworks need."""

import posixpath
from collections.abc import Iterator

from contextshrinker.core import (
    HOLE,
    Code,
    Kind,
    Op,
    Resolver,
    Role,
    Site,
    Term,
    folders,
    remembered,
)
from contextshrinker.core import values as v


def facade(name: str) -> str:
    """The pattern of a facade of Laravel's, which also has a global alias."""
    return f"{{illuminate.support.facades.,}}{name}"


def class_named(near: Term, name: str) -> Term | None:
    """The class of ours with a full name."""
    label = "\\" + name.lower().lstrip("\\")
    found = near.resolver.nearest_labelled(label, near.unit)
    return Term.of(found[0]) if found else None


def function_named(near: Term, name: str) -> Term | None:
    """The function of ours with a full name. Its label is a class's with a mark."""
    return class_named(near, f"{name}()")


def method(class_: Term, *names: str) -> Term:
    """The first of some methods that a class has."""
    found = [class_.get(f"{name}()") for name in names]
    return next(filter(None, found), found[0])


@remembered
def descends(resolver: Resolver, symbol: v.Symbol, ancestor: str) -> bool:
    """Whether a class, of ours or in a stub, is or extends the library's class with a label."""
    for base in resolver.lineage(v.Instance(symbol)):
        if isinstance(base, v.Instance) and ancestor in base.symbol.declaration.labels:
            return True
        if isinstance(base, v.External) and base.name == ancestor:
            return True
    return False


def member_uses(code: Code, role: Role, ancestor: str) -> Iterator[tuple[Site, v.Symbol]]:
    """Each use of a member of a class that descends from a library's, with that class."""
    expressions = code.unit.expressions
    for use in code.unit.facts.uses:
        if use.role is role and expressions[use.expression][0] == Op.MEMBER:
            class_ = class_in(code.value(expressions[use.expression][2][0]))
            if class_ and descends(code.resolver, class_, ancestor):
                yield code.site(use), class_


def class_in(value: v.Value) -> v.Symbol | None:
    """The class that a value is, or is an instance of."""
    if isinstance(value, v.Instance):
        return value.symbol
    if isinstance(value, v.Entity) and value.symbols[0].kind is Kind.CLASS:
        return value.symbols[0]
    return None


def files_at(paths: Term) -> Iterator[str]:
    """The files at `__DIR__ . "/api.php"`, and at paths from the root of the application."""
    around = folders(paths.unit.path)
    for text in paths.strings:
        starts = around[:1] if text.startswith(HOLE) else around
        ending = text.removeprefix(HOLE).lstrip("/")
        candidates = (posixpath.normpath(start + ending) for start in starts)
        if found := next(filter(paths.resolver.exists, candidates), None):
            yield found
