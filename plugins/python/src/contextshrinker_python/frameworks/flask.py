"""Flask and Quart: blueprints, view classes, request hooks, `url_for` and templates."""

from contextshrinker.core import (
    HOLE,
    Demand,
    EdgeKind,
    Endpoint,
    Found,
    Framework,
    Mount,
    Offer,
    Request,
    Router,
    Site,
    Term,
    means,
    on_annotation,
    on_call,
    route_named,
)
from contextshrinker_python.frameworks.common import (
    TEMPLATE,
    VERBS,
    default_text,
    verbs_of,
)
from contextshrinker_python.frameworks.jinja import FILTERS, GLOBALS, VIEWS

_LIBRARY = "{flask,quart,apiflask,flask_smorest}"
_BLUEPRINT = f"{_LIBRARY}*.{{Blueprint,APIBlueprint}}"
ROUTER = f"{_LIBRARY}*.{{Flask,Quart,APIFlask,Blueprint,APIBlueprint}}"
_HOOK_NAMES = "before_request,after_request,teardown_request,url_value_preprocessor"
_HOOKS = "request hook"  # the channel on which a blueprint offers them to its views


class Flask(Framework):
    name = "flask"
    languages = ("python",)

    @on_call(_BLUEPRINT)
    def blueprint(self, call: Site) -> Found:
        prefix = default_text(call.argument(None, "url_prefix"))
        yield Router(call.identity, prefix, f"{call.argument(0, 'name').text}.")

    @on_call(f"{ROUTER}().register_blueprint", "?.register_blueprint")
    def register(self, call: Site) -> Found:
        child, name = call.argument(0, "blueprint").identity, call.argument(None, "name").text
        prefix = default_text(call.argument(None, "url_prefix"))
        yield Mount(call.receiver.identity, child, prefix, name and f"{name}.", replaces=True)

    @on_annotation(f"{ROUTER}().{{{VERBS},route,websocket}}")
    def decorated(self, decorator: Site) -> Found:
        name = decorator.argument(None, "endpoint").text or decorator.target.name
        yield from _endpoints(decorator, decorator.target, name)
        yield Offer(VIEWS, f".{name}", decorator.target.id)
        yield Demand(_HOOKS, decorator.receiver.identity, EdgeKind.REFERENCES, reaches_all=True)

    @on_call(f"{ROUTER}().add_url_rule", "?.add_url_rule")
    def added(self, call: Site) -> Found:
        view, name = call.argument(2, "view_func"), call.argument(1, "endpoint").text
        if view.name == "as_view":
            yield from _endpoints(call, view.receiver, name or view.argument(0, "name").text)
        elif view:
            yield from _endpoints(call, view, name or view.name)

    @on_call("{flask_restful,flask_restx}.{Api,Namespace}().add_resource")
    def resource(self, call: Site) -> Found:
        resource, *paths = call.arguments or [call]
        for verb, method in verbs_of(resource).items():
            for path in paths:
                yield Endpoint(call.receiver.identity, verb, default_text(path), method.id)

    @on_call("{flask_restful,flask_restx}.Api")
    def api(self, call: Site) -> Found:
        prefix = default_text(call.argument(None, "prefix"))
        yield Mount(call.argument(0, "app").identity, call.identity, prefix)

    @on_annotation(f"{ROUTER}().{{{_HOOK_NAMES}}}")
    def hook(self, decorator: Site) -> Found:
        yield Offer(_HOOKS, decorator.receiver.identity, decorator.target.id)

    @means(f"{_LIBRARY}*.url_for")
    def url(self, call: Term) -> str:
        return route_named(call.argument(0, "endpoint").text)

    @on_call(f"{_LIBRARY}*.url_for")
    def link(self, call: Site) -> Found:
        name = call.argument(0, "endpoint").text
        if name.startswith("."):  # of the same blueprint, which is usually the same file
            for view in call.resolver.declared(call.unit.module, "", name[1:]):
                yield call.link(Term.of(view), EdgeKind.REFERENCES)
        else:
            yield Request("", route_named(name), EdgeKind.REFERENCES)

    @on_call(f"{_LIBRARY}*.{{render_template,stream_template}}")
    def render(self, call: Site) -> Found:
        for name in call.argument(0, "template_name_or_list").strings:
            yield Demand(TEMPLATE, name, EdgeKind.CALLS)

    @on_annotation(f"{ROUTER}().{{,app_}}template_{{filter,global}}")
    def template_function(self, decorator: Site) -> Found:
        channel = FILTERS if decorator.name.endswith("filter") else GLOBALS
        name = decorator.argument(0, "name").text or decorator.target.name
        yield Offer(channel, name, decorator.target.id)


def _endpoints(site: Site, view: Term, name: str) -> Found:
    router, path = site.receiver.identity, default_text(site.argument(0, "rule"))
    methods = [method.replace(HOLE, "") for method in site.argument(None, "methods").strings]
    if site.name in VERBS.split(","):
        methods = [site.name]
    handlers = {} if view.is_function else verbs_of(view)
    for method in methods or handlers or ["GET"]:
        yield Endpoint(router, method, path, handlers.get(method.lower(), view).id, name)
