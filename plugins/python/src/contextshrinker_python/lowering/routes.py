"""The routes of Flask, FastAPI and Django."""

from tree_sitter import Node

from contextshrinker.core import HTTP_METHODS, Lowering, Ref, children, first, text_of
from contextshrinker_python.lowering.syntax import keyword, last_name, string_value

_DECORATORS = HTTP_METHODS | {"route", "api_route", "websocket"}
_PREFIX_KEYWORDS = {"APIRouter": "prefix", "Blueprint": "url_prefix"}
# The position and the keyword of the handler, in calls that take the path head.
REGISTRARS = {
    "path": (1, "view"),
    "re_path": (1, "view"),
    "add_url_rule": (2, "view_func"),
    "add_api_route": (1, "endpoint"),
}


def note_router(out: Lowering, name: str, value: Node) -> None:
    if value.type == "call" and (option := _PREFIX_KEYWORDS.get(last_name(value))):
        out.prefixes[name] = string_value(keyword(value.named_children[-1], option)) or ""


def register_decorator(out: Lowering, decorator: Node, handler: Ref) -> None:
    if decorator.type != "call" or (name := last_name(decorator)) not in _DECORATORS:
        return
    callee, arguments = decorator.named_children[0], decorator.named_children[-1]
    path = string_value(first(arguments))
    if callee.type == "attribute" and path is not None and path[:1] in "/":
        _add(out, name, path, handler, callee, arguments)


def register_call(
    out: Lowering, name: str, callee: Node, positional: list[Node], arguments: Node
) -> None:
    position, option = REGISTRARS[name]
    path = string_value(positional[0]) if positional else None
    handler = positional[position] if position < len(positional) else keyword(arguments, option)
    if handler is not None and handler.type == "call" and last_name(handler) == "as_view":
        handler = first(handler.named_children[0])
    if path is not None and handler is not None and handler.type in ("identifier", "attribute"):
        _add(out, name, path.strip("^$"), out.visit(handler), callee, arguments)


def _add(out: Lowering, name: str, path: str, handler: Ref, callee: Node, arguments: Node) -> None:
    methods = [string_value(each) for each in children(keyword(arguments, "methods"))]
    for method in methods or [name]:
        out.route(method or "", path, handler, callee, text_of(first(callee)))
