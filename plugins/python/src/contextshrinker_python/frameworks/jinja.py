"""Links Django and Jinja templates to each other, to their filters and tags, and to routes."""

import re

from contextshrinker.core import (
    Code,
    Demand,
    EdgeKind,
    Found,
    Framework,
    Offer,
    Request,
    Site,
    on_call,
    on_file,
    route_named,
)
from contextshrinker_python import templates
from contextshrinker_python.frameworks.common import (
    TEMPLATE,
)

FILTERS, GLOBALS = "template filter", "template tag"
"""The channels on which functions are offered to templates."""
VIEWS = "http"
"""That on which a view is offered as `.name`, for the templates of its own blueprint."""
_FOLDER = re.compile(r"(?:^|(?<=/))(?:templates|jinja2)/")


class Jinja(Framework):
    name = "jinja"
    languages = ("jinja", "python")

    @on_file(r"(?<!\.py)$")
    def template(self, code: Code) -> Found:
        """A template's name is its path below a folder of templates."""
        starts = [folder.end() for folder in _FOLDER.finditer(code.path)]
        for start in starts or [code.path.rfind("/") + 1]:
            yield Offer(TEMPLATE, code.path[start:], code.path)

    @on_call(templates.INCLUDE, "{jinja2,fastapi,starlette}*.{get_template,select_template}")
    def include(self, call: Site) -> Found:
        return [Demand(TEMPLATE, name, EdgeKind.CALLS) for name in call.argument(0).strings]

    @on_call("{fastapi,starlette}*.TemplateResponse")
    def response(self, call: Site) -> Found:
        """Its name comes first, or in newer versions after the request."""
        names = call.argument(0, "name").texts or call.argument(1).texts
        return [Demand(TEMPLATE, name, EdgeKind.CALLS) for name in names]

    @on_call(templates.FILTER)
    def filter(self, call: Site) -> Found:
        yield Demand(FILTERS, call.argument(0).text, EdgeKind.CALLS)

    @on_call(templates.GLOBAL)
    def tag(self, call: Site) -> Found:
        yield Demand(GLOBALS, call.argument(0).text, EdgeKind.CALLS)

    @on_call(templates.URL)
    def link(self, call: Site) -> Found:
        name = call.argument(0).text
        if name.startswith("."):
            yield Demand(VIEWS, name, EdgeKind.REFERENCES)
        else:
            yield Request("", route_named(name), EdgeKind.REFERENCES)
