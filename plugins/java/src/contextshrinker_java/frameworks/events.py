"""Events that are told apart by their class: Spring's, CDI's and Guava's."""

from contextshrinker.core import (
    Demand,
    Found,
    Framework,
    Offer,
    Site,
    on_annotation,
    on_call,
    on_subclass,
)
from contextshrinker.core import values as v
from contextshrinker_java.frameworks.common import element, full_name, parameter_types
from contextshrinker_java.terms import method_name

EVENT = "event"
_CDI = "{javax,jakarta}.enterprise.event"


class Events(Framework):
    name = "java-events"
    languages = ("java",)

    @on_call(
        "org.springframework.*.publishEvent",
        "org.springframework.data.domain.AbstractAggregateRoot().{registerEvent,andEvent}",
        f"{_CDI}.Event()*.{{fire,fireAsync}}",
        "com.google.common.eventbus.*EventBus().post",
    )
    def publish(self, call: Site) -> Found:
        """A listener of a class hears its subclasses too."""
        event = call.argument(0).type.symbol
        own = event and call.resolver.own_instance(event)
        if isinstance(own, v.Instance):
            for key in _keys(list(call.resolver.lineage(own))):
                yield Demand(EVENT, key, reaches_all=True)

    @on_annotation(
        "org.springframework.*.{EventListener,TransactionalEventListener,ApplicationModuleListener}",
        "com.google.common.eventbus.Subscribe",
        f"{_CDI}.{{Observes,ObservesAsync}}",
    )
    def listen(self, mark: Site) -> Found:
        listed = element(mark, "classes")
        literals = [item.value for item in listed.items or [listed]]
        heard = [literal.arguments[0] for literal in literals if isinstance(literal, v.Instance)]
        for key in _keys(heard or parameter_types(mark.target)[:1]):
            yield Offer(EVENT, key, mark.target.id)

    @on_subclass("org.springframework.context.ApplicationListener")
    def listener(self, heir: Site) -> Found:
        method = heir.get(method_name("onApplicationEvent"))
        return [Offer(EVENT, key, method.id) for key in _keys(parameter_types(method))]


def _keys(types: list[v.Value]) -> list[str]:
    classes = [value.symbol for value in types if isinstance(value, v.Instance)]
    return [full_name(symbol) for symbol in classes if not symbol.unit.is_builtin]
