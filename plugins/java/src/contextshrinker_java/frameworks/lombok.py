"""Lombok's accessors and builders. A call of one is a reference to the field behind it."""

import re

from contextshrinker.core import Found, Framework, Kind, Resolver, Site, Term, on_call
from contextshrinker.core import values as v
from contextshrinker_java.frameworks.common import STUBS
from contextshrinker_java.terms import CALLABLE_MARK, method_name

_ACCESSOR = re.compile(r"(get|is|set|with)([^a-z]\w*)")
_GENERATORS = {
    "get": "lombok.{Getter,Data,Value}",
    "is": "lombok.{Getter,Data,Value}",
    "set": "lombok.{Setter,Data}",
    "with": "lombok.{With,experimental.Wither}",
}
_ACCESSORS = "lombok.experimental.Accessors"
_BUILDER = "lombok.{Builder,experimental.SuperBuilder}"
_MAKE_BUILDER = (method_name("builder"), method_name("toBuilder"))


class Lombok(Framework):
    name = "lombok"
    languages = ("java",)
    stubs = {"lombok": STUBS / "Lombok.java.stub"}

    def member(self, resolver: Resolver, owner: v.Value, name: str) -> v.Value:
        if isinstance(owner, v.Entity) and owner.symbols[0].kind in (Kind.CLASS, Kind.ENUM):
            owner = resolver.instantiate(owner)
        if not isinstance(owner, v.Instance):
            return None
        if owner.symbol.unit.library == "lombok":
            return _builder_method(resolver, owner, name)
        if owner.symbol.unit.is_builtin:
            return None
        if name in _MAKE_BUILDER or name == f"{owner.symbol.name}Builder":
            return _builder(resolver, owner, name)
        if name.endswith(CALLABLE_MARK):
            return _accessor(resolver, owner, name.removesuffix(CALLABLE_MARK))
        return None

    def free_name(self, resolver: Resolver, unit: v.Unit, name: str) -> v.Value:
        """Within a class, its builder goes by its bare name."""
        if (built := name.removesuffix("Builder")) == name:
            return None
        classes = [v.Instance(symbol) for symbol in unit.symbols.values() if symbol.name == built]
        return next(filter(None, (_builder(resolver, each, name) for each in classes)), None)

    @on_call("lombok.*.build")
    def build(self, call: Site) -> Found:
        yield call.link(call.type)


def _accessor(resolver: Resolver, owner: v.Instance, name: str) -> v.Value:
    """What a setter gives is bound to its field. Only a chained one's result can be used."""
    names, generator = [name], _ACCESSORS
    if accessor := _ACCESSOR.fullmatch(name):
        prefix, rest = accessor.groups()
        names, generator = [rest[0].lower() + rest[1:], rest, f"is{rest}"], _GENERATORS[prefix]
    for candidate in names:
        field = _field(resolver, owner, candidate)
        declared = field and Term.of(field.symbols[0])
        if field and declared and any(t.annotation(generator) for t in (declared, declared.owner)):
            return v.Entity(field.symbols, (*field.bindings, (field.symbols[0], owner)))
    return None


def _field(resolver: Resolver, owner: v.Instance, name: str) -> v.Entity | None:
    """Private ones too, as their accessors are inherited."""
    for holder in resolver.lineage(owner):
        if isinstance(holder, v.Instance) and not holder.symbol.unit.is_builtin:
            for symbol in resolver.own_members(holder.symbol, name):
                if symbol.kind is Kind.FIELD:
                    return v.Entity((symbol,), resolver.bindings(holder))
    return None


def _builder(resolver: Resolver, built: v.Instance, name: str) -> v.Value:
    """The method that makes a builder, or the builder's class."""
    declared = Term.of(built.symbol)
    if not any(term.annotation(_BUILDER) for term in (declared, *declared.members)):
        return None
    if name in _MAKE_BUILDER:
        buildable = resolver.instantiate(resolver.library("lombok", "$Buildable"), (built,))
        return resolver.find_member(buildable, method_name("builder"))
    builder = resolver.instantiate(resolver.library("lombok", "$Builder"), (built,))
    return resolver.class_of(builder)


def _builder_method(resolver: Resolver, builder: v.Instance, name: str) -> v.Value:
    built, bare = builder.arguments[0], name.removesuffix(CALLABLE_MARK)
    if isinstance(built, v.Instance):
        for candidate in (bare, f"{bare}s"):  # `@Singular` adds one item to a plural
            if field := _field(resolver, built, candidate):
                return v.Entity(field.symbols, ((field.symbols[0], builder),))
    return resolver.find_member(builder, method_name("$other"))
