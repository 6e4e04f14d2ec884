"""Django: settings, signals, commands, templates, and the methods that its base classes call."""

import re
from collections.abc import Iterator

from contextshrinker.core import (
    HOLE,
    Code,
    Demand,
    EdgeKind,
    Found,
    Framework,
    Link,
    Offer,
    Op,
    Resolver,
    Site,
    Term,
    on_annotation,
    on_call,
    on_file,
    on_subclass,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_python.frameworks.common import (
    TEMPLATE,
    VERBS,
    all_members,
    dotted,
    handed_links,
    hook_links,
)
from contextshrinker_python.frameworks.jinja import FILTERS, GLOBALS

_SETTINGS_VARIABLE = "DJANGO_SETTINGS_MODULE"
_DOTTED_NAME = re.compile(r"\w+(\.\w+)+")
_LIBRARY = "django.template*.Library()"
_TAGS = "filter,tag,simple_tag,simple_block_tag,inclusion_tag"
_FORM_HOOKS = re.compile(r"clean\w*|save|validate|to_python|prepare_value|get_context|\w+_from_\w+")
_VIEW_HOOKS = re.compile(
    r"get_\w+|form_(in)?valid|perform_\w+|dispatch|setup|initial|test_func|handle_\w+"
    r"|\w+_queryset|render_to_response|items|item_\w+|title|link|description|__call__|__init__"
)
_ADMIN_HOOKS = re.compile(r"[^_].*")  # the admin calls them by the names in its lists
_COLLABORATORS = re.compile(r"\w+_class(es)?|filter_backends|form|inlines|list_filter|actions")
_MAX_NESTING = 4


class Django(Framework):
    name = "django"
    languages = ("python",)

    # Settings

    def member(self, resolver: Resolver, owner: v.Value, name: str) -> v.Value:
        if (
            name.isupper()
            and isinstance(owner, v.External)
            and owner.name == "django.conf.settings"
        ):
            module = settings_module(resolver)
            return resolver.exported(module, name) if module else None
        return None

    @on_file(r"(^|/)settings(/\w+|_?\w*)\.py$|/(base|common|local|production)\.py$")
    def named_in_settings(self, code: Code) -> Found:
        """Middleware, backends and the like are named by strings."""
        for setting in code.declarations:
            for text in _nested_texts(setting, _MAX_NESTING) if setting.name.isupper() else ():
                if _DOTTED_NAME.fullmatch(text):
                    yield setting.link(code.term(dotted(setting, text)), EdgeKind.REFERENCES)

    # Signals

    @on_annotation("django.dispatch*.receiver")
    def receiver(self, decorator: Site) -> Found:
        signals = decorator.argument(0, "signal")
        for signal in signals.items or [signals]:
            key = _signal_key(signal, decorator.argument(None, "sender"))
            yield Offer("event", key, decorator.target.id)

    @on_call("django.*{Signal(),signals.*}.connect")
    def connect(self, call: Site) -> Found:
        if (receiver := call.argument(0, "receiver")).is_function:
            key = _signal_key(call.receiver, call.argument(1, "sender"))
            yield Offer("event", key, receiver.id)

    @on_call("django.*Signal().{send,send_robust,asend,asend_robust}")
    def send(self, call: Site) -> Found:
        yield Demand("event", _own_signal(call.receiver), reaches_all=True)

    # Commands

    @on_file(r"management/commands/\w+\.py$")
    def command(self, code: Code) -> Found:
        name = code.path.rpartition("/")[2].removesuffix(".py")
        command = code.named("Command")
        for method in filter(None, map(command.get, ("handle", "add_arguments", "__init__"))):
            yield Offer("command", name, method.id)

    @on_call("django.core.management.call_command")
    def call_command(self, call: Site) -> Found:
        for name in call.argument(0).texts:
            yield Demand("command", name, EdgeKind.CALLS, reaches_all=True)

    # Templates

    @on_call("django.shortcuts.render", "django.template.response.TemplateResponse")
    def render(self, call: Site) -> Found:
        return _rendered(call.argument(1, "template_name", "template"))

    @on_call("django.template.loader.{render_to_string,get_template,select_template}")
    def load(self, call: Site) -> Found:
        return _rendered(call.argument(0, "template_name"))

    @on_call("django.*.as_view")
    def configured_view(self, call: Site) -> Found:
        return _rendered(call.argument(None, "template_name"))

    @on_annotation(f"{_LIBRARY}.{{{_TAGS}}}")
    def decorated_tag(self, decorator: Site) -> Found:
        name = decorator.argument(None, "name")
        if decorator.name == "inclusion_tag":
            yield from _rendered(decorator.argument(0, "filename"))
        elif decorator.name in ("filter", "tag"):
            name = decorator.argument(0, "name")
        yield _template_function(decorator, name.text, decorator.target)

    @on_call(f"{_LIBRARY}.{{{_TAGS}}}")
    def registered_tag(self, call: Site) -> Found:
        if (function := call.argument(-1)).is_function:
            name = call.argument(None, "name").texts or call.argument(0).texts
            yield _template_function(call, "".join(name[:1]), function)

    # Base classes

    @on_subclass("django.{forms,contrib.auth.forms}*.*")
    def form(self, class_: Site) -> Found:
        yield from hook_links(class_, _FORM_HOOKS)
        for name, field in all_members(class_).items():
            validators = (
                field if name == "default_validators" else field.argument(None, "validators")
            )
            for used in (field.callee, *validators.items):
                yield from handed_links(class_.source, class_.line, used)

    @on_subclass("{django,rest_framework,django_filters}*.*{View,ViewSet,ModelMixin,Feed}")
    def view(self, class_: Site) -> Found:
        """A handler of ours runs these too, through the library's methods that it calls."""
        links = [*hook_links(class_, _VIEW_HOOKS), *_collaborators(class_)]
        yield from links
        yield from _rendered(class_.get("template_name"))
        for handler in class_.members:
            if handler.symbol and handler.is_function and _is_handler(handler):
                line = (handler.symbol.declaration.line,)
                yield from (Link(link.kind, handler.id, link.target, line, "") for link in links)

    @on_subclass("django.contrib.*.*{Admin,Inline,ListFilter}")
    def admin(self, class_: Site) -> Found:
        return [*hook_links(class_, _ADMIN_HOOKS), *_collaborators(class_)]


def _is_handler(method: Term) -> bool:
    actions = f"{VERBS},list,create,retrieve,update,partial_update,destroy".split(",")
    return method.name in actions or bool(method.annotation("rest_framework.decorators.action"))


def _collaborators(class_: Site) -> Iterator[Link]:
    """The classes that a view names for the library to use, as in `form_class = SongForm`."""
    for name, member in all_members(class_).items():
        if _COLLABORATORS.fullmatch(name) and not member.is_function:
            for used in member.items or [member]:
                if used.is_function or used.type.id == used.id:
                    yield from handed_links(class_.source, class_.line, used)


def _rendered(names: Term) -> Found:
    return [Demand(TEMPLATE, name, EdgeKind.CALLS) for name in names.strings]


def _template_function(site: Site, name: str, function: Term) -> Offer:
    channel = FILTERS if site.name == "filter" else GLOBALS
    return Offer(channel, name or function.name, function.id)


def _own_signal(signal: Term) -> str:
    """The ID of the variable that holds it. At the top level of its file, a use has passed that."""
    if signal.id or not signal.identity:
        return signal.id
    variables = map(Term.of, signal.resolver.top_level(signal.unit))
    return next((variable.id for variable in variables if variable.identity == signal.identity), "")


def _signal_key(signal: Term, sender: Term) -> str:
    """The ID of a signal of ours. One of Django's goes by its name and its sender's."""
    if own := _own_signal(signal):
        return own
    model = sender.text.rpartition(".")[2] if sender.texts else sender.type.name or sender.name
    return f"{''.join(signal.origins[:1]).rpartition('.')[2]} {model or HOLE}"


def _nested_texts(term: Term, depth: int) -> Iterator[str]:
    yield from term.texts
    for inner in term.items if depth else ():
        yield from _nested_texts(inner, depth - 1)


@remembered
def settings_module(resolver: Resolver) -> str | None:
    """The file that `manage.py` or `wsgi.py` names, if the repository has only one project."""
    found = set()
    for path in resolver.paths_ending("manage.py") or resolver.paths_ending("wsgi.py"):
        unit = resolver.unit(path)
        texts = [text for op, text, _ in unit.facts.expressions if op == Op.STRING]
        for name in filter(_DOTTED_NAME.fullmatch, texts) if _SETTINGS_VARIABLE in texts else ():
            if isinstance(module := resolver.import_module(unit, name), v.Module):
                found.add(module.key)
                break
    for ending in ("settings.py", "settings/base.py", "settings/common.py"):
        found = found or set(resolver.paths_ending(ending))
    return found.pop() if len(found) == 1 else None
