"""PHP's rules. A top-level declaration is found by a label, which is its full name."""

from contextshrinker.core import Frame, Kind, Namespace, Ref, Resolver, Trait, remembered
from contextshrinker.core import values as v

PARENT = "parent of "
"""With a class's id, the key of the note that holds what it extends, apart from its traits."""
REFINED = "refined"
"""The operation on (written, returned) that fills in the type arguments which the first omits."""
_CALLABLE = Namespace.CALLABLE.value


class PhpResolver(Resolver):
    constructor_names = ("__construct()",)
    call_member = "__invoke()"

    def import_module(self, unit: v.Unit, specifier: str) -> v.Value:
        """A specifier is the path of a required file, or the labels that a name may stand for."""
        if not specifier.startswith("\\"):
            return v.Module(specifier) if self.exists(specifier) else None
        labels = specifier.split()
        for label in labels:
            if found := self.nearest_labelled(label, unit):
                return v.Entity(found)
        return self._stubbed(labels[-1]) or v.External(labels[-1])

    def _stubbed(self, label: str) -> v.Value:
        """A framework has one stub for all its namespaces, under the first part of their names."""
        *namespace, name = label[1:].removesuffix(_CALLABLE).split("\\")
        found = self.library(namespace[0], name) if namespace else self.builtin(name)
        symbols = found.symbols if type(found) is v.Entity else ()
        labelled = [symbol for symbol in symbols if label in symbol.declaration.labels]
        return v.Entity(tuple(labelled)) if labelled else None

    def missing_member(self, owner: v.Value, name: str) -> v.Value:
        """A stub with `__call` may pass a call on to a method of ours, such as a macro."""
        if self.find_member(owner, "__call()"):
            return None
        return super().missing_member(owner, name)

    def own_members(self, owner: v.Symbol, name: str) -> tuple[v.Symbol, ...]:
        """A method's name ignores case, and is apart from those of constants."""
        if not name.endswith(_CALLABLE):
            return super().own_members(owner, name)
        spelling = (self._spellings(owner) or {}).get(name.removesuffix(_CALLABLE).lower(), ())
        found = [symbol for spelt in spelling for symbol in self.own_members(owner, spelt)]
        return tuple([symbol for symbol in found if symbol.kind != Kind.FIELD])

    @remembered
    def _spellings(self, owner: v.Symbol) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in self.member_names(owner):
            spellings.setdefault(name.lower(), []).append(name)
        return spellings

    def find_member(self, owner: v.Value, name: str) -> v.Value:
        if type(owner) is not v.Super:
            return super().find_member(owner, name)
        child = owner.instance.symbol  # `parent::` passes over the traits
        parent = self.content(child.unit, self.noted(child.unit, PARENT + child.declaration.id), ())
        lineage = self.lineage(parent) if type(parent) is v.Instance else ()
        return self.inherited(lineage, name, owner.instance)

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        written = frame.value(operands[0])
        if type(written) is v.Instance and written.arguments and not any(written.arguments):
            return self.ancestor(frame.value(operands[1]), written.symbol) or written
        return written

    def overridden(self, method: v.Symbol, base: v.Value) -> list[v.Symbol]:
        found = super().overridden(method, base)
        return [symbol for symbol in found if Trait.PRIVATE not in symbol.declaration.traits]
