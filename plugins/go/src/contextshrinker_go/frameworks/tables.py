"""Reads a call in a loop over a table once for each row, as with routes or a test's cases.

for _, route := range []Route{{"GET", "/", index}, {"POST", "/save", save}} {
    router.Handle(route.Method, route.Path, route.Handler)
}
"""

from collections.abc import Iterator

from contextshrinker.core import Term
from contextshrinker.core import values as v
from contextshrinker_go.terms import ELEMENT


def rows(*terms: Term) -> Iterator[list[Term]]:
    """Some terms, with each field of a loop's variable replaced by that of each row in turn."""
    cells = [_cell_in(term) for term in terms]
    table = next((cell.receiver.receiver.items for cell in cells if cell), [])
    if not table:
        yield list(terms)
    for row in table:
        pairs = zip(cells, terms, strict=True)
        yield [_value_in(row, cell) if cell else term for cell, term in pairs]


def _cell_in(term: Term) -> Term | None:
    """The `row.field` that a term is, or that a conversion or a middleware wraps."""
    for candidate in (term, *term.arguments):
        if not candidate.call and candidate.receiver.name == ELEMENT:
            return candidate
    return None


def _value_in(row: Term, cell: Term) -> Term:
    if row.entries:
        return row.get(cell.name)
    fields: list[str] = []
    match cell.receiver.value:
        case v.Instance(struct):
            fields = cell.resolver.member_names(struct)
        case v.Record() as struct:
            fields = list(struct.members)
    return dict(zip(fields, row.items, strict=False)).get(cell.name, cell)
