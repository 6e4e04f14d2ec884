"""PHPDoc: the tags of a doc comment, and the types in them as PHPStan and Psalm write them.

    @return Collection<int, Song>|null      either(instance(Collection, NULL, Song), NULL)
    @param callable(T): bool $test          function(NULL, [T])

A type that cannot be read is unknown, so the type that the code itself writes stands.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from contextshrinker.core import NULL, UNKNOWN, Arity, Op, Ref, text_of

if TYPE_CHECKING:
    from contextshrinker_php.lowering.file import PhpFile

_TAG = re.compile(
    r"(?m)^[ \t]*(?:/\*)?\*[ \t]*@(?:phpstan-|psalm-)?([a-z]+)(?:-[a-z]+)?\b[ \t]*(.*)"
)
_TOKEN = re.compile(r"""\s*([$\w\\][\w\\-]*|'[^']*'|"[^"]*"|\.\.\.|::|\[\]|\S)""")
_VARIABLE = re.compile(r"\s*&?(?:\.\.\.)?(\$\w+)")
_TEMPLATE = re.compile(r"(\w+)(?: +(?:of|as) +([^\s=]+))?(?: *= *(\S+))?")
_ARRAYS = {"array", "list", "iterable", "non-empty-array", "non-empty-list"}
_CALLABLES = {"callable", "closure", "\\closure"}
_SCALARS = {"int", "integer", "float", "double", "string", "bool", "boolean", "true", "false"}
_SCALARS |= {"null", "void", "never", "scalar", "numeric", "resource"}
_MAX_DEPTH = 12


class Tag(NamedTuple):
    name: str  # without a tool's prefix or a suffix: `property` of `@psalm-property-read`
    text: str
    line: int


class Doc:
    """One doc comment. Its types are read in the scope that the walk is in when they are asked."""

    def __init__(self, walk: PhpFile, comment: Node | None) -> None:
        self._walk = walk
        self.comment = comment
        self._tags: list[Tag] = []
        text = text_of(comment)
        if comment is not None and text.startswith("/**"):
            line, offset = comment.start_point[0] + 1, 0
            for found in _TAG.finditer(text):
                line, offset = line + text.count("\n", offset, found.start()), found.start()
                self._tags.append(Tag(found[1], found[2].removesuffix("*/").strip(), line))

    @classmethod
    def above(cls, walk: PhpFile, node: Node) -> Doc:
        comment = node.prev_named_sibling
        return cls(walk, comment if comment and comment.type == "comment" else None)

    def tags(self, *names: str) -> list[Tag]:
        return [tag for tag in self._tags if tag.name in names]

    def read(self, text: str) -> tuple[Ref, str]:
        """A value of the type at the start of a text, and the text after it."""
        reader = _TypeReader(self._walk, text)
        return reader.union(0), text[reader.offset :]

    def type(self, tag_name: str) -> Ref:
        tags = self.tags(tag_name)
        return self.read(tags[-1].text)[0] if tags else UNKNOWN

    def variable(self, tag: Tag) -> tuple[str, Ref]:
        """The name, which may be left out, and the type in `Song $song` or `$song Song`."""
        if found := re.match(r"(\$\w+) +(\S.*)", tag.text):
            return found[1], self.read(found[2])[0]
        written, rest = self.read(tag.text)
        name = _VARIABLE.match(rest)
        return name[1] if name else "", written

    def declare_templates(self) -> tuple[Ref, ...]:
        """Bring the `@template` variables into the scope that the walk is in."""
        walk, variables = self._walk, []
        for tag in self.tags("template"):
            if found := _TEMPLATE.match(tag.text):
                name, *limits = found.groups("")
                operands = tuple([self.read(limit)[0] for limit in limits])
                variable = walk.add(Op.TYPE_VARIABLE, f"{walk.scope.id}<{name}>", operands)
                walk.scope.context = walk.scope.context | {name: variable}
                variables.append(variable)
        return tuple(variables)


class _TypeReader:
    def __init__(self, walk: PhpFile, text: str) -> None:
        self._walk = walk
        self._text = text
        self.offset = 0

    def _next(self) -> str:
        found = _TOKEN.match(self._text, self.offset)
        if found is None:
            return ""
        self.offset = found.end()
        return found[1]

    def _takes(self, token: str, *, is_adjacent: bool = False) -> bool:
        """Step over a token if it is next. An adjacent one has no space before it."""
        start = self.offset
        if self._next() == token and not (is_adjacent and self._text[start].isspace()):
            return True
        self.offset = start
        return False

    def union(self, depth: int) -> Ref:
        if depth > _MAX_DEPTH:
            return UNKNOWN
        alternatives = [self._intersection(depth)]
        while self._takes("|"):
            alternatives.append(self._intersection(depth))
        return self._walk.either(alternatives)

    def _intersection(self, depth: int) -> Ref:
        parts = [self._postfixed(depth)]
        while self._takes("&", is_adjacent=True):
            parts.append(self._postfixed(depth))
        return self._walk.both(parts)

    def _postfixed(self, depth: int) -> Ref:
        self._takes("?")
        value = self._atom(depth + 1)
        while self._takes("[]", is_adjacent=True):
            value = self._walk.array(NULL, value)
        return value

    def _atom(self, depth: int) -> Ref:
        walk, name = self._walk, self._next()
        if name == "(":
            value = self.union(depth)
            if self._takes(")"):
                return value
            self._skip_to("(", ")")  # a conditional type
            return UNKNOWN
        if self._takes("::", is_adjacent=True):  # a class's constants
            self._next()
            self._takes("*")
            return NULL
        if self._takes("{", is_adjacent=True):  # the shape of an array
            self._skip_to("{", "}")
            return walk.array(NULL, UNKNOWN) if name in _ARRAYS else UNKNOWN
        if name.lower() in _CALLABLES and self._takes("(", is_adjacent=True):
            parameters = [(Arity.OPTIONAL, value) for value in self._list(")", depth)]
            result = self._postfixed(depth) if self._takes(":") else UNKNOWN
            return walk.function(result, parameters)
        arguments = self._list(">", depth) if self._takes("<", is_adjacent=True) else []
        return self._named(name, arguments)

    def _named(self, name: str, arguments: list[Ref]) -> Ref:
        walk = self._walk
        if name in walk.scope.context:
            variable: Ref = walk.scope.context[name]
            return variable
        if name in _ARRAYS:
            return walk.array(*[UNKNOWN, UNKNOWN, *arguments][-2:])
        if name == "class-string":
            return walk.unary(Op.CLASS_OF, next(iter(arguments), UNKNOWN))
        if name in ("$this", "static") and not arguments:
            return walk.this()
        if name in ("", "mixed", "object", "callable") or name.startswith("$"):
            return UNKNOWN
        if name.lower() in _SCALARS or not name.replace("\\", "").isidentifier():
            return NULL  # a scalar, a literal, or a refinement such as `positive-int`
        return walk.instance(walk.names.resolve(name), *arguments)

    def _list(self, closing: str, depth: int) -> list[Ref]:
        values: list[Ref] = []
        while not self._takes(closing) and self.offset < len(self._text):
            values.append(self.union(depth))
            token = self._next()
            while token not in (",", closing, ""):  # such as a parameter's name
                token = self._next()
            if token != ",":
                break
        return values

    def _skip_to(self, opening: str, closing: str) -> None:
        depth = 1
        while depth and (token := self._next()):
            depth += (token == opening) - (token == closing)
