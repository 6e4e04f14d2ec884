"""What frameworks that are driven by attributes ask about classes."""

from collections.abc import Iterator

from contextshrinker.core import Code, Kind, Term
from contextshrinker.core import values as v
from contextshrinker_csharp.namespaces import parts


def classes(code: Code) -> Iterator[v.Symbol]:
    """The classes of a file. A partial one counts only where its main part is."""
    for symbol in code.unit.symbols.values():
        if symbol.kind is Kind.CLASS and parts(code.resolver, symbol)[0] is symbol:
            yield symbol


def ancestry(symbol: v.Symbol) -> list[v.Symbol]:
    """The parts of a class and of its base classes that are ours, the nearest first."""
    resolver = symbol.unit.resolver
    own = resolver.own_instance(symbol)
    lineage = resolver.lineage(own) if isinstance(own, v.Instance) else ()
    bases = [base.symbol for base in lineage if isinstance(base, v.Instance)]
    ours = [base for base in bases if base.kind is Kind.CLASS and not base.unit.is_builtin]
    return [part for base in ours for part in parts(resolver, base)]


def methods(part: v.Symbol) -> list[v.Symbol]:
    """A namesake of the class in another project has members under the same owner."""
    members = [member.symbol for member in Term.of(part).members]
    return [m for m in members if m and m.kind is Kind.METHOD and m.unit is part.unit]


def attribute(*names: str) -> str:
    """The pattern for attributes, however much of their names is written."""
    return f"{{,*.}}{{{','.join(names)}}}{{,Attribute}}"
