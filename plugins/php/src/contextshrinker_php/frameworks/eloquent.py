"""Eloquent: what a model passes on to its builder, scopes, accessors and relations."""

from pathlib import Path

from contextshrinker.core import (
    Code,
    Found,
    Framework,
    Resolver,
    Role,
    Term,
    means,
    on_file,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_php.frameworks.common import (
    class_in,
    descends,
    member_uses,
)

_ELOQUENT = "\\illuminate\\database\\eloquent"
_MODEL, _BUILDER = f"{_ELOQUENT}\\model", f"{_ELOQUENT}\\builder"
_RELATION = f"{_ELOQUENT}\\relations\\relation"
_TO_ONE = {"belongsto", "hasone", "morphone"}


class Eloquent(Framework):
    name = "eloquent"
    languages = ("php",)
    stubs = {"illuminate": Path(__file__).with_name("illuminate.php.stub")}

    def member(self, resolver: Resolver, owner: v.Value, name: str) -> v.Value:
        class_ = class_in(owner)
        if class_ is None:
            return None
        if descends(resolver, class_, _MODEL):
            model = v.Instance(class_)
            if name.startswith("$"):
                return _attribute(resolver, model, name[1:])
            return _scope(resolver, model, name) or resolver.find_member(_builder(model), name)
        if name.endswith("()") and descends(resolver, class_, _BUILDER):
            queried = _result(resolver, resolver.find_member(owner, "first()"))
            return _scope(resolver, queried, name) or _of_own_builder(resolver, queried, name)
        return None

    @means("collect")
    def collection(self, call: Term) -> v.Value:
        resolver = call.resolver
        item = _result(resolver, resolver.member(call.argument(0).value, "_value()"))
        collection = resolver.import_module(call.unit, "\\illuminate\\support\\collection")
        return resolver.instantiate(collection, (None, item))

    @on_file()
    def attribute_reads(self, code: Code) -> Found:
        """Reading `$album->songs` runs the method that defines the relation, or an accessor."""
        for read, model in member_uses(code, Role.READ, _MODEL):
            name = read.member_name
            if name.startswith("$") and (found := _definition(code.resolver, model, name[1:])):
                yield read.link(code.term(found))


def _result(resolver: Resolver, function: v.Value) -> v.Value:
    return next(map(resolver.returned, resolver.signatures(function)), None)


def _builder(model: v.Instance) -> v.Value:
    resolver = model.symbol.unit.resolver
    return _result(resolver, resolver.find_member(model, "query()"))


def _of_own_builder(resolver: Resolver, model: v.Value, name: str) -> v.Value:
    """A relation passes calls on to the builder of its model, which may be a class of ours."""
    return resolver.find_member(_builder(model), name) if isinstance(model, v.Instance) else None


def _scope(resolver: Resolver, model: v.Value, name: str) -> v.Value:
    if named := resolver.find_member(model, f"scope{name}"):
        return named
    marked = resolver.find_member(model, name)
    if isinstance(marked, v.Entity) and Term.of(marked.symbols[0]).annotation("illuminate.*.scope"):
        return marked
    return None


@remembered
def _definition(resolver: Resolver, class_: v.Symbol, attribute: str) -> v.Value:
    """The method behind an attribute: an accessor of either style, or a relation."""
    model = v.Instance(class_)
    name = attribute.replace("_", "")  # the names of methods ignore case
    if accessor := resolver.find_member(model, f"get{name}Attribute()"):
        return accessor
    named = resolver.find_member(model, f"{name}()")
    result = _result(resolver, named)
    if isinstance(result, v.External):
        return named if result.name.startswith(_ELOQUENT) else None
    relation = class_in(result)
    return named if relation and descends(resolver, relation, _RELATION) else None


def _attribute(resolver: Resolver, model: v.Instance, name: str) -> v.Value:
    result = _result(resolver, _definition(resolver, model.symbol, name))
    if not isinstance(result, v.Instance) or not descends(resolver, result.symbol, _RELATION):
        return None if isinstance(result, v.External) else result
    getter = "first()" if result.symbol.name in _TO_ONE else "get()"
    return _result(resolver, resolver.find_member(result, getter))
