"""Go's predeclared names, embedding and generics."""

import re
from collections.abc import Sequence

from contextshrinker.core import Call, Frame, Kind, Ref, Resolver, remembered
from contextshrinker.core import values as v
from contextshrinker_go.modules import import_package, is_standard
from contextshrinker_go.terms import ELEMENT, KEY, PACKAGE_NAME, Custom, is_exported

_PREDECLARED = re.compile(
    r"u?int(8|16|32|64|ptr)?|float(32|64)|complex(64|128)?|bool|string|byte|rune|comparable"
    r"|append|cap|clear|close|copy|delete|imag|len|make|new|panic|print|println|real|recover"
)
_HOLDERS = (Kind.VARIABLE, Kind.FIELD)
_SYNONYMS = {"byte": "uint8", "rune": "int32"}
# The standard packages whose generic functions hand a caller's own types back.
_GENERIC = re.compile(
    r"(cmp|iter|maps|slices|unique|weak)\.|errors\.AsType|reflect\.TypeAssert|sync\.Once"
)


def is_flat(symbol: v.Symbol) -> bool:
    """Whether what a type embeds counts as its own. A stub embeds only to be short."""
    return symbol.kind is Kind.INTERFACE or symbol.unit.is_builtin


class GoResolver(Resolver):
    is_dynamic = False
    follows_assigned_functions = True

    # Names

    def import_module(self, unit: v.Unit, specifier: str) -> v.Value:
        if unit.is_builtin:
            return v.External(specifier)
        return import_package(self, unit, specifier)

    def free_name(self, unit: v.Unit, name: str) -> v.Value:
        if name == "any":
            return v.OUTSIDE
        if _PREDECLARED.fullmatch(name):
            return v.External(_SYNONYMS.get(name, name))
        if name in ("error", "max", "min"):
            return self.builtin(name)
        for ref in self.imports_of(unit).values():  # a package that is not named like its folder
            imported = self.evaluate(unit, ref, ())
            if type(imported) is v.Module and self._package_name(imported) == v.Literal(name):
                return imported
        return None

    def _package_name(self, package: v.Module) -> v.Value:
        unit = self.unit(self.paths_of(package.key)[0])
        return self.evaluate(unit, self.noted(unit, PACKAGE_NAME), ())

    def external(self, name: str, distance: v.Distance) -> v.Value:
        stub = None
        if distance is v.Distance.VALUE and is_standard(name.rpartition(".")[0]):
            stub = self.builtin(name.rpartition("/")[2].replace(".", "_"))
        return stub or v.External(name, (), distance)

    # Members

    def own_members(self, owner: v.Symbol, name: str) -> tuple[v.Symbol, ...]:
        symbols = super().own_members(owner, name)
        if symbols and symbols[0].kind is Kind.FIELD:
            return symbols[:1]
        return symbols

    def inherited(self, lineage: Sequence[v.Value], name: str, receiver: v.Value) -> v.Value:
        """An unexported name of one package is a different name from its namesake in another."""
        heir = lineage[0] if lineage else None
        if len(lineage) > 1 and type(heir) is v.Instance and not is_exported(name):
            lineage = [embedded for embedded in lineage if not _is_foreign(embedded, heir)]
        return super().inherited(lineage, name, receiver)

    def lineage(self, instance: v.Instance) -> Sequence[v.Value]:
        return (instance.symbol.declaration.bases and self._by_depth(instance)) or (instance,)

    @remembered
    def _by_depth(self, instance: v.Instance) -> list[v.Value]:
        """The shallowest embedded type wins."""
        lineage: list[v.Value] = [instance]
        seen, queue = {instance.symbol}, [instance]
        for holder in queue:
            for base in self.bases(holder):
                if type(base) is not v.Instance:
                    lineage.append(base)
                elif base.symbol not in seen:
                    seen.add(base.symbol)
                    if is_flat(base.symbol):
                        lineage += self.lineage(base)
                    else:
                        lineage.append(base)
                        queue.append(base)
        return list(dict.fromkeys(lineage))

    def find_member(self, owner: v.Value, name: str) -> v.Value:
        found = super().find_member(owner, name)
        if found is None and name in (KEY, ELEMENT):  # ranging over a function
            for iterator in self.signatures(owner)[:1]:
                for step in self.signatures(self.parameter(iterator, 0))[:1]:
                    yielded = [self.parameter(step, index) for index in (0, 1)]
                    return super().find_member(self.builtin_instance("iter_Seq2", *yielded), name)
        return found

    def overridden(self, method: v.Symbol, base: v.Value) -> Sequence[v.Symbol]:
        return ()  # embedding only hides; `resolve_edges` finds what interfaces dispatch to

    # Calls

    def called_member(self, value: v.Value, is_new: bool) -> v.Value:
        """A named function type is called as what it is defined to be."""
        if type(value) is not v.Instance:
            return None
        return next((base for base in self.lineage(value) if type(base) is v.Signature), None)

    def result(self, call: Call) -> v.Value:
        callee = call.callee()
        if type(callee) is v.Variable and not self.signatures(callee):  # a conversion
            return callee
        return super().result(call)

    def external_result(self, callee: v.External, call: Call) -> v.Value:
        if callee.arguments or _GENERIC.match(callee.name):
            return None
        is_method = callee.distance is v.Distance.OPAQUE
        if is_method or is_standard(callee.name.rpartition(".")[0]):
            return v.OUTSIDE
        return None  # another module's function may be generic

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        if name == Custom.PREDECLARED:
            like_argument, callee_ref, redeclared = operands
            if type(frame.lookup(callee_ref)) is v.External:
                return frame.value(like_argument)
            return frame.value(redeclared)
        callee = frame.lookup(operands[0])
        if type(callee) is v.Entity and callee.symbols[0].kind in _HOLDERS:
            return v.OUTSIDE  # a table of functions
        return callee

    # Generics

    def instantiate(self, named: v.Value, arguments: tuple[v.Value, ...] = ()) -> v.Value:
        if named == v.OUTSIDE:
            return None
        return super().instantiate(named, arguments)

    def apply(self, generic: v.Value, arguments: tuple[v.Value, ...]) -> v.Value:
        if type(generic) is v.Instance:  # no generic after all, but a table of functions
            indexers = self.signatures(self.find_member(generic, ELEMENT))
            return next(map(self.returned, indexers), None)
        return super().apply(generic, arguments)

    def unify(
        self,
        pattern: v.Value,
        actual: v.Value,
        solved: dict[v.Variable | v.Symbol, v.Value],
        depth: int = 0,
    ) -> None:
        if type(pattern) is v.Variable and pattern not in solved:
            if type(actual) is v.Tuple:  # `Must(f())` passes on all that `f` gives
                actual = next(iter(actual.items), None)
            super().unify(pattern, actual, solved, depth)
            pattern, depth = self.bound(pattern), depth + 1  # `S ~[]E` tells `E` too
        super().unify(pattern, actual, solved, depth)


def _is_foreign(embedded: v.Value, heir: v.Instance) -> bool:
    if type(embedded) is not v.Instance or embedded.symbol.unit.is_builtin:
        return False
    return embedded.symbol.unit.module != heir.symbol.unit.module
