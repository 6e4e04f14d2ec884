"""MyBatis mapper files. Each statement is a method that implements the mapper's of its name."""

import re
from contextlib import suppress
from xml.parsers import expat

from contextshrinker.core import (
    UNKNOWN,
    Declaration,
    FileFacts,
    Kind,
    Lowering,
    Op,
    ParsedFile,
    Ref,
    Role,
    Trait,
)
from contextshrinker_java.terms import method_name

NAMESPACE = "mybatis.namespace"
"""The external function whose call says what a file's statements are named after."""

_KINDS = dict.fromkeys(["select", "insert", "update", "delete"], Kind.METHOD)
_KINDS |= dict.fromkeys(["sql", "resultMap"], Kind.VARIABLE)
_CLASS_ATTRIBUTES = ("type", "resultType", "ofType", "javaType", "parameterType", "typeHandler")
_ID_ATTRIBUTES = ("refid", "resultMap", "extends", "select")


class MapperFile(Lowering):
    def __init__(self, source: ParsedFile) -> None:
        super().__init__(source)
        self._parser = expat.ParserCreate("utf-8")
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._mapper = UNKNOWN
        self._open: list[tuple[Declaration | None, Ref]] = []  # with the class that each one fills

    def run(self) -> FileFacts:
        with suppress(expat.ExpatError):  # what comes before the error is kept
            self._parser.Parse(self.file.source, True)
        return self.finish()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        declaration, filled = None, UNKNOWN
        if not self._open:
            self._name_mapper(attributes.get("namespace", ""))
        elif len(self._open) == 1 and tag in _KINDS and attributes.get("id"):
            declaration = self._declare(tag, attributes["id"])
            self.inside(declaration).__enter__()
        else:
            filled = self._open[-1][1]
        if filled and "property" in attributes:
            field = self.member(filled, attributes["property"])
            self.use(Role.READ, field, self._place(attributes["property"]))
        if tag in ("association", "collection"):
            filled = UNKNOWN
        self._open.append((declaration, self._read_names(attributes) or filled))

    def _end(self, tag: str) -> None:
        declaration, _ = self._open.pop()
        if declaration:
            declaration.end_line = self._parser.CurrentLineNumber
            self.scope.__exit__()

    def _name_mapper(self, namespace: str) -> None:
        at = self._place(namespace.rpartition(".")[2])
        self._mapper = self.use(Role.READ, self.module(namespace), at)
        self.call_site(self.call(self.add(Op.EXTERNAL, NAMESPACE), self.string(namespace)), at)

    def _declare(self, tag: str, name: str) -> Declaration:
        line, simple = self._parser.CurrentLineNumber, re.sub(r"\W", "_", name)
        declaration = Declaration(simple, simple, "", _KINDS[tag], line, line, line)
        declaration.signature, declaration.traits = f'<{tag} id="{name}">', (Trait.ENTRY,)
        if declaration.kind is Kind.METHOD:
            declaration.bases = (self.member(self._mapper, method_name(name)),)
        return self.add_declaration(declaration)

    def _read_names(self, attributes: dict[str, str]) -> Ref:
        """Record the classes and the ids that an element names. Gives a value of its class."""
        filled = UNKNOWN
        for key, value in attributes.items():
            if key in _ID_ATTRIBUTES and value.isidentifier():
                self.use(Role.READ, self.name(value), self._place(value))
            elif key in _CLASS_ATTRIBUTES and "." in value:
                named = self.module(value.replace("$", "."))
                self.use(Role.READ, named, self._place(value.rpartition(".")[2]))
                if key in ("type", "ofType", "javaType"):
                    filled = self.instance(named)
        return filled

    def _place(self, word: str) -> tuple[int, int]:
        """Where a word stands in the tag that has just been read."""
        source, tag = self.file.source, self._parser.CurrentByteIndex
        offset = max(source.find(word.encode() + b'"', tag, source.find(b">", tag)), tag)
        row = self._parser.CurrentLineNumber - 1 + source.count(b"\n", tag, offset)
        return row, offset - source.rfind(b"\n", 0, offset) - 1
