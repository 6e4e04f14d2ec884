"""A channel in a field or in a package's variable is a queue, from its senders to its receivers."""

import re

from contextshrinker.core import Demand, Found, Framework, Offer, Site, on_call
from contextshrinker_go.terms import RECEIVE, SEND, START

# One that carries no more than a signal mostly tells its receiver to stop.
_CARRIES_WORK = re.compile(r"\bchan\b[<\- ]+(?![<\- ]|struct ?\{\}|bool\b|error\b|os\.Signal\b)")


class Channels(Framework):
    name = "go-channels"
    languages = ("go",)

    @on_call(SEND)
    def send(self, call: Site) -> Found:
        return [Demand("event", key, reaches_all=True) for key in _queue(call)]

    @on_call(RECEIVE)
    def receive(self, call: Site) -> Found:
        return [Offer("event", key, call.source) for key in _queue(call)]

    @on_call(START)
    def start(self, call: Site) -> Found:
        """A goroutine whose only channel is one to receive from is that channel's worker."""
        worker = call.argument(1).symbol
        if worker and re.findall(r"(?:<-)?\bchan\b", worker.declaration.signature) == ["<-chan"]:
            yield from (Offer("event", key, worker.id) for key in _queue(call))


def _queue(call: Site) -> list[str]:
    holder = call.argument(0).symbol
    return [holder.id] if holder and _CARRIES_WORK.search(holder.declaration.signature) else []
