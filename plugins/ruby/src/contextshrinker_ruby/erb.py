"""Turns an ERB template into the Ruby in it, keeping every offset and line.

<p><%= book.title %></p>      becomes             book.title ;
"""

import re

_TAG = re.compile(rb"<%(?![%#])(?:==?|-)?(.*?)(?:-?%>|\Z)", re.S)
_LAST_COMMENT = re.compile(rb"""(?:^|\s)#[^\n"'{]*\Z""")  # it would hide the rest of its line
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def is_template(path: str) -> bool:
    return path.endswith(".erb")


def code_of(template: bytes) -> bytes:
    code = bytearray(template.translate(_BLANKS))
    for tag in _TAG.finditer(template):
        start, end = tag.span(1)
        written = _LAST_COMMENT.sub(lambda comment: comment[0].translate(_BLANKS), tag[1])
        code[start:end] = written
        if end < len(code):
            code[end] = ord(";")
    return bytes(code)
