"""The routes that attributes give to ASP.NET Core's controllers."""

import re
from collections.abc import Iterator

from contextshrinker.core import (
    HTTP_METHODS,
    Code,
    Endpoint,
    Found,
    Framework,
    Term,
    Trait,
    on_file,
)
from contextshrinker.core import values as v
from contextshrinker_csharp.frameworks.common import ancestry, attribute, classes, methods

_VERB = attribute(*[f"Http{verb.title()}" for verb in sorted(HTTP_METHODS)])
_ROUTE = attribute("Route")
_TOKEN = re.compile(r"(?i)\[(controller|action|area)\]")


class Controllers(Framework):
    name = "aspnet-controllers"
    languages = ("csharp",)

    @on_file()
    def routes(self, code: Code) -> Found:
        for controller in classes(code):
            if Trait.ABSTRACT in controller.declaration.traits:
                continue
            lineage = ancestry(controller)
            if not _is_controller(lineage):
                continue
            prefixes = [_template(route) for route in _nearest(lineage, _ROUTE)]
            for action, *overridden in _actions(lineage):
                place = action if action.unit is code.unit else controller
                for verb, path in _routes([action, *overridden], prefixes):
                    path = _with_tokens(path, lineage, action)
                    line = place.declaration.line
                    yield Endpoint("", verb, path, action.id, source=place.id, line=line)


def _is_controller(lineage: list[v.Symbol]) -> bool:
    if not lineage or _nearest(lineage, attribute("NonController")):
        return False
    if lineage[0].name.endswith("Controller") or _nearest(lineage, attribute("ApiController")):
        return True
    if not lineage[0].declaration.bases:
        return False
    if Term.of(lineage[0]).matches("{,*.}Controller{,Base}"):
        return True
    # A library's class may extend `ControllerBase`, and then only the actions show it.
    marked = [method for method in methods(lineage[0]) if method.declaration.annotations]
    return bool(_nearest(marked, _VERB))


def _nearest(symbols: list[v.Symbol], *patterns: str) -> list[Term]:
    """The attributes of the first declaration that has any."""
    for symbol in symbols:
        if found := Term.of(symbol).annotations(*patterns):
            return list(found)
    return []


def _actions(lineage: list[v.Symbol]) -> Iterator[list[v.Symbol]]:
    """Each public method of a controller, followed by those that it overrides."""
    versions: dict[str, list[v.Symbol]] = {}
    for part in lineage:
        for method in methods(part):
            key = method.declaration.id.removeprefix(part.declaration.id)
            versions.setdefault(key, []).append(method)
    for found in versions.values():
        declared = found[0].declaration
        is_public = "public" in declared.signature.split() and Trait.STATIC not in declared.traits
        if is_public and not _nearest(found, attribute("NonAction")):
            yield found


def _routes(action: list[v.Symbol], prefixes: list[str]) -> Iterator[tuple[str, str]]:
    """A verb with no template limits the action's `Route`s, or else takes the controller's."""
    own: list[tuple[str, str]] = []
    templates, bare_verbs = [], []
    for mark in _nearest(action, _VERB, _ROUTE):
        verb = mark.name.removesuffix("Attribute").removeprefix("Http").upper()
        if verb == "ROUTE":
            templates.append(_template(mark))
        elif mark.argument(0, "template"):
            own.append((verb, _template(mark)))
        else:
            bare_verbs.append(verb)
    if not templates and prefixes and (bare_verbs or not own):
        templates = [""]
    own += [(verb, template) for verb in bare_verbs or [""] for template in templates]
    for verb, template in own:
        if template.startswith(("/", "~/")):
            yield verb, template.removeprefix("~")
        else:
            for prefix in prefixes or [""]:
                steps = prefix.removeprefix("~").strip("/"), template
                yield verb, "/" + "/".join(filter(None, steps))


def _template(mark: Term) -> str:
    return mark.argument(0, "template").text


def _with_tokens(path: str, lineage: list[v.Symbol], action: v.Symbol) -> str:
    renamed = Term.of(action).annotation(attribute("ActionName")).argument(0).text
    areas = [area.argument(0).text for area in _nearest(lineage, attribute("Area"))]
    values = {
        "controller": lineage[0].name.removesuffix("Controller"),
        "action": renamed or action.name.removesuffix("Async"),
        "area": "".join(areas[:1]),
    }
    return _TOKEN.sub(lambda token: values[token[1].lower()], path)
