"""Blade templates, read as the PHP that they hold.

As Blade's own compiler does, this finds the directives with regular expressions. It writes each as
a statement at the same offset, and blanks the markup between:

    @include('menu') <b>{{ $user->name() }}</b>
    ;view   ('menu')    ;( $user->name() )
"""

import re

from tree_sitter import Parser

from contextshrinker.core import FileFacts, Op, ParsedFile
from contextshrinker_php.lowering.file import PhpFile

COMPONENT = "blade.component"
"""The external function that stands for a tag such as `<x-menu.item>`, with its name."""

_VIEWS = {b"extends", b"include", b"includeIf", b"includeFirst", b"each", b"component"}
_LOOPS = {b"foreach": b"foreach", b"forelse": b"foreach", b"for": b"for"}
_OTHERS = rb"if|elseif|unless|while|switch|case|isset|empty|can\w*|json|js|section|yield|class|php"
_OTHERS += rb"|checked|selected|disabled|lang|props|includeWhen|includeUnless"
_PIECE = re.compile(
    rb"""(?xs) \{\{--.*?(?:--\}\}|\Z) | @verbatim.*?(?:@endverbatim|\Z) | @\{\{ | @@
    | \{\{(?P<echo>.*?)(?:\}\}|\Z) | \{!!(?P<raw>.*?)(?:!!\}|\Z)
    | \B@(?P<directive>%s|%s)[ \t]*\(
    | (?:\B@php\b|<\?php\b|<\?=)(?P<code>.*?)(?:@endphp|\?>|\Z)
    | <x-(?P<component>[\w.:-]+) | (?<=\s):[\w-]+="(?P<bound>[^"]*[$(][^"]*)" """
    % (b"|".join([*_VIEWS, *_LOOPS]), _OTHERS)
)
_PARENTHESIS = re.compile(rb"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[()]""")
_MAX_ARGUMENTS = 10_000  # bytes, beyond which a parenthesis is taken to be left open
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def extract_blade(template: ParsedFile) -> FileFacts:
    code, components = _translate(template.source)
    root = Parser(template.grammar).parse(code).root_node
    walk = PhpFile(ParsedFile(template.path, template.language, code, root, template.grammar))
    for name, offset in components:
        call = walk.call(walk.add(Op.EXTERNAL, COMPONENT), walk.string(name))
        walk.call_site(call, (code.count(b"\n", 0, offset), 0))
    return walk.run()


def _translate(source: bytes) -> tuple[bytes, list[tuple[str, int]]]:
    """The PHP of a template, and the name and offset of each component in it."""
    code, components = bytearray(source.translate(_BLANKS)), []
    offset = tag_start = 0
    while piece := _PIECE.search(source, offset):
        offset, kind = piece.end(), piece.lastgroup
        if kind is None:
            continue
        start, end = piece.span(kind)
        if kind == "component":
            components.append((piece[kind].decode(), start))
            tag_start = start
        elif kind == "code":
            code[start - 1 : end] = b";" + piece[kind]
        elif kind == "directive":
            offset = _closing(source, offset)
            name = b"view" if piece[kind] in _VIEWS else _LOOPS.get(piece[kind], b"$_")
            code[start - 1 : offset] = b";" + name.ljust(end - start) + source[end:offset]
        elif kind != "bound" or source.rfind(b"<", 0, start) == tag_start - len(b"<x-"):
            code[start - 2 : end + 1] = b";(" + piece[kind] + b")"
    return bytes(code) + b";", components


def _closing(source: bytes, start: int) -> int:
    """The offset after the parenthesis that closes the one before `start`."""
    depth = 1
    for token in _PARENTHESIS.finditer(source, start, start + _MAX_ARGUMENTS):
        depth += (token[0] == b"(") - (token[0] == b")")
        if depth == 0:
            return token.end()
    return start
