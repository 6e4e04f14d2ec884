"""An element runs the component inside a wrapper too, as after `const Row = memo(PlainRow)`."""

from contextshrinker.core import Code, EdgeKind, Found, Kind, Op, Resolver, Role, Term, remembered
from contextshrinker.core import values as v
from contextshrinker_js_ts.vocabulary import Operation


def wrapped_components(code: Code) -> Found:
    """A call from each element of a file to what its component wraps or loads."""
    inside = {
        ref: components
        for ref, (op, name, operands) in enumerate(code.unit.expressions)
        if name == Operation.RENDERED
        and op == Op.CUSTOM
        and (components := _inside(code.resolver, code.frame.lookup(operands[0])))
    }
    for use in code.unit.facts.uses if inside else ():
        if use.expression in inside and use.role is Role.CALL:
            for component in inside[use.expression]:
                yield code.site(use).link(Term.of(component), EdgeKind.CALLS)


def _inside(resolver: Resolver, named: v.Value) -> list[v.Symbol]:
    if not isinstance(named, v.Entity) or named.symbols[0].kind != Kind.VARIABLE:
        return []
    wrapped = _loaded_by(resolver, named.symbols[0]) or resolver.settle(named)
    return [part.symbols[0] for part in v.parts(wrapped) if isinstance(part, v.Entity)]


@remembered
def _loaded_by(resolver: Resolver, variable: v.Symbol) -> v.Value:
    """The component in `const Page = lazy(() => import("./Page"))`, whatever `lazy` is."""
    unit = variable.unit
    op, _, operands = unit.expressions[variable.declaration.type]
    if op != Op.CALL or len(operands) < 2:
        return None
    loader = resolver.content(unit, operands[1], ())
    if isinstance(loader, v.Record):
        loader = resolver.find_member(loader, "loader")
    for signature in resolver.signatures(loader)[:1]:
        if v.is_builtin(promise := resolver.returned(signature), "Promise"):
            loaded = resolver.awaited(promise)
            return (
                loaded if isinstance(loaded, v.Entity) else resolver.find_member(loaded, "default")
            )
    return None
