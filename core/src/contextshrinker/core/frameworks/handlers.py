"""Makes a symbol of each lambda that a port names, as in `app.get("/items", () => {...})`.

So it does of one that is put in a field. It is named by its route, its key or that field, and what
its body uses belongs to it.
"""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from contextshrinker.core.extract.routes import describe_route
from contextshrinker.core.facts import LAMBDA, Declaration, FileFacts, Kind, Span, Trait, Use
from contextshrinker.core.frameworks.patterns import readable
from contextshrinker.core.links import EdgeKind, Link
from contextshrinker.core.ports import Endpoint, Offer, Port

_NOT_IN_NAMES = str.maketrans(dict.fromkeys(".#()", "_"))  # they would be read as parts of an ID


class InlineHandlers:
    def __init__(self, facts: FileFacts) -> None:
        self.declarations: list[Declaration] = []
        self._facts = facts
        self._prefix = f"{facts.path}::"
        self._ids: dict[str, str] = {}  # by the lambda's key
        self._own: set[str] = set()  # those IDs
        self._spans: dict[int, list[tuple[Span, str]]] = {}  # by each line that they cover
        self._taken = Counter(declared.id for declared in facts.declarations)
        self._lines = {declared.id: declared.line for declared in facts.declarations}

    def resolve(self, found: Iterable[Link | Port]) -> list[Link | Port]:
        """Put real IDs in what frameworks found, and drop the links that lead to nothing."""
        named: list[Link | Port] = []
        for item in found:
            if isinstance(item, Endpoint):
                title = describe_route(item.method, "", readable(item.path.strip("^$")))
                handler = self._symbol(item.handler, title, item.source, item.line, named)
                named.append(replace(item, handler=handler or item.source))
            elif isinstance(item, Offer):
                target = self._symbol(item.target, f"on {item.key}", item.source, item.line, named)
                named.append(replace(item, target=target or item.source))
            elif isinstance(item, Link) and item.kind is EdgeKind.OVERRIDES:
                named.append(replace(item, source=self._override(item, named)))
            elif not isinstance(item, Link) or (item.target and LAMBDA not in item.target):
                named.append(item)
        return [self._moved(item) for item in named] if self._spans else named

    def uses(self) -> list[Use]:
        if not self._spans:
            return self._facts.uses
        return [
            replace(use, source=self._source(use.source, use.line, use.column))
            for use in self._facts.uses
        ]

    def _override(self, link: Link, found: list[Link | Port]) -> str:
        span = self._facts.lambdas.get(link.source.removeprefix(self._prefix))
        if span is None:
            return link.source
        around = link.source.partition(LAMBDA)[0].removesuffix("::")
        field = link.target.rpartition("::")[2].rpartition(".")[2]
        return self._symbol(link.source, f"as {field}", around, span[0], found)

    def _symbol(
        self, target: str, title: str, source: str, line: int, found: list[Link | Port]
    ) -> str:
        key = target.removeprefix(self._prefix)
        if key not in self._facts.lambdas:
            return target.partition(LAMBDA)[0].removesuffix("::")  # that of another file's
        if key not in self._ids:
            name = title.translate(_NOT_IN_NAMES).replace("::", ":")
            self._taken[name] += 1
            count = self._taken[name]
            own = self._ids[key] = name if count == 1 else f"{name}#{count}"
            self._own.add(own)
            first, _, last, _ = span = self._facts.lambdas[key]
            for line in range(first, last + 1):
                self._spans.setdefault(line, []).append((span, own))
            self.declarations.append(
                Declaration(own, name, "", Kind.FUNCTION, first, first, last, traits=(Trait.ENTRY,))
            )
            found.append(Link(EdgeKind.REFERENCES, source, self._prefix + own, (line,)))
        return self._prefix + self._ids[key]

    def _moved(self, item: Link | Port) -> Link | Port:
        """A link or a port has only a line, so on a lambda's first line it may be outside it."""
        if isinstance(item, Link):
            is_registration = item.target.removeprefix(self._prefix) in self._own
            if is_registration or not item.lines:
                return item
        line = item.lines[0] if isinstance(item, Link) else item.line
        own = item.source.removeprefix(self._facts.path).removeprefix("::")
        source = self._source(own, line, None)
        return item if source == own else replace(item, source=self._prefix + source)

    def _source(self, source: str, line: int, column: int | None) -> str:
        """The innermost handler around a place, unless its source is declared inside that."""
        around = self._spans.get(line, [])
        if column is not None:
            around = [(span, own) for span, own in around if span[:2] <= (line, column) < span[2:]]
        if not around:
            return source
        (first, *_), own = max(around)
        return source if self._lines.get(source, 0) > first else own
