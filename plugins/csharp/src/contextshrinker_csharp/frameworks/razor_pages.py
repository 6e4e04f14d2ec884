"""Razor Pages. `Pages/Basket/Index.cshtml` is `/Basket`, and its model's `OnPost` handles it."""

import re

from contextshrinker.core import HTTP_METHODS, Code, Endpoint, Found, Framework, on_file
from contextshrinker_csharp.frameworks.common import classes, methods

_MODEL = re.compile(r"(?:.*?/)??(?:Areas/([^/]+)/)?Pages/(.+)\.cshtml\.cs")
_DIRECTIVE = re.compile(r'(?m)^\W*@page\b[ \t]*(?:"([^"]*)")?')
_HANDLER = re.compile(r"On([A-Z][a-z]+)(\w*?)(?:Async)?")
_HANDLER_PARAMETER = re.compile(r"/\{handler\??\}")


class RazorPages(Framework):
    name = "razor-pages"
    languages = ("csharp",)

    @on_file()
    def routes(self, code: Code) -> Found:
        path = _path(code)
        for model in classes(code) if path else ():
            for method in methods(model):
                handler = _HANDLER.fullmatch(method.name)
                if handler and handler[1].lower() in HTTP_METHODS:
                    step = f"/{handler[2]}" if handler[2] else ""
                    whole = _HANDLER_PARAMETER.sub(step, path) or "/"
                    line = method.declaration.line
                    yield Endpoint(
                        "", handler[1].upper(), whole, method.id, source=method.id, line=line
                    )


def _path(code: Code) -> str:
    """That of the page whose model this file holds, if it holds one."""
    model = _MODEL.fullmatch(code.path)
    markup = model and code.resolver.manifest(code.path.removesuffix(".cs"))
    directive = _DIRECTIVE.search(markup) if markup else None
    if not (model and directive):
        return ""
    area, page = model.groups()
    template = directive[1] or ""
    if template.startswith(("/", "~/")):
        return template.removeprefix("~")
    steps = area, f"/{page}".removesuffix("/Index").lstrip("/"), template
    return "/" + "/".join(filter(None, steps))
