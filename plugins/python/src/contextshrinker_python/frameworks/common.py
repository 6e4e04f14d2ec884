"""What several of Python's frameworks need."""

import re
from collections.abc import Iterator

from contextshrinker.core import (
    HOLE,
    EdgeKind,
    Link,
    Op,
    Resolver,
    Site,
    Term,
    remembered,
)
from contextshrinker.core import values as v

TEMPLATE = "template"
"""The channel on which templates are offered by name."""
_METHODS = ("get", "post", "put", "patch", "delete", "head", "options")
VERBS = ",".join(_METHODS)


def imports(unit: v.Unit, *packages: str) -> bool:
    """Whether a file has one of some packages, or anything from one, at its top level."""
    for ref in unit.resolver.imports_of(unit).values():
        op, text, operands = unit.expressions[ref]
        if op != Op.MODULE:
            text = unit.expressions[operands[0]][1]
        if text.partition(".")[0] in packages:
            return True
    return False


def default_text(term: Term) -> str:
    """Of the texts that a path may have, one that is wholly known, as its default is."""
    return min(term.texts, key=lambda text: HOLE in text, default=term.text)


def is_true(argument: Term) -> bool:
    """Whether a keyword argument is given as `True`."""
    return argument.text == "True"


def verbs_of(view: Term) -> dict[str, Term]:
    """The methods of a view class that are named for an HTTP method, and that are ours."""
    return {verb: method for verb in _METHODS if (method := view.get(verb)).is_function}


def all_members(class_: Term) -> dict[str, Term]:
    """What a class declares, or inherits from other classes of ours."""
    members: dict[str, Term] = {}
    if symbol := class_.symbol:
        for ancestor in reversed(class_.resolver.lineage(v.Instance(symbol))):
            if isinstance(ancestor, v.Instance) and not ancestor.symbol.unit.is_builtin:
                members |= {member.name: member for member in Term.of(ancestor.symbol).members}
    return members


def hook_links(class_: Site, names: re.Pattern[str]) -> Iterator[Link]:
    """The library's base class calls these methods, so whatever uses the class runs them."""
    for name, member in all_members(class_).items():
        if names.fullmatch(name) and member.is_function:
            yield class_.link(member, EdgeKind.REFERENCES)


def handed_links(source: str, line: int, callee: Term) -> Iterator[Link]:
    """References to what a framework is given to call: a function, a class or a callable object."""
    if not callee:
        return
    if callee.is_function:
        targets = [callee]
    elif callee.type.id == callee.id:
        targets = [callee, callee.get("__init__")]
    else:
        targets = [callee.get("__call__")]
    for target in targets:
        yield Link(EdgeKind.REFERENCES, source, target.id, (line,), "")


def provided(provider: Term) -> v.Value:
    """What a fixture or a dependency gives: what it returns or yields, or an instance of it."""
    resolver, value = provider.resolver, provider.value
    if instance := resolver.instantiate(value):
        return instance
    for signature in resolver.signatures(value):
        result = resolver.returned(signature)
        if isinstance(result, v.Instance) and v.is_builtin(result, "Iterator", "Generator"):
            return result.arguments[0]
        return resolver.awaited(result)
    return None


def dotted(near: Term, name: str) -> v.Value:
    """What a string such as `shop.auth.Backend` names, for an import in the file of a term."""
    module, _, attribute = name.rpartition(".")
    found = near.resolver.import_module(near.unit, module) if module else None
    return near.resolver.member(found, attribute) if isinstance(found, v.Module) else None


@remembered
def model_modules(resolver: Resolver) -> list[str]:
    """The modules in which, by custom, an ORM finds a model that is named in a string."""
    return [*resolver.paths_ending("models.py"), *resolver.paths_ending("models/__init__.py")]
