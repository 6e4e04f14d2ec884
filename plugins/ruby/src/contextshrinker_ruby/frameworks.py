"""What Rails and Minitest do at run time. The lowering has read their declarations."""

from contextshrinker.core import (
    Code,
    Demand,
    EdgeKind,
    Endpoint,
    Found,
    Framework,
    Kind,
    Offer,
    Request,
    Resolver,
    Site,
    Trait,
    on_call,
    on_file,
)
from contextshrinker.core import values as v
from contextshrinker_ruby.containers import FINDERS, QUERIES, element_of
from contextshrinker_ruby.rails.views import place_of
from contextshrinker_ruby.terms import CONFIGURING, RELATION, RENDER, REQUEST, ROUTE

_VIEW = "template"
_ENQUEUING = ("perform_later", "perform_now", "perform_async", "perform_in", "perform_at")


class Minitest(Framework):
    name = "minitest"
    languages = ("ruby",)

    @on_file()
    def set_up(self, code: Code) -> Found:
        return code.set_up_links("setup", "teardown")


class Rails(Framework):
    name = "rails"
    languages = ("ruby",)

    @on_call(ROUTE)
    def route(self, call: Site) -> Found:
        """An action with no method only renders its template, so its controller stands for it."""
        controller, *texts = call.arguments
        method, path, name, action = [text.text for text in texts]
        resolver = call.resolver
        instance = resolver.instantiate(controller.value)
        if isinstance(instance, v.Instance):
            found = resolver.find_member(instance, action)
            handler = found.symbols[-1] if isinstance(found, v.Entity) else instance.symbol
            yield Endpoint("", method.upper(), path, handler.id, name)

    @on_call(REQUEST)
    def request(self, call: Site) -> Found:
        yield Request(call.argument(0).text.upper(), call.argument(1).text)

    @on_call(RENDER)
    def render(self, call: Site) -> Found:
        yield Demand(_VIEW, call.argument(0).text, EdgeKind.CALLS)

    @on_file()
    def views(self, code: Code) -> Found:
        """An action renders the views of its own name, one for each format."""
        place = place_of(code.path)
        if place and place.layer == "views":
            yield Offer(_VIEW, place.name, code.path)
            yield Offer(_VIEW, place.name, code.path, scope=f"{place.root}app")
        elif place and place.layer != "components":
            for action in code.unit.symbols.values():
                if action.kind is Kind.METHOD and Trait.PRIVATE not in action.declaration.traits:
                    yield Demand(
                        _VIEW,
                        f"{place.folder}/{action.name}",
                        EdgeKind.CALLS,
                        reaches_all=True,
                        scope=f"{place.root}app",
                        source=action.id,
                        line=action.declaration.line,
                    )

    def member(self, resolver: Resolver, owner: v.Value, name: str) -> v.Value:
        if isinstance(owner, v.External) and owner.name == RELATION and name != "new":
            return resolver.find_member(resolver.class_of(element_of(owner)), name)  # a scope
        instance = resolver.instantiate(owner) if isinstance(owner, v.Entity) else None
        if not isinstance(instance, v.Instance):
            return None
        if name in _ENQUEUING:
            return resolver.find_member(instance, "perform")
        libraries = {a.name for a in resolver.lineage(instance) if isinstance(a, v.External)}
        is_job = name == "set" and resolver.find_member(instance, "perform")
        if is_job or (name == "with" and "ActionMailer.Base" in libraries):
            return v.External(CONFIGURING, (owner,), v.Distance.OPAQUE)
        if "ActionMailer.Base" in libraries:
            return resolver.find_member(instance, name)
        if "ActiveRecord.Base" in libraries and (name in FINDERS | QUERIES or name == "find_each"):
            return v.External(f"{RELATION}.{name}", (instance,), v.Distance.OPAQUE)
        return None
