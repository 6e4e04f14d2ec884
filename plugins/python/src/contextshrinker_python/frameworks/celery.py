"""Celery: from the code that queues a task to the task."""

from contextshrinker.core import (
    Demand,
    EdgeKind,
    Found,
    Framework,
    Link,
    Offer,
    Site,
    Term,
    folders,
    on_annotation,
    on_call,
)

_TASK = "celery*.{shared_task,task}"
_QUEUEING = "delay,delay_on_commit,apply_async,apply_async_on_commit,apply,s,si,signature,map"


class Celery(Framework):
    name = "celery"
    languages = ("python",)

    @on_annotation(_TASK)
    def task(self, decorator: Site) -> Found:
        yield Offer("task", _task_name(decorator.target), decorator.target.id)

    @on_call(f"{_TASK}().{{{_QUEUEING}}}")
    def queued(self, call: Site) -> Found:
        task = call.receiver
        if task.is_function:
            yield call.link(task)
            yield Link(EdgeKind.SENDS, call.source, task.id, (call.line,), "task", _task_name(task))

    @on_call("celery*.send_task", "celery.signature")
    def queued_by_name(self, call: Site) -> Found:
        return [Demand("task", name) for name in call.argument(0, "name").texts]


def _task_name(task: Term) -> str:
    """The name that its decorator gives, or else that of its module and its own."""
    given, symbol = task.annotation(_TASK).argument(None, "name"), task.symbol
    if given or symbol is None:
        return given.text
    path, exists = symbol.unit.path, task.resolver.exists
    root = next((folder for folder in folders(path) if not exists(f"{folder}__init__.py")), "")
    module = path.removeprefix(root).removesuffix(".py").removesuffix("/__init__")
    return f"{module.replace('/', '.')}.{symbol.name}"
