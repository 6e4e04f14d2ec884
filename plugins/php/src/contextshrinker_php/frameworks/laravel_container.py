"""Laravel's service container and its facades."""

from contextshrinker.core import (
    Code,
    Demand,
    EdgeKind,
    Found,
    Framework,
    Offer,
    Resolver,
    Role,
    Site,
    Term,
    means,
    on_call,
    on_file,
)
from contextshrinker.core import values as v
from contextshrinker_php.frameworks.common import (
    class_in,
    descends,
    facade,
    member_uses,
    method,
)

_APPLICATION = v.External("\\illuminate\\foundation\\application", (), v.Distance.VALUE)
_CONTAINERS = f"{{app(),{facade('app')},illuminate.*.$app,illuminate.*{{application,container}}()}}"
_FACADE = "\\illuminate\\support\\facades\\facade"
_SERVICE = "facade"  # the channel on which a service offers its methods, by its key and their names


class LaravelContainer(Framework):
    name = "laravel-container"
    languages = ("php",)

    @means("app", "resolve", f"{_CONTAINERS}.{{make,makeWith,get}}")
    def made(self, call: Term) -> v.Value:
        wanted = call.argument(0)
        return call.resolver.instantiate(wanted.value) if wanted else _APPLICATION

    def member(self, resolver: Resolver, owner: v.Value, name: str) -> v.Value:
        class_ = class_in(owner)
        if class_ is None or class_.unit.is_builtin:
            return None
        if name == "$app" and Term.of(class_).matches("illuminate.*{provider,testcase}"):
            return _APPLICATION
        if name.endswith("()") and descends(resolver, class_, _FACADE):
            service = resolver.instantiate(_accessor(class_).value)
            return resolver.find_member(service, name)
        return None

    @on_call(f"{_CONTAINERS}.{{bind,bindIf,singleton,singletonIf,scoped,instance,alias}}")
    def bound(self, call: Site) -> Found:
        key, service = call.argument(0), call.argument(1)
        if call.name == "alias":
            key, service = service, key
        if key.texts:
            for member in (service.result or service).type.members:
                if member.is_function:
                    yield Offer(_SERVICE, f"{key.text}::{member.name}", member.id)

    @on_file()
    def facade_calls(self, code: Code) -> Found:
        """A `@method` tag on a facade takes the plain edge, and a key needs all files' bindings."""
        for call, class_ in member_uses(code, Role.CALL, _FACADE):
            accessor = _accessor(class_)
            if accessor.texts:
                key = f"{accessor.text}::{call.name}"
                yield Demand(_SERVICE, key, EdgeKind.CALLS, source=call.source, line=call.line)
            elif call.id != (target := method(accessor, call.name)).id:
                yield call.link(target)


def _accessor(facade_class: v.Symbol) -> Term:
    """The class, or the key in the container, that a facade stands for."""
    resolver = facade_class.unit.resolver
    found = resolver.find_member(v.Instance(facade_class), "getFacadeAccessor()")
    return Term.of(found.symbols[0] if isinstance(found, v.Entity) else facade_class).result
