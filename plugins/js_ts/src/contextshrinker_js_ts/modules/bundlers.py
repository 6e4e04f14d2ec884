"""The aliases in the settings of bundlers and test runners, read from the syntax and never run.

    resolve: { alias: { "@": path.resolve(__dirname, "src") } }

in `web/vite.config.ts` gives `{"@": ["/web/src"], "@/*": ["/web/src/*"]}`: a table like a
`tsconfig`'s `paths`. A target that starts with a slash is a path from the workspace's root. Any
other is a path from the project's folder or the name of a package. An alias whose target cannot be
worked out keeps its key, so that its imports are not taken for a package's.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cache

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from contextshrinker.core import children, first, text_of

Aliases = dict[str, list[str]]

_TOOLS = """
    astro babel craco electron.vite jest next nuxt quasar rolldown rollup rsbuild rspack svelte vite
    vitest vue webpack
"""
_WEBPACK_PARTS = ("base", "common", "dev", "prod")
_STEMS = [
    *(f"{tool}.config" for tool in _TOOLS.split()),
    *(f"webpack.{part}{end}" for part in _WEBPACK_PARTS for end in ("", ".conf", ".config")),
    *(f"webpack.config.{part}" for part in _WEBPACK_PARTS),
    "webpack.mix",
]
SETTINGS_FILES = (
    *(f"{stem}.{ending}" for stem in _STEMS for ending in ("js", "ts", "mjs", "mts", "cjs")),
    ".babelrc",
    "babel.config.json",
    "jest.config.json",
)

_ROOT = "\0"  # starts a path that is known to be absolute, unlike Vite's "/src"
_MAX_STEPS = 2000  # names may be defined by each other, or double at every step
_MAX_HOPS = 10
_MAX_PATH = 1000
_FUNCTIONS = ("arrow_function", "function_declaration", "function_expression")
_WRAPPERS = ("as_expression", "parenthesized_expression", "satisfies_expression")
_SAME_PATH = ("fileURLToPath", "normalize", "normalizePath", "realpathSync")
# A repository's own regular expression could take for ever, so only this form is read, as a glob.
_LITERAL = r"(?>(?:[^\\^$.*+?()\[\]{}|]|\\\W|\.(?![*+]))*)"
_PLAIN_PATTERN = re.compile(rf"\^?({_LITERAL})(\(\.[*+]\??\))?({_LITERAL})(\$?)")


def aliases_in(path: str, text: str, home: str) -> Aliases:
    """The aliases of a settings file, whose project is in the folder `home`."""
    if not re.search(r"(?i)alias|moduleNameMapper|modulePaths|modules", text):
        return {}
    if path.endswith((".json", "rc")):
        text = f"({text})"
    settings = _Settings(Parser(_grammar()).parse(text.encode()).root_node, path, home)
    found: Aliases = {}
    for pattern, target in settings.aliases():
        known = found.setdefault(pattern, [])
        if target is not None:
            known.append(target)
    return found


class _Settings:
    """One settings file, with just enough evaluation to work out paths."""

    def __init__(self, root: Node, path: str, home: str) -> None:
        self._nodes = list(_descendants(root))
        self._file = f"{_ROOT}/{path}"
        self._home = f"{_ROOT}/{home}"
        self._steps = 0
        self._defined: dict[str, Node | None] = {}
        for node in self._nodes:
            name = text_of(node.child_by_field_name("name"))
            if node.type == "variable_declarator":
                self._defined[name] = node.child_by_field_name("value")
            elif node.type == "function_declaration":
                self._defined[name] = node

    def aliases(self) -> Iterator[tuple[str, str | None]]:
        for node in self._nodes:
            self._steps = 0
            if node.type in ("pair", "shorthand_property_identifier"):
                yield from self._setting(*_entry(node))
            elif node.type == "assignment_expression":
                yield from self._assigned(node.named_children[0], node.named_children[-1])
            elif node.type == "call_expression":
                yield from self._called(node.named_children[0], children(node.named_children[-1]))

    def _setting(self, key: str, value: Node) -> Iterator[tuple[str, str | None]]:
        if key in ("alias", "resolveAlias", "entries", "_moduleAliases"):
            yield from self._table(value)
        elif key == "moduleNameMapper":
            for pattern, targets in self._entries(value):
                for target in self._items(targets):
                    yield from _from_pattern(pattern, self._target(target), replaces_all=True)
        elif key in ("modules", "modulePaths"):  # folders in which bare names are looked for
            for folder in map(self._target, self._items(value)):
                if folder and folder.startswith("/") and "node_modules" not in folder:
                    yield "*", f"{folder}/*"

    def _assigned(self, left: Node, right: Node) -> Iterator[tuple[str, str | None]]:
        """`config.resolve.alias = {...}` and `config.resolve.alias["@"] = ...`."""
        if text_of(left).endswith(".alias"):
            yield from self._table(right)
        elif text_of(first(left)).endswith(".alias"):
            yield from _from_prefix(_key(left.named_children[-1]), self._target(right))

    def _called(self, callee: Node, arguments: list[Node]) -> Iterator[tuple[str, str | None]]:
        """Laravel Mix's `mix.alias({...})` and webpack-chain's `alias.set("@", ...)`."""
        method = text_of(callee.child_by_field_name("property"))
        if method == "alias" and arguments:
            yield from self._table(arguments[0])
        elif method == "set" and len(arguments) == 2 and ".alias" in text_of(callee):
            yield from _from_prefix(_key(arguments[0]), self._target(arguments[1]))

    def _table(self, table: Node) -> Iterator[tuple[str, str | None]]:
        """An object of aliases, or a list of `{find, replacement}`."""
        for name, targets in self._entries(table):
            for target in self._items(targets):
                yield from _from_prefix(name, self._target(target))
        for item in self._items(table):
            fields = dict(self._entries(item))
            if "find" not in fields or "replacement" not in fields:
                continue
            find, replacement = fields["find"], self._target(fields["replacement"])
            if find.type == "regex":
                yield from _from_pattern(text_of(first(find)), replacement, replaces_all=False)
            else:
                yield from _from_prefix(_key(find), replacement)

    # Evaluation

    def _follow(self, node: Node | None) -> Node | None:
        """The expression behind names, parentheses and casts."""
        self._steps += 1
        for _ in range(_MAX_HOPS):
            if node is None or self._steps > _MAX_STEPS:
                break
            if node.type in _WRAPPERS:
                node = first(node)
            elif node.type.endswith("identifier") and text_of(node) in self._defined:
                node = self._defined[text_of(node)]
            else:
                return node
        return None

    def _entries(self, table: Node | None) -> Iterator[tuple[str, Node]]:
        table = self._follow(table)
        if table is None or table.type != "object":
            return
        for member in children(table):
            if member.type == "spread_element":
                yield from self._entries(first(member))
            else:
                yield _entry(member)

    def _items(self, node: Node) -> list[Node]:
        listed = self._follow(node)
        return children(listed) if listed and listed.type == "array" else [node]

    def _target(self, node: Node) -> str | None:
        spent = self._steps
        text = self._string(node, {})
        self._steps = spent  # one hopeless target does not cost the others
        if text is None:
            return None
        text = text.replace("<rootDir>", self._home)
        if not text.startswith(_ROOT):
            return text.lstrip("/")
        path = posixpath.normpath("/" + text.lstrip(f"{_ROOT}/"))
        return f"{path}/" if text.endswith("/") else path

    def _string(self, node: Node | None, parameters: Mapping[str, str]) -> str | None:
        if text_of(node) in parameters:
            return parameters[text_of(node)]
        node = self._follow(node)
        if node is None:
            return None
        match node.type, text_of(node):
            case _, "__dirname" | "import.meta.dirname":
                return posixpath.dirname(self._file)
            case _, "__filename" | "import.meta.url" | "import.meta.filename":
                return self._file
            case _, "process.cwd()":
                return self._home
            case "string" | "string_fragment", _:
                return _key(node)
            case "template_string" | "template_substitution" | "binary_expression", _:
                parts = self._strings(children(node), parameters)
                return "".join(parts)[:_MAX_PATH] if parts else None
            case "member_expression", text if text.endswith((".pathname", ".href")):
                return self._string(first(node), parameters)
            case "call_expression" | "new_expression", _:
                given = self._strings(children(node.named_children[-1]), parameters)
                return self._result(node.named_children[0], given) if given else None
        return None

    def _strings(self, nodes: list[Node], parameters: Mapping[str, str]) -> list[str]:
        """The values of some nodes, or none unless all are known."""
        values = [self._string(node, parameters) for node in nodes]
        known = [value for value in values if value is not None]
        return known if len(known) == len(values) else []

    def _result(self, callee: Node, arguments: list[str]) -> str | None:
        function = self._follow(callee)
        if function and function.type in _FUNCTIONS:
            return self._returned(function, arguments)
        name = text_of(callee).rpartition(".")[2]
        if name == "resolve":
            absolute = [index for index, part in enumerate(arguments) if part.startswith(_ROOT)]
            return "/".join(arguments[absolute[-1] :] if absolute else [self._home, *arguments])
        if name == "join":
            return "/".join(arguments)
        if name == "dirname":
            return f"{arguments[0]}/.."
        if name == "URL":
            return f"{arguments[-1]}/../{arguments[0]}"
        return arguments[0] if name in _SAME_PATH else None

    def _returned(self, function: Node, arguments: list[str]) -> str | None:
        """What a helper such as `const at = (dir) => join(__dirname, dir)` gives."""
        listed = children(function.child_by_field_name("parameters"))
        names = [text_of(first(parameter)) for parameter in listed]
        names = names or [text_of(function.child_by_field_name("parameter"))]
        body = function.child_by_field_name("body")
        if body and body.type == "statement_block":
            returns = [line for line in children(body) if line.type == "return_statement"]
            body = first(returns[0]) if returns else None
        return self._string(body, dict(zip(names, arguments, strict=False)))


def _from_prefix(name: str, target: str | None) -> Iterator[tuple[str, str | None]]:
    """An alias stands for a whole name or its first folders. Webpack's `$` asks for the whole."""
    yield name.removesuffix("$"), target
    if not name.endswith("$"):
        yield f"{name.rstrip('/')}/*", target and f"{target.rstrip('/')}/*"


def _from_pattern(
    pattern: str, target: str | None, *, replaces_all: bool
) -> Iterator[tuple[str, str | None]]:
    """Jest replaces the whole name that a pattern matches, and Vite only the part that it does."""
    found = _PLAIN_PATTERN.fullmatch(pattern)
    if found is None:
        return
    before, group, after, end = (re.sub(r"\\(.)", r"\1", part or "") for part in found.groups())
    if group:
        yield f"{before}*{after}", target and target.replace("$1", "*")
    elif end or replaces_all:
        yield before, target
    else:
        yield f"{before}*", target and f"{target}*"


def _entry(member: Node) -> tuple[str, Node]:
    key = member.child_by_field_name("key") or member
    return _key(key), member.child_by_field_name("value") or member


def _key(node: Node) -> str:
    if node.type == "string":
        return text_of(node)[1:-1].replace("\\\\", "\\")
    return text_of(node)


def _descendants(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.named_children)


@cache
def _grammar() -> Language:
    return Language(tree_sitter_typescript.language_typescript())
