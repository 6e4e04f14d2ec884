"""Java's packages, and how its members are inherited."""

import re
from collections.abc import Sequence

from contextshrinker.core import (
    CALLABLE_KINDS,
    TYPE_KINDS,
    Call,
    Kind,
    Targets,
    Trait,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_java.conversions import CLASS, FIELD, METHOD, is_static
from contextshrinker_java.inference import Inference

_OF_OBJECT = ("equals", "hashCode", "toString")
_PREFIX = "java:"
_JAVA_LANG = re.compile(
    r"\w+(Exception|Error)|Class\w+|Deprecated|FunctionalInterface|InheritableThreadLocal|Module"
    r"|Override|Package|Process\w*|Record|Runtime|SafeVarargs|SecurityManager|Stack\w+|StrictMath"
    r"|SuppressWarnings|Thread\w+|Void"
)
_ACCESSOR = re.compile(r"(?:get|set|is)([A-Z])(\w*)\(\)")
_STUBBED = re.compile(
    r"java\..*|org\.(mockito\.Mockito|junit\..*Assert(ions)?)|com\.google\..*\.Preconditions"
)
_UNSTUBBED = ("java.sql", "java.awt")  # they reuse the simple names of other JDK classes


def package_of(name: str) -> str:
    return _PREFIX + name


class JavaResolver(Inference):
    is_dynamic = False

    # Packages

    def import_module(self, unit: v.Unit, specifier: str) -> v.Value:
        found = self._qualified(specifier)
        return v.Entity(self.nearest(found.symbols, unit)) if isinstance(found, v.Entity) else found

    @remembered
    def _qualified(self, name: str) -> v.Value:
        outer, _, last = name.rpartition(".")
        is_ours = not outer or self.paths_of(package_of(outer))  # even if it is spelt like a class
        owner = v.Module(package_of(outer)) if is_ours else self._qualified(outer)
        found = owner and self.member(owner, last)
        is_package = not isinstance(found, v.Entity) and self.paths_of(package_of(name))
        return v.Module(package_of(name)) if is_package else found

    def nearest(self, symbols: tuple[v.Symbol, ...], unit: v.Unit) -> tuple[v.Symbol, ...]:
        """Several source roots may each have a class of one full name."""
        return self.closest(symbols, unit) if len(symbols) > 1 else symbols

    def own_name(self, unit: v.Unit, name: str) -> v.Value:
        found = super().own_name(unit, name)
        if not found or not name.endswith("()"):
            return found
        # Methods of one name that are imported from several classes are overloads.
        if self.imported(unit, name):
            several = v.alternatives(found)
        else:
            sources = [self.content(unit, ref, ()) for ref in self.wildcards_of(unit)]
            several = tuple([self.find_member(each, name) for each in sources])
        symbols = [s for each in several if isinstance(each, v.Entity) for s in each.symbols]
        return v.Entity(tuple(dict.fromkeys(symbols))) if symbols else several[0]

    def free_name(self, unit: v.Unit, name: str) -> v.Value:
        if name.endswith("()"):  # from a static import or a parent that is outside the repository
            return v.External(name, (), v.Distance.OPAQUE)
        if name[:1].islower():
            return v.Module(package_of(name))
        # With nowhere else to come from, it is a class of ours that was deleted or is generated.
        may_be_outside = _JAVA_LANG.fullmatch(name) or self.wildcards_of(unit) or unit.is_builtin
        return self.builtin(name) or (
            self.external(name, v.Distance.NAME) if may_be_outside else None
        )

    def external(self, name: str, distance: v.Distance) -> v.Value:
        last = name.rpartition(".")[2]
        is_type = last[:1].isupper() and not (distance and last.isupper()) and "(" not in last
        return v.External(
            name,
            (),
            v.Distance.NAME if is_type and distance < v.Distance.OPAQUE else v.Distance.OPAQUE,
        )

    def missing_member(self, owner: v.Value, name: str) -> v.Value:
        if not isinstance(owner, v.Module):
            return super().missing_member(owner, name)
        package = owner.key.removeprefix(_PREFIX)
        if name[:1].islower() and not name.endswith("()"):
            return v.Module(package_of(f"{package}.{name}" if package else name))
        if self.paths_of(owner.key):
            return None
        if stub := self.library(package, name):
            return stub
        if package.startswith(_UNSTUBBED):
            return v.External(f"{package}.{name}")
        is_stubbed = _STUBBED.fullmatch(f"{package}.{name}")
        return (self.builtin(name) if is_stubbed else None) or self.external(name, v.Distance.NAME)

    # Members

    def own_members(self, owner: v.Symbol, name: str) -> tuple[v.Symbol, ...]:
        unit, bare = owner.unit, name.removesuffix("()")
        symbols = self.declared(unit.module, owner.declaration.id, bare)
        if not symbols:
            return ()
        own = [each for each in symbols if each.unit is unit]
        if name == bare:
            return tuple([each for each in own if each.kind not in CALLABLE_KINDS])
        methods = [each for each in own if each.kind is METHOD]
        if len(methods) < len(own) and not any(each.id.endswith("()") for each in methods):
            # A record's component is an abstract field, which its accessor reads.
            fields = [each for each in own if each.kind is FIELD]
            methods += [each for each in fields if Trait.ABSTRACT in each.declaration.traits]
        return tuple(methods)

    def inherited(self, lineage: Sequence[v.Value], name: str, receiver: v.Value) -> v.Value:
        if not name.endswith("()"):
            found = super().inherited(lineage, name, receiver)
            is_hidden = isinstance(found, v.Entity) and not _passes_to(
                self, found.symbols[0], lineage[0]
            )
            return None if is_hidden else found
        if not isinstance(receiver, v.Instance):
            return None
        methods = self._overloads(receiver.symbol, name, len(self.lineage(receiver)) - len(lineage))
        if not methods:
            return self._generated(lineage, name, receiver)
        generic = [each for each in lineage if isinstance(each, v.Instance) and each.arguments]
        owners = generic and {each.declaration.owner for each in methods}
        holders = [each for each in generic if each.symbol.declaration.id in owners]
        return v.Entity(methods, tuple([pair for each in holders for pair in self.bindings(each)]))

    def _generated(self, lineage: Sequence[v.Value], name: str, receiver: v.Value) -> v.Value:
        """The field behind an accessor that an annotation, such as Lombok's, has generated."""
        if accessor := _ACCESSOR.fullmatch(name):
            found = super().inherited(lineage, accessor[1].lower() + accessor[2], receiver)
            if isinstance(found, v.Entity) and (field := found.symbols[0]).kind == Kind.FIELD:
                owner = self.owner_of(field)
                if owner and Trait.ENTRY in (*field.declaration.traits, *owner.declaration.traits):
                    return found
        return None

    @remembered
    def _holders(self, of: v.Symbol, skip: int) -> list[v.Instance]:
        """The types whose methods a class has, with those that override first."""
        own = self.own_instance(of)
        lineage = self.lineage(own)[skip:] if isinstance(own, v.Instance) else ()
        holders = [
            each
            for each in (*lineage, self.builtin_instance("Object"))
            if isinstance(each, v.Instance)
        ]
        if all(
            each.symbol.kind == Kind.INTERFACE
            for each in holders[:-1]
            if each.symbol.unit.is_builtin
        ):
            holders.sort(key=lambda each: each.symbol.unit.is_builtin)  # ours redeclare the JDK's
        return holders

    @remembered
    def _overloads(self, of: v.Symbol, name: str, skip: int) -> tuple[v.Symbol, ...]:
        """The methods of a name that a class has, less those that are overridden."""
        holders = self._holders(of, skip) or []
        found = [
            (method, holder)
            for holder in holders
            for method in self.own_members(holder.symbol, name)
            if _passes_to(self, method, holders[0])
        ]
        kept: list[v.Symbol] = []
        seen: dict[object, v.Instance] = {}
        for method, holder in found if len(found) > 1 else ():
            shapes = self._shapes(method, self.bindings(holder)) or set()
            # Within one class, two alike take outside types that differ only in their packages.
            if {seen.setdefault(shape, holder) for shape in shapes} <= {holder}:
                kept.append(method)
        return tuple(kept or [method for method, _ in found])

    @remembered
    def _shapes(self, method: v.Symbol, bindings: v.Bindings) -> set[object]:
        """A method's erased parameter types, as declared and as a subclass sees them."""
        if method.kind == Kind.FIELD:
            return {()}
        return {
            tuple(
                [
                    (self.erased(self.parameter(each, i)), arity)
                    for i, arity in enumerate(each.arities)
                ]
            )
            for given in {bindings, ()}
            for each in self.signatures(v.Entity((method,), given))
        }

    def overridden(self, method: v.Symbol, base: v.Value) -> Sequence[v.Symbol]:
        found = self.find_member(base, f"{method.name}()")
        if not isinstance(found, v.Entity) or Trait.STATIC in method.declaration.traits:
            return ()
        shapes = self._shapes(method, ()) or set()
        return [
            each
            for each in found.symbols
            if each.kind == Kind.METHOD
            and not shapes.isdisjoint(self._shapes(each, found.bindings) or ())
            and Trait.PRIVATE not in each.declaration.traits
        ]

    def constructors(self, of: v.Entity) -> v.Entity | None:
        symbol = next(each for each in of.symbols if each.kind in TYPE_KINDS)
        members = self.declared(symbol.unit.module, symbol.declaration.id, symbol.name)
        found = [m for m in members if m.kind == Kind.CONSTRUCTOR and m.unit is symbol.unit]
        found += [symbol] * bool(found and symbol.declaration.type)
        return v.Entity(tuple(found), of.bindings) if found else None

    def called_member(self, value: v.Value, is_new: bool) -> v.Value:
        """The one abstract method of a functional interface."""
        if not isinstance(value, v.Instance) or value.symbol.kind != Kind.INTERFACE:
            return None
        for each in self.lineage(value):
            names = self.member_names(each.symbol) if isinstance(each, v.Instance) else ()
            members = [
                self.find_member(value, f"{name}()") for name in names if name not in _OF_OBJECT
            ]
            abstract = [
                v.Entity((symbol,), member.bindings)
                for member in members
                if isinstance(member, v.Entity)
                for symbol in member.symbols
                if Trait.ABSTRACT in symbol.declaration.traits
            ]
            if abstract:
                return abstract[0] if len(abstract) == 1 else None
        return None

    # Calls

    def called(self, callee: v.Value, call: Call | None) -> Targets:
        if isinstance(callee, v.Super):  # with no superclass written, `super()` runs Object's
            base = next(iter(self.bases(callee.instance)), None)
            if not isinstance(base, v.Instance) or base.symbol.kind == Kind.INTERFACE:
                return ()
        return super().called(callee, call)

    def overloads_called(self, callee: v.Entity, call: Call | None) -> Targets:
        if call is None or all(each.unit.is_builtin for each in callee.symbols):
            return callee.symbols
        if field := _accessed(callee, call):
            return [field]
        chosen = self.choose(self.signatures(callee), call)
        # A call that fits none may be one that an edit has broken, so it is kept by name too.
        return [chosen[0].symbol if len(chosen) == 1 else None]

    def result(self, call: Call) -> v.Value:
        named = call.named()
        if isinstance(named, v.Entity) and (field := _accessed(named, call)):
            return None if call.count else self.settle(v.Entity((field,), named.bindings))
        return super().result(call)

    def signatures(self, value: v.Value, *, is_new: bool = False) -> list[v.Signature]:
        if isinstance(value, v.Super):
            return self.signatures(self.class_of(next(iter(self.bases(value.instance)), None)))
        found = super().signatures(value, is_new=is_new)
        if isinstance(value, v.Entity) and (last := value.symbols[-1]).kind is CLASS:
            canonical = last.declaration.type  # a record stands for its unwritten constructor
            if canonical and not (found and found[-1].symbol is last):
                return [*found, v.Signature(last.unit, canonical, value.bindings, last)]
        return found


def _passes_to(resolver: JavaResolver, member: v.Symbol, heir: v.Value) -> bool:
    """Whether a type has a member that was found in its lineage. Not all are inherited."""
    traits = member.declaration.traits
    owner = resolver.owner_of(member) if traits else None
    if owner is None or (isinstance(heir, v.Instance) and heir.symbol is owner):
        return True
    is_interfaces = member.kind is METHOD and owner.kind == Kind.INTERFACE
    return Trait.PRIVATE not in traits and not (is_interfaces and is_static(member))


def _accessed(callee: v.Entity, call: Call) -> v.Symbol | None:
    """The field that a call reads or writes through an accessor that nobody wrote."""
    if call.count and len(callee.symbols) > 1:
        return None
    for each in callee.symbols:
        if each.kind is FIELD:
            return each
    return None
