"""Laravel's jobs, events, commands, views, and the methods that its base classes call."""

import re
from collections.abc import Iterator

from contextshrinker.core import (
    Code,
    Demand,
    EdgeKind,
    Found,
    Framework,
    Link,
    Offer,
    Site,
    Term,
    on_call,
    on_file,
    on_subclass,
)
from contextshrinker_php.blade import COMPONENT
from contextshrinker_php.frameworks.common import class_named, facade, method

_DISPATCHING = "dispatch,dispatchSync,dispatchNow,dispatchIf,dispatchUnless,dispatchAfterResponse"
_VIEW = "view"
_VIEW_FILE = re.compile(r"(?:^|/)views/(.*)\.blade\.php$")
_COMPONENT_CLASS = re.compile(r"/View/Components/(.*)\.php$")
# The methods that the library calls on an instance of each kind of class, whoever made it.
_HOOKS = {
    "illuminate.foundation.http.formrequest": (
        "authorize rules messages prepareForValidation passedValidation withValidator after"
    ),
    "illuminate.http.resources.*": "toArray with",
    "illuminate.contracts.validation.*rule": "validate passes",
    "illuminate.mail.mailable": "build envelope content attachments",
    "illuminate.notifications.notification": "via toMail toArray toDatabase",
}


class Laravel(Framework):
    name = "laravel"
    languages = ("php",)

    # Jobs and events

    @on_call(f"illuminate.foundation.{{bus,events}}.dispatchable.{{{_DISPATCHING}}}")
    def dispatched_by_class(self, call: Site) -> Found:
        return _sent(call, call.receiver.type)

    @on_call(
        "{dispatch,dispatch_sync,event,broadcast}",
        f"{{illuminate.*,bus,event,queue,?}}.{{{_DISPATCHING},push,job}}",
    )
    def dispatched(self, call: Site) -> Found:
        message = call.argument(0).type
        if not call.invokes("?.*") or message.matches("illuminate.*{queue,dispatchable}*"):
            yield from _sent(call, message)

    @on_subclass("illuminate.*serviceprovider")
    def listed_listeners(self, provider: Site) -> Found:
        for label, listeners in provider.get("$listen").entries.items():
            if event := class_named(provider, label):
                yield from (Offer("event", event.id, _listener(one)) for one in listeners.items)

    @on_call(f"{{{facade('event')},illuminate.*events.dispatcher()}}.listen")
    def registered_listener(self, call: Site) -> Found:
        first, listener = call.argument(0), call.argument(-1)
        events = first.items or [first]
        if first.is_function:  # whose parameter's type is the event
            events = [written for _, written, _ in first.parameters[:1]]
        return [Offer("event", event.id, _listener(listener)) for event in events if event.id]

    @on_file(r"(^|/)Listeners/")
    def discovered_listeners(self, code: Code) -> Found:
        for function in code.declarations:
            if function.name.startswith("handle") or function.name == "__invoke":
                for _, event, _ in function.parameters[:1]:
                    yield Offer("event", event.id, function.id, line=function.line)

    # Commands

    @on_subclass("illuminate.console.command")
    def command(self, class_: Site) -> Found:
        words = (class_.get("$signature").texts or class_.get("$name").texts or ("",))[0].split()
        if handle := method(class_, "handle", "__invoke"):
            yield from (Offer("command", key, handle.id) for key in (*words[:1], class_.id))

    @on_call(
        f"{facade('artisan')}.{{call,queue}}",
        "illuminate.*{schedule,schedule()}.command",
        "illuminate.foundation.testing.*.artisan",
        "illuminate.console.command().{call,callSilently}",
    )
    def called_command(self, call: Site) -> Found:
        command = call.argument(0)
        key = command.text.partition(" ")[0] if command.texts else command.id
        yield Demand("command", key, EdgeKind.CALLS)

    # Views

    @on_file(_VIEW_FILE.pattern)
    def view_file(self, code: Code) -> Found:
        for found in _VIEW_FILE.finditer(code.path):
            name = found[1].replace("/", ".")
            yield from (Offer(_VIEW, key, code.path) for key in {name, name.removesuffix(".index")})

    @on_subclass("illuminate.view.component")
    def component_class(self, class_: Site) -> Found:
        if found := _COMPONENT_CLASS.search(class_.unit.path):
            name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", found[1]).lower().replace("/", ".")
            for member in ("__construct", "render"):
                yield Offer(_VIEW, f"components.{name}", method(class_, member).id or class_.id)

    @on_call(COMPONENT)
    def component(self, call: Site) -> Found:
        name = f"components.{call.argument(0).text}"
        yield Demand(_VIEW, name, EdgeKind.CALLS, reaches_all=True)

    @on_call(
        "view",
        f"{{{facade('view')},view()}}.{{make,first}}",
        "{response(),illuminate.mail.*,illuminate.notifications.*}.{view,markdown}",
        "illuminate.mail.mailables.content",
    )
    def rendered(self, call: Site) -> Found:
        names = call.argument(0, "view", "markdown").strings
        return [Demand(_VIEW, name.replace("/", "."), EdgeKind.CALLS) for name in names]

    @on_call(f"{facade('route')}.view")
    def routed_view(self, call: Site) -> Found:
        yield Demand(_VIEW, call.argument(1).text, EdgeKind.CALLS)

    # Base classes

    @on_subclass(*_HOOKS)
    def hooks(self, class_: Site) -> Found:
        return map(class_.link, _hooks_of(class_))

    @on_file(r"Controller|/Http/")
    def injected_requests(self, code: Code) -> Found:
        """A form request is validated before the action that takes it runs."""
        for action in code.declarations:
            for _, written, _ in action.parameters:
                if written.id and written.matches("illuminate.foundation.http.formrequest"):
                    yield from map(action.link, _hooks_of(written))


def _hooks_of(class_: Term) -> Iterator[Term]:
    for origin, names in _HOOKS.items():
        if class_.matches(origin):
            yield from (method(class_, name) for name in names.split())


def _sent(call: Site, message: Term) -> Found:
    """A message that handles itself is a job. Any other is an event."""
    if handle := method(message, "handle", "__invoke"):
        yield Link(EdgeKind.SENDS, call.source, handle.id, (call.line,), "task", message.name)
    elif message.id:
        yield Demand("event", message.id, reaches_all=True)
    if call.receiver.type.id == message.id:  # `Job::dispatch(...)` constructs it
        yield call.link(method(message, "__construct"))


def _listener(listener: Term) -> str:
    if listener.is_function:
        return listener.id
    if len(listener.items) == 2:
        return method(listener.items[0], listener.items[1].text).id
    return method(listener, "handle", "__invoke").id
