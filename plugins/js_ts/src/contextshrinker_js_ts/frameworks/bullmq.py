"""The queues of BullMQ and Bull, also through NestJS.

A worker is offered under its queue's name, and one that takes only some jobs under `queue/job`.
"""

from contextshrinker.core import Demand, Found, Offer, Site, Term, on_annotation, on_call
from contextshrinker_js_ts.frameworks.common import ScriptFramework, handler_id

_QUEUES = "{bullmq.Queue,bull,bull.Queue}()"
_NEST = "@nestjs/{bull,bullmq}"


class BullMQ(ScriptFramework):
    name = "bullmq"

    @on_call(f"{_QUEUES}.{{add,addBulk,upsertJobScheduler}}")
    def add(self, call: Site) -> Found:
        for queue in _names(call.receiver):
            yield Demand("task", queue, reaches_all=True)
            yield from (Demand("task", f"{queue}/{job}") for job in call.argument(0).texts)

    @on_call("bullmq.Worker")
    def worker(self, call: Site) -> Found:
        for queue in call.argument(0).texts:
            yield Offer("task", queue, handler_id(call.argument(1)))

    @on_call(f"{_QUEUES}.process")
    def process(self, call: Site) -> Found:
        for key in _keys(_names(call.receiver), call.argument(0)):
            yield Offer("task", key, handler_id(call.argument(-1)))

    @on_annotation(f"{_NEST}.Processor")
    def processor(self, mark: Site) -> Found:
        queues = (mark.argument(0).get("name") or mark.argument(0)).texts
        for method in mark.target.members:
            marked = method.annotation(f"{_NEST}.Process")
            if marked or method.name == "process":
                job = marked.argument(0).get("name") or marked.argument(0)
                yield from (Offer("task", key, method.id) for key in _keys(queues, job))


def _keys(queues: tuple[str, ...], job: Term) -> list[str]:
    return [f"{queue}/{name}" for queue in queues for name in job.texts] or list(queues)


def _names(queue: Term) -> tuple[str, ...]:
    """What a queue was made with, or what `@InjectQueue` asks for."""
    if made := queue.argument(0).texts:
        return made
    field = queue.symbol
    marks = queue.annotations(f"{_NEST}.InjectQueue")
    if field and not marks:
        injected = queue.owner.get("constructor").annotations(f"{_NEST}.InjectQueue")
        marks = [mark for mark in injected if mark.parameter_name == field.name]
    return marks[0].argument(0).texts if marks else ()
