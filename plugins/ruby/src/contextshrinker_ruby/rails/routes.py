"""Reads `routes.draw`, whose blocks add to the path, the module and the name of each route."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from contextshrinker.core import HOLE, HTTP_METHODS, children, text_of
from contextshrinker_ruby.lowering.syntax import Message, literal, literals
from contextshrinker_ruby.rails.inflection import class_name, plural, singular
from contextshrinker_ruby.terms import ROUTE

if TYPE_CHECKING:
    from tree_sitter import Node

    from contextshrinker_ruby.lowering.file import RubyFile

_OPTIONAL = re.compile(r"\(([^()]*)\)")
_MAX_OPTIONAL_PARTS = 4
_ACTIONS = (  # with the method, and whether it is about one record
    ("index", "get", False),
    ("create", "post", False),
    ("new", "get", False),
    ("edit", "get", True),
    ("show", "get", True),
    ("update", "patch", True),
    ("update", "put", True),
    ("destroy", "delete", True),
)


@dataclass(frozen=True)
class _Scope:
    path: str = ""
    module: str = ""  # with its final slash
    controller: str = ""
    prefix: str = ""  # of the names of routes
    suffix: str = ""  # of those names: the resource, for its member or its collection
    member: _Scope | None = None
    collection: _Scope | None = None


class Routes:
    def __init__(self, walk: RubyFile) -> None:
        self._walk = walk
        self._concerns: dict[str, Node | None] = {}

    @classmethod
    def draw(cls, walk: RubyFile, message: Message) -> bool:
        """Walk a call if it draws routes. An engine's are mounted at a path that is not known."""
        receiver = text_of(message.receiver) if message.name == "draw" else ""
        if not (message.block and receiver.endswith(".routes")):
            return False
        engine, is_engine, _ = receiver.partition("::Engine")
        scope = _Scope(HOLE, f"{engine}::") if is_engine else _Scope()
        cls(walk)._statements(message.block, scope)
        walk.calls.send(message)
        return True

    def _statements(self, node: Node | None, scope: _Scope) -> None:
        for child in children(node):
            if child.type == "call":
                self._statement(Message(child), scope)
            else:
                self._statements(child, scope)

    def _statement(self, message: Message, scope: _Scope) -> None:
        name, word = "" if message.receiver else message.name, literal(message.first)
        if name in HTTP_METHODS or name in ("match", "root"):
            self._match(message, scope)
        elif name in ("resources", "resource"):
            for resource, _ in message.names:
                self._resource(message, resource, scope)
        elif name in ("namespace", "scope"):
            self._statements(message.block, _within(message, scope))
        elif name in ("member", "collection"):
            self._statements(message.block, getattr(scope, name) or scope)
        elif name == "controller":
            self._statements(message.block, replace(scope, controller=word))
        elif name == "concern":
            self._concerns[word] = message.block
        elif name == "concerns":
            self._use_concerns([concern for concern, _ in message.names], scope)
        else:
            self._statements(message.block, scope)

    def _use_concerns(self, names: list[str], scope: _Scope) -> None:
        for name in names:
            block = self._concerns.pop(name, None)  # so that one which uses itself comes to an end
            self._statements(block, scope)
            self._concerns[name] = block

    def _match(self, message: Message, scope: _Scope) -> None:
        options, path = message.options, literal(message.first)
        target, name = options.get("to"), message.option("as")
        if message.name == "root":
            path, target, name = "/", target or message.first, name or "root"
        elif message.first and message.first.type == "pair":  # "/about" => "pages#about"
            path = literal(message.first.child_by_field_name("key"))
            target = message.first.child_by_field_name("value")
        if not path or (target and not literal(target)):  # such as a redirect
            return
        if (on := message.option("on")) in ("member", "collection"):
            scope = getattr(scope, on) or scope
        plain = _OPTIONAL.sub("", path).strip("/").replace("-", "_")
        controller, _, action = literal(target).rpartition("#")
        if not action:
            controller, _, action = plain.rpartition("/")
        controller = message.option("controller") or controller or scope.controller
        if not name and re.fullmatch(r"[\w/]+", plain):
            name = plain.replace("/", "_")
        if name:
            name = (
                _name(name, scope.prefix, scope.suffix)
                if scope.suffix
                else _name(scope.prefix, name)
            )
        methods = ["get" if message.name == "root" else message.name]
        if message.name == "match":
            methods = ["" if via == "all" else via for via in literals(options.get("via"))]
        handler = replace(scope, path=f"{scope.path}/{path}", controller=controller)
        for method in methods:
            self._add(message, handler, method, message.option("action") or action, name)

    def _resource(self, message: Message, name: str, outer: _Scope) -> None:
        options, is_plural = message.options, message.name == "resources"
        many = message.option("as") or name
        one = singular(many) if is_plural else many
        key = message.option("param") or "id"
        collection = _Scope(
            f"{outer.path}/{message.option('path') if 'path' in options else name}",
            _module(outer, message.option("module")),
            message.option("controller") or (name if is_plural else plural(name)),
            outer.prefix,
            f"{many}_index" if is_plural and one == many else many,
        )
        member = nested = replace(collection, suffix=one)
        if is_plural:
            member = replace(member, path=f"{collection.path}/:{key}")
            nested = replace(nested, path=f"{collection.path}/:{one}_{key}")
        for action, method, is_member in _ACTIONS:
            is_chosen = "only" not in options or action in literals(options["only"])
            if not is_chosen or action in literals(options.get("except")):
                continue
            scope = member if is_member else collection
            if action in ("new", "edit"):
                form = replace(scope, path=f"{scope.path}/{action}")
                self._add(message, form, method, action, _name(action, outer.prefix, one))
            elif is_plural or action != "index":
                self._add(message, scope, method, action, _name(outer.prefix, scope.suffix))
        if is_plural:
            nested = replace(nested, prefix=_name(outer.prefix, one), suffix="")
        nested = replace(nested, member=member, collection=collection)
        self._use_concerns(literals(options.get("concerns")), nested)
        self._statements(message.block, nested)

    def _add(self, message: Message, scope: _Scope, method: str, action: str, name: str) -> None:
        walk, controller = self._walk, scope.controller
        if not controller:
            return
        whole = controller[1:] if controller.startswith("/") else scope.module + controller
        engine, separator, rest = whole.rpartition("::")
        owner = walk.constant(f"::{engine}{separator}{class_name(rest)}Controller")
        for path in _variants(scope.path):
            texts = map(walk.string, (method, path, name, action))
            walk.call_site(walk.call(walk.name(ROUTE), owner, *texts), message.at)


def _within(message: Message, outer: _Scope) -> _Scope:
    """The scope inside `namespace` or `scope`."""
    word = literal(message.first)
    default = word if message.name == "namespace" else ""
    if not word and message.first and message.first.type != "pair":
        word = HOLE
    return replace(
        outer,
        path=f"{outer.path}/{message.option('path') if 'path' in message.options else word}",
        module=_module(outer, message.option("module") or default),
        controller=message.option("controller") or outer.controller,
        prefix=_name(outer.prefix, message.option("as") or default),
    )


def _module(outer: _Scope, name: str) -> str:
    return f"{outer.module}{name}/" if name else outer.module


def _name(*parts: str) -> str:
    return "_".join(filter(None, parts))


def _variants(path: str) -> list[str]:
    """A path with and without each of its optional parts."""
    paths = [path.replace("(.:format)", "")]
    for _ in range(_MAX_OPTIONAL_PARTS):
        paths = [_OPTIONAL.sub(kept, path, count=1) for path in paths for kept in ("", r"\1")]
        paths = list(dict.fromkeys(paths))
    return list(dict.fromkeys(["/" + "/".join(filter(None, path.split("/"))) for path in paths]))
