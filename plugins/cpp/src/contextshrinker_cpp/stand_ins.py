"""Finds definitions that stand in for the C library's, on a platform that lacks them.

    #ifdef _WIN32
    int setenv(const char *name, const char *value, int overwrite) { ... }
    #endif

Elsewhere a call of `setenv` reaches the library, so it is only a possible call of this one.
"""

import re
from collections.abc import Sequence

from contextshrinker.core import Declaration

_LIBRARY_FUNCTION = re.compile(
    r"(m|c|re)alloc|free|mem(cpy|move|set|cmp|chr|rchr|mem)|v?(f|sn?|as)?printf|exit|abort"
    r"|assert|alloca|offsetof|va_(copy|start|arg|end)|is(nan|inf|finite)"
    r"|str(n?(cpy|cat|cmp|casecmp|dup|len)|lcpy|lcat|error(_r)?|tok(_r)?|to(u?l?l|d|f)|[fp]time|sep)"
    r"|f?(open|close|read|write|stat)|l(stat|seek)|f(seek|tell)o?|f(ileno|dopen|sync|truncate)"
    r"|isatty|access|unlink|rename|(mk|rm|ch|open|read|close)dir|getcwd|realpath|mkstemp|dup2?|pipe"
    r"|(get|set|put|unset)env|get(pid|opt(_long)?|line|timeofday)|(u|nano)?sleep|clock_gettime"
    r"|(gm|local)time(_r)?|timegm|mu?n?map|dl(open|sym|close|error)|fcntl|ioctl|pthread_\w+"
    r"|socket(pair)?|bind|listen|accept|connect|shutdown|send(to|msg)?|recv(from|msg)?|poll|select"
    r"|[gs]etsockopt|(get|free)addrinfo|gai_strerror|get(sock|peer|host)name|inet_(ntop|pton)"
)
_DIRECTIVE = re.compile(rb"\s*#\s*(if|endif|define)\w*\W*(?:defined\W*)?(\w*)")


def stand_ins(declarations: Sequence[Declaration], lines: Sequence[bytes]) -> list[Declaration]:
    named = [d for d in declarations if not d.owner and _LIBRARY_FUNCTION.fullmatch(d.name)]
    conditional = _conditional_lines(lines) if named else set()
    return [declaration for declaration in named if declaration.line in conditional]


def _conditional_lines(lines: Sequence[bytes]) -> set[int]:
    """Those inside an `#if`, other than an include guard."""
    found: set[int] = set()
    tested: list[bytes | None] = []  # the first name in each open test; None for a guard
    for number, line in enumerate(lines, 1):
        directive = _DIRECTIVE.match(line)
        word, name = directive.groups() if directive else (b"", b"")
        if word == b"if":
            tested.append(name)
        elif word == b"endif":
            del tested[-1:]
        elif word == b"define" and tested == [name] and not name.islower():
            tested = [None]
        if any(name is not None for name in tested):
            found.add(number)
    return found
