"""Django's URLs. Each call of `path` is a router, mounted by the lists that it stands in."""

import re

from contextshrinker.core import (
    HOLE,
    Code,
    EdgeKind,
    Endpoint,
    Found,
    Framework,
    Mount,
    Request,
    Router,
    Site,
    Term,
    means,
    on_annotation,
    on_call,
    on_file,
    route_named,
)
from contextshrinker.core import values as v
from contextshrinker_python.frameworks.common import (
    default_text,
    is_true,
    verbs_of,
)
from contextshrinker_python.frameworks.rest_framework import ROUTERS

_URLS = "django.{urls,urls.conf,conf.urls}"
_REVERSE = ("django.*.{reverse,reverse_lazy}", "rest_framework.reverse.reverse")
_DEFAULT_ADMIN = "django.contrib.admin.site"
_MAX_DECORATORS = 8


class DjangoUrls(Framework):
    name = "django-urls"
    languages = ("python",)

    @on_file()
    def module(self, code: Code) -> Found:
        if code.resolver.declared(code.path, "", "urlpatterns"):
            application = code.named("app_name").text
            yield Router(code.path, namespace=application and f"{application}:")
            yield from (Mount(code.path, child) for child in _routers(code.named("urlpatterns")))

    @on_call("{django,rest_framework}.*.as_view")
    def view_under_test(self, call: Site) -> Found:
        """A test that makes a view does so to call it, with a request of its own making."""
        if call.unit.is_test:
            yield from (call.link(handler) for handler in _handlers(call).values())

    @on_call(f"{_URLS}.{{path,re_path,url}}")
    def pattern(self, call: Site) -> Found:
        path, view = default_text(call.argument(0, "route", "regex")), call.argument(1, "view")
        if call.source.endswith(".get_urls"):  # below wherever the admin puts that class
            yield Mount("", call.identity, HOLE)
        if view.invokes(f"{_URLS}.include"):
            yield from _included(call.identity, path, view)
        elif view.name == "urls":
            yield Mount(call.identity, _admin_site(view.receiver), path)
        else:
            for method, handler in _handlers(view).items():
                name = call.argument(3, "name").text
                yield Endpoint(call.identity, method, path, handler.id, name)

    @on_annotation("django.contrib.admin*.register")
    def admin_class(self, decorator: Site) -> Found:
        site = _admin_site(decorator.argument(None, "site"))
        for model in decorator.arguments:
            yield from _admin_pages(site, model, decorator.target)

    @on_call(f"{_DEFAULT_ADMIN}.register", "django.contrib.admin*.AdminSite().register")
    def admin_call(self, call: Site) -> Found:
        yield from _admin_pages(_admin_site(call.receiver), call.argument(0), call.argument(1))

    @means(*_REVERSE)
    def url(self, call: Term) -> str:
        return route_named(call.argument(0, "viewname").text)

    @on_call(*_REVERSE, "django.shortcuts.{redirect,resolve_url}")
    def link(self, call: Site) -> Found:
        for name in call.argument(0, "viewname", "to").texts:
            if "/" not in name and not name.startswith("<"):
                yield Request("", route_named(name), EdgeKind.REFERENCES)

    @on_call("{django,rest_framework}.test*.assertRedirects")
    def redirect_check(self, call: Site) -> Found:
        """It fetches the page that it is given, unless it is told not to."""
        fetches = call.argument(None, "fetch_redirect_response")
        if not fetches or is_true(fetches):
            yield from (Request("GET", url) for url in call.argument(1, "expected_url").texts)

    @means("rest_framework.urlpatterns.format_suffix_patterns")
    def same_patterns(self, call: Term) -> Term:
        return call.argument(0, "urlpatterns")


def _routers(patterns: Term) -> list[str]:
    """The routers in a list of patterns, which may be added together from several."""
    found = [item.identity for item in patterns.items]
    for part in patterns.parts:
        if part.name == "urls" and part.receiver.matches(ROUTERS):
            found.append(part.receiver.identity)
        elif part.name == "i18n_patterns":
            found += [argument.identity for argument in part.arguments]
    return found


def _included(parent: str, path: str, include: Term) -> Found:
    """`include` takes a module, its name, a list, or one of those with an application's name."""
    included, application = include.argument(0, "arg"), ""
    pair = included.items
    if len(pair) == 2 and pair[1].texts:
        included, application = pair[0], f"{pair[1].text}:"
    module = included.value
    if included.texts:
        module = included.resolver.import_module(included.unit, included.text)
    children = [module.key] if isinstance(module, v.Module) else _routers(included)
    instance = include.argument(1, "namespace").text
    for child in children:
        yield Mount(parent, child, path, application)
        if instance:  # a name can be reversed under either namespace
            yield Mount(parent, child, path, f"{instance}:", replaces=True)


def _handlers(view: Term) -> dict[str, Term]:
    """What handles each method. The empty one is for those that the view does not tell apart."""
    for _ in range(_MAX_DECORATORS):  # as in `login_required(view)`
        inner = view.argument(0)
        if view.name == "as_view" or not (inner.is_function or inner.call):
            break
        view = inner
    if view.is_function:
        methods = view.annotation("rest_framework.decorators.api_view")
        return dict.fromkeys((methods and (methods.argument(0).strings or ["GET"])) or [""], view)
    if view.name != "as_view":
        return {"": view.type}
    class_ = view.receiver
    if actions := view.argument(0, "actions").entries:
        return {verb: class_.get(action.text) or class_ for verb, action in actions.items()}
    handlers = verbs_of(class_)
    inherited = [base for base in class_.origins if not re.search(r"\.(API)?View$|Mixin$", base)]
    if inherited or not handlers:
        handlers[""] = class_
    return handlers


def _admin_site(site: Term) -> str:
    return site.identity if site and not site.matches(_DEFAULT_ADMIN) else _DEFAULT_ADMIN


def _admin_pages(site: str, model: Term, admin: Term) -> Found:
    """The pages of a model of ours, whose application is taken to be named as its folder is."""
    found = re.search(r"(\w+)/models(/|\.py)", model.id)
    if found and admin.id:
        application, name = found[1], model.name.lower()
        pages = {"changelist": "", "add": "add/", "change": "<path:object_id>/change/"}
        for page, path in pages.items():
            route = f"admin:{application}_{name}_{page}"
            yield Endpoint(site, "", f"{application}/{name}/{path}", admin.id, route)
