"""Ruby's rules. Every call is a member of a receiver, and so is every constant.

The receiver is an `Instance`, an `Entity` for a class or a module itself, or a `Module` that
stands for a place in a file: its key has a line for the file's path, one for the modules around,
and one for each name that is written before the constant's own.
"""

from collections.abc import Sequence

from contextshrinker.core import (
    CALLABLE_KINDS,
    Call,
    Frame,
    Kind,
    Ref,
    Resolver,
    Trait,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_ruby import ancestors, containers
from contextshrinker_ruby.constants import full_name, possible_names, visible
from contextshrinker_ruby.rails import views
from contextshrinker_ruby.terms import (
    CLASS_SIDE,
    CONFIGURING,
    CONSTANT,
    FULL_NAME,
    FUNCTION,
    LEXICAL,
    MODULE_FUNCTION,
    SIMPLE_NAME,
    SIMPLE_NAMESPACE,
)

_OPENED = (Kind.CLASS, Kind.INTERFACE, Kind.NAMESPACE)
_PLAIN = containers.words("Array File Hash Mutex Regexp Set String StringIO StringScanner Time")


class RubyResolver(Resolver):
    constructor_names = ("initialize",)

    def import_module(self, unit: v.Unit, specifier: str) -> v.Value:
        """A specifier is a place, `./` and a path from the root, or a path on the load path."""
        if specifier.startswith(LEXICAL):
            return v.Module(f"{unit.path}\n{specifier.removeprefix(LEXICAL)}")
        if specifier.startswith("./"):
            return v.Module(specifier[2:]) if self.exists(specifier[2:]) else None
        endings = tuple([f"/{folder}/{specifier}" for folder in ("lib", "spec", "test")])
        namesakes = self.paths_ending(specifier.rpartition("/")[2])
        paths = [path for path in namesakes if f"/{path}".endswith(endings)]
        return v.Module(paths[0]) if len(paths) == 1 else None

    def find_member(self, owner: v.Value, name: str) -> v.Value:
        if name.endswith(CONSTANT):
            return self._constant(owner, name.removesuffix(CONSTANT))
        if isinstance(owner, v.Module):
            unit = self.unit(owner.key.partition("\n")[0])
            return views.member(self, unit, name) or self._function(name, unit)
        if isinstance(owner, v.Instance):
            return self._method(ancestors.runs(self, owner.symbol, False, False), name, owner)
        if isinstance(owner, v.Super):
            return self._above(owner.instance, name)
        if isinstance(owner, v.Entity) and owner.symbols[0].kind in _OPENED:
            found = self._method(ancestors.runs(self, owner.symbols[0], True, False), name, owner)
            is_constructed = name == "new" and owner.symbols[0].kind == Kind.CLASS
            return found or (owner if is_constructed else None)
        return None

    def missing_member(self, owner: v.Value, name: str) -> v.Value:
        """A top-level method belongs to `Object`, so a library's ancestor would come first."""
        if isinstance(owner, v.Instance) and (hosts := ancestors.hosts(self, owner.symbol)):
            return self._shared_method(hosts, name)
        if isinstance(owner, v.Instance) and views.is_helper(owner.symbol.unit.path):
            return views.helper(self, owner.symbol.unit, name)
        if isinstance(owner, v.Entity):
            owner = v.Instance(owner.symbols[0])
        if isinstance(owner, v.Instance) and all(
            isinstance(ancestor, v.Instance) for ancestor in self.lineage(owner)
        ):
            return self._function(name, owner.symbol.unit)
        return None

    def external(self, name: str, distance: v.Distance) -> v.Value:
        """A method that the project adds to a class of Ruby's own leaves the call possible."""
        if name.endswith(CONSTANT):
            return v.External(name.removesuffix(CONSTANT))
        owner, _, method = name.rpartition(".")
        for reopened in (owner, "Object", "Kernel", "Enumerable"):
            if any(self.own_members(part, method) for part in self.labelled(FULL_NAME + reopened)):
                return None
        return v.External(name, (), v.Distance.OPAQUE)

    def external_result(self, callee: v.External, call: Call) -> v.Value:
        owner, _, method = callee.name.rpartition(".")
        if callee.name == CONFIGURING:
            return callee.arguments[0]
        if callee.arguments:
            return containers.result(
                owner, method, callee.arguments[0], has_arguments=call.count > 0
            )
        if method == "new" and owner in _PLAIN:  # any other may wrap an object of ours
            return v.External(owner, (), v.Distance.VALUE)
        return None

    def own_instance(self, symbol: v.Symbol) -> v.Value:
        return v.Instance(symbol)

    def lineage(self, instance: v.Instance) -> Sequence[v.Value]:
        return ancestors.of_instance(self, instance.symbol) or (instance,)

    def overridden(self, method: v.Symbol, base: v.Value) -> Sequence[v.Symbol]:
        if isinstance(base, v.Instance) and Trait.STATIC in method.declaration.traits:
            base = v.Entity((base.symbol,)) if base.symbol.kind == Kind.CLASS else None
        found = self.find_member(base, method.name)
        symbols = found.symbols if isinstance(found, v.Entity) else ()
        return [symbol for symbol in symbols if symbol.kind in CALLABLE_KINDS]

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        return containers.element_of(frame.value(operands[0]))

    # Methods

    def _method(self, runs: list[ancestors.Run] | None, name: str, receiver: v.Value) -> v.Value:
        """The first method or instance variable of a name, with `self` bound to the receiver."""
        for parts, is_static in runs or ():
            for part in self.may_hold(parts, name):
                members = self.own_members(part, name)
                if found := [member for member in members if _is_on_side(member, is_static)]:
                    if is_static and isinstance(receiver, v.Entity):
                        receiver = v.Instance(receiver.symbols[0])  # `self` is written as its class
                    return v.Entity(tuple(found), ((part, receiver),))
        return None

    def _above(self, own: v.Instance, name: str) -> v.Value:
        """What `super` runs: the next method after those of the class that it is written in."""
        is_class = name.endswith(CLASS_SIDE)
        receiver = v.Entity((own.symbol,)) if is_class else own
        above = ancestors.runs(self, own.symbol, is_class, True)
        found = self._method(above, name.removesuffix(CLASS_SIDE), receiver)
        return found or (receiver if name == "new" + CLASS_SIDE else None)

    def _shared_method(self, hosts: Sequence[v.Instance], name: str) -> v.Value:
        """A module may call a method that it lacks. It is known if all its hosts have the same."""
        found = [self.member(host, name) for host in hosts]
        methods = {method.symbols if isinstance(method, v.Entity) else () for method in found}
        if len(methods) > 1 or not (symbols := methods.pop()):
            return None
        return found[0] if len(found) == 1 else v.Entity(symbols)

    def _function(self, name: str, unit: v.Unit) -> v.Value:
        """Scripts often have top-level methods of one name, and each means its own."""
        symbols = visible(self, FUNCTION + name, unit)
        symbols = [symbol for symbol in symbols if symbol.unit is unit] or symbols
        return v.Entity(tuple(symbols)) if len({symbol.unit for symbol in symbols}) == 1 else None

    # Constants

    def _constant(self, owner: v.Value, name: str) -> v.Value:
        """Ruby tries the modules around, the innermost one's ancestors, and the top level.

        A name such as `Shop::Till` comes whole from a place, since no file need declare `Shop`.
        """
        if isinstance(owner, v.Entity):
            return self._inherited_constant(owner.symbols[0], name)
        if not isinstance(owner, v.Module):
            return None
        path, nesting, *written = owner.key.split("\n")
        unit, modules, whole = self.unit(path), nesting.split(), "::".join([*written, name])
        if not (self.paths_of(SIMPLE_NAME + name) or self.paths_of(SIMPLE_NAMESPACE + name)):
            return v.External(whole.replace("::", "."))
        if found := self._named([f"{module}::" for module in modules], whole, unit):
            return found
        for innermost in visible(self, FULL_NAME + modules[0], unit)[:1] if modules else ():
            if found := self._inherited_constant(innermost, whole):
                return found
        if found := self._named([""], whole, unit):
            return found
        if not written:
            return None
        outer = v.Module("\n".join([path, nesting, *written[:-1]]))
        scope = self.settle(self._constant(outer, written[-1]))
        if isinstance(scope, v.External) and not self.paths_of(FULL_NAME + whole):
            return v.External(f"{scope.name}.{name}")
        is_opened = isinstance(scope, v.Entity) and whole in ancestors.LIBRARY_PARENTS
        return v.External(whole.replace("::", ".")) if is_opened else self._constant(scope, name)

    def _inherited_constant(self, owner: v.Symbol, name: str) -> v.Value:
        return self._named(self._prefixes(owner) or (), name, owner.unit)

    @remembered
    def _prefixes(self, owner: v.Symbol) -> list[str]:
        """The full names of a module and its ancestors, each with its `::`."""
        names = [full_name(holder.declaration) for holder in ancestors.holders(self, owner) or ()]
        return [f"{name}::" for name in dict.fromkeys(names) if name]

    def _named(self, prefixes: Sequence[str], written: str, unit: v.Unit) -> v.Value:
        """What a name means after the first prefix with which it means anything."""
        for name in possible_names(self, prefixes, written):
            symbols = visible(self, FULL_NAME + name, unit)
            if symbols and symbols[0].kind in _OPENED:
                return v.Entity((symbols[0],))
            if symbols:  # one value for each branch that sets it
                return v.either([v.Entity((symbol,)) for symbol in symbols])
        return None


def _is_on_side(member: v.Symbol, is_static: bool) -> bool:
    if member.kind not in CALLABLE_KINDS and member.kind != Kind.FIELD:
        return False
    declared = member.declaration
    return (Trait.STATIC in declared.traits) == is_static or MODULE_FUNCTION in declared.flags
