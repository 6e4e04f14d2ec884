"""Dramatiq: from the code that sends a message to its actor."""

from contextshrinker.core import EdgeKind, Found, Framework, Link, Site, on_call


class Dramatiq(Framework):
    name = "dramatiq"
    languages = ("python",)

    @on_call("{dramatiq,flask_dramatiq}*.actor().{send,send_with_options,message}")
    def sent(self, call: Site) -> Found:
        actor = call.receiver
        if actor.is_function:
            yield Link(EdgeKind.SENDS, call.source, actor.id, (call.line,), "task", actor.name)
