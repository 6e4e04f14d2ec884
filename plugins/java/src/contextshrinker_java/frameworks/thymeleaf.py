"""Links Thymeleaf templates to the code that renders them, to each other, and to routes."""

from contextshrinker.core import (
    HOLE,
    Code,
    Demand,
    EdgeKind,
    Found,
    Framework,
    Offer,
    Request,
    Site,
    Term,
    on_call,
    on_file,
)
from contextshrinker_java import templates
from contextshrinker_java.frameworks.common import annotation, as_url, joined, line_in
from contextshrinker_java.frameworks.spring_prefixes import context_path
from contextshrinker_java.frameworks.spring_web import WEB, controllers, handlers

TEMPLATE = "template"
_SENDS_BODY = f"{WEB}{{RestController,ResponseBody}}"
_SERVLET = "org.springframework.web.servlet"


class Thymeleaf(Framework):
    name = "thymeleaf"
    languages = ("thymeleaf", "java")

    @on_file(r"\.html$")
    def template(self, code: Code) -> Found:
        yield Offer(TEMPLATE, templates.view_name(code.path), code.path)

    @on_file(r"\.java$")
    def views(self, code: Code) -> Found:
        """A handler that does not send its result as the body gives the name of a view."""
        for controller, line in controllers(code):
            if annotation(controller, _SENDS_BODY):
                continue
            for method, _ in handlers(controller):
                if method.unit is code.unit and not annotation(method, _SENDS_BODY):
                    yield from _views(method.result, method.id, line_in(code, method, line))

    @on_call(
        f"{_SERVLET}.ModelAndView",
        f"{_SERVLET}.*.setViewName",
        "org.thymeleaf.*TemplateEngine().process",
        templates.INCLUDE,
    )
    def render(self, call: Site) -> Found:
        return _views(call.argument(0), call.source, call.line)

    @on_call(templates.LINK)
    def link(self, call: Site) -> Found:
        """A form sends a request. A link only spells one."""
        method, url = call.argument(0).text, call.argument(1).text
        kind = EdgeKind.SENDS if method else EdgeKind.REFERENCES
        yield Request(method, _absolute(call, url), kind)


def _views(names: Term, source: str, line: int) -> Found:
    for name in names.texts:
        scheme, _, url = name.partition(":")
        if scheme in ("redirect", "forward"):
            target = _absolute(names, url)
            yield Request("GET", target, EdgeKind.REFERENCES, source=source, line=line)
        elif view := scheme.strip().removeprefix("/").removesuffix(".html"):
            yield Demand(TEMPLATE, view, EdgeKind.CALLS, source=source, line=line)


def _absolute(near: Term, url: str) -> str:
    if url.startswith("/"):
        return as_url(joined(context_path(near), url))
    return as_url(url) or HOLE
