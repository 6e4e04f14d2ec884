"""Django's models: managers, relations in both directions, and the signals of a save."""

from collections.abc import Iterator
from pathlib import Path

from contextshrinker.core import (
    Demand,
    EdgeKind,
    Found,
    Framework,
    Kind,
    Resolver,
    Site,
    Term,
    means,
    on_call,
    on_subclass,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_python.frameworks.common import model_modules
from contextshrinker_python.frameworks.django import settings_module

_MODELS = "django*.db.models"
_RELATION = f"{_MODELS}*.{{ForeignKey,OneToOneField,ManyToManyField}}"
_OWN_USER = "auth.User"
_SIGNALS = {
    "save": "save",
    "create": "save",
    "get_or_create": "save",
    "update_or_create": "save",
    "delete": "delete",
}
_EDITORS = {
    "django.*{ModelForm,CreateView,UpdateView}": ("clean", "save"),
    "django.*DeleteView": ("delete",),
    "rest_framework*ModelSerializer": ("save",),
}


class DjangoModels(Framework):
    name = "django-models"
    languages = ("python",)
    stubs = {"django": Path(__file__).with_name("stubs") / "django.pyi.stub"}

    @means(_RELATION)
    def relation(self, field: Term) -> v.Value:
        """A descriptor that gives the related model, or its manager."""
        resolver = field.resolver
        if field.argument(0, "to").text == "self":
            descriptor = "ToOwnKind" if field.name != "ManyToManyField" else "ToManyOfOwnKind"
            return resolver.instantiate(resolver.library("django", descriptor))
        related = _related(field)
        if related and field.name == "ManyToManyField":
            related = _manager(resolver, related)
        return related and resolver.instantiate(resolver.library("django", "Related"), (related,))

    def member(self, resolver: Resolver, owner: v.Value, name: str) -> v.Value:
        """The other side of a relation, such as `author.book_set`."""
        if isinstance(owner, v.Instance) and _is_model(resolver, owner):
            return (_reverse_relations(resolver) or {}).get((owner.symbol, name))
        return None

    @on_call(f"django*.{{Model(),Manager(),QuerySet(),objects}}*.{{{','.join(_SIGNALS)}}}")
    def saved(self, call: Site) -> Found:
        resolver, receiver = call.resolver, call.receiver.value
        if isinstance(receiver, v.Super):
            receiver = receiver.instance
        if not (isinstance(receiver, v.Instance) and _is_model(resolver, receiver)):
            getters = resolver.signatures(resolver.settle(resolver.member(receiver, "get")))
            receiver = next(map(resolver.returned, getters), None)
        if isinstance(receiver, v.Instance):
            if call.name not in ("save", "delete"):
                yield call.link(Term.of(receiver.symbol).get("save"), EdgeKind.REFERENCES)
            for moment in ("pre", "post"):
                key = f"{moment}_{_SIGNALS[call.name]} {receiver.symbol.name}"
                yield Demand("event", key, reaches_all=True)

    @on_call("django*.Model().full_clean")
    def cleaned(self, call: Site) -> Found:
        yield call.link(call.receiver.type.get("clean"), EdgeKind.REFERENCES)

    @on_subclass(*_EDITORS)
    def editor(self, class_: Site) -> Found:
        """A form, a serializer or a generic view runs the methods of the model that it edits."""
        model = class_.get("Meta").get("model") or class_.get("model")
        for origin, methods in _EDITORS.items():
            if class_.matches(origin):
                for method in methods:
                    yield class_.link(model.get(method), EdgeKind.REFERENCES)


@remembered
def _is_model(resolver: Resolver, instance: v.Instance) -> bool:
    return any(
        isinstance(ancestor, v.Instance)
        and ancestor.symbol.unit.library == "django"
        and ancestor.symbol.name == "Model"
        for ancestor in resolver.lineage(instance)
    )


def _manager(resolver: Resolver, model: v.Value) -> v.Value:
    return resolver.settle(resolver.member(model, "objects"))


def _related(field: Term) -> v.Value:
    """An instance of the model that a relation names: itself, or as `Model` or `app.Model`."""
    resolver, named = field.resolver, field.argument(0, "to")
    if named.text == _OWN_USER or named.matches("django.conf.settings.AUTH_USER_MODEL"):
        return user_model(resolver)
    if not named.texts:
        return resolver.instantiate(named.value)
    application, _, name = named.text.rpartition(".")
    if not application and (own := resolver.own_name(field.unit, name)):
        return resolver.instantiate(own)
    return _model_in(resolver, application or _label(resolver, field.unit.path) or "", name)


@remembered
def user_model(resolver: Resolver) -> v.Value:
    """An instance of the model that the settings name, or by default of Django's own."""
    module = settings_module(resolver)
    if module is None:
        return None
    setting = resolver.exported(module, "AUTH_USER_MODEL")
    label = Term.of(setting.symbols[0]).text if isinstance(setting, v.Entity) else _OWN_USER
    if label == _OWN_USER:
        return resolver.instantiate(resolver.library("django", "User"))
    application, _, name = label.rpartition(".")
    return _model_in(resolver, application, name)


def _model_in(resolver: Resolver, application: str, name: str) -> v.Value:
    for path in (_modules_by_label(resolver) or {}).get(application, ()):
        if found := resolver.exported(path, name):
            return resolver.instantiate(found)
    return None


@remembered
def _modules_by_label(resolver: Resolver) -> dict[str | None, list[str]]:
    modules: dict[str | None, list[str]] = {}
    for path in model_modules(resolver) or ():
        modules.setdefault(_label(resolver, path), []).append(path)
    return modules


@remembered
def _label(resolver: Resolver, models: str) -> str:
    """That of a `models` module's application: its folder's name, unless `apps.py` gives one."""
    folder = f"/{models}".rpartition("/models")[0]
    if resolver.is_file(apps := f"{folder}/apps.py".removeprefix("/")):
        for config in resolver.top_level(resolver.unit(apps)):
            if config.kind is Kind.CLASS and (labels := Term.of(config).get("label").texts):
                return labels[0]
    return folder.rpartition("/")[2]


@remembered
def _reverse_relations(resolver: Resolver) -> dict[tuple[v.Symbol, str], v.Value]:
    """By a model and a name, what the relations of other models add to it."""
    added: dict[tuple[v.Symbol, str], v.Value] = {}
    for model in _models(resolver):
        for field in Term.of(model.symbol).members:
            related = _related(field) if field.call and field.invokes(_RELATION) else None
            if isinstance(related, v.Instance):
                is_single = field.call.name == "OneToOneField"
                default = model.symbol.name.lower() + ("" if is_single else "_set")
                name = field.argument(None, "related_name").text or default
                added[related.symbol, name] = model if is_single else _manager(resolver, model)
    return added


def _models(resolver: Resolver) -> Iterator[v.Instance]:
    """The models that each application's `models` module declares, or as a package imports."""
    for unit in map(resolver.unit, model_modules(resolver) or ()):
        symbols = list(resolver.top_level(unit))
        if unit.path.endswith("__init__.py"):
            for ref in (*resolver.imports_of(unit).values(), *resolver.wildcards_of(unit)):
                found = resolver.evaluate(unit, ref)
                if isinstance(found, v.Entity):
                    symbols += found.symbols
                elif isinstance(found, v.Module) and resolver.is_file(found.key):
                    symbols += resolver.top_level(resolver.unit(found.key))
        for symbol in symbols:
            if symbol.kind is Kind.CLASS and _is_model(resolver, v.Instance(symbol)):
                yield v.Instance(symbol)
