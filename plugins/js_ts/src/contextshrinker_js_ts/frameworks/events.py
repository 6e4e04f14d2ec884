"""Named events, from `emit` to each listener.

Many emitters have an `error` or a `change`, so an event reaches only the listeners of the same one.
Emitters are told apart by their class if that is ours, and else by where they are made.
"""

from contextshrinker.core import Demand, Found, Offer, Site, on_call
from contextshrinker_js_ts.frameworks.common import ScriptFramework, handler_id

_EMITTERS = (
    "{node:,}events{,.EventEmitter}()",
    "eventemitter{2,3}{,.EventEmitter,.EventEmitter2}()",
    "{mitt,mitt.Emitter,emittery,tiny-emitter,tiny-emitter.TinyEmitter}()",
    "{tiny-typed-emitter.TypedEmitter,nanoevents.createNanoEvents}()",
    "vue()",
)
_LISTENING = ("on", "once", "addListener", "prependListener", "$on", "$once")
_EMITTING = ("emit", "emitAsync", "$emit")


def _methods(names: tuple[str, ...]) -> list[str]:
    return [f"{emitter}*.{name}" for emitter in _EMITTERS for name in names]


class Events(ScriptFramework):
    name = "events"

    @on_call(*_methods(_LISTENING))
    def listen(self, call: Site) -> Found:
        for event in call.argument(0).strings:
            yield Offer("event", event, handler_id(call.argument(1)), _emitter(call))

    @on_call(*_methods(_EMITTING))
    def emit(self, call: Site) -> Found:
        for event in call.argument(0).strings:
            yield Demand("event", event, reaches_all=True, scope=_emitter(call))


def _emitter(call: Site) -> str:
    emitter = call.receiver.behind(*_LISTENING)
    return emitter.type.id or emitter.identity or call.source
