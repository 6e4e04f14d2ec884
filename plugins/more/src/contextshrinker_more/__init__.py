"""Languages that are read by a tags query alone: outlines, search and calls within a file."""

import re
from typing import Any, Literal

from contextshrinker.core import Language, hookimpl, interpreter, lazy
from contextshrinker_more import tags

_OBJECTIVE_C = r"(?m)^\s*(#\s*(import|include)|@(import|interface|implementation|protocol))\b"


def _language(name: str, *extensions: str, **settings: Any) -> Language:
    return Language(
        name=f"{name}-outline",  # which leaves the plain name to a fuller plugin
        extensions=extensions,
        grammar=lambda _: lazy(f"tree_sitter_{name}:language"),
        resolver=lazy("contextshrinker_more.resolver:TagsResolver"),
        priority=-1,
        **settings,
    )


def _shell_script(path: str, text: str) -> Literal["source"] | None:
    """The shebang counts before the name, since a `.sh` file may be a script of any language."""
    program = interpreter(text)
    is_shell = program in ("sh", "bash", "dash") if program else path.endswith(".sh")
    return "source" if is_shell else None


def _objective_c(path: str, text: str) -> Literal["source"] | None:
    """MATLAB's files end in `.m` too."""
    return "source" if path.endswith(".m") and re.search(_OBJECTIVE_C, text) else None


@hookimpl
def register_languages() -> list[Language]:
    return [
        _language("bash", ".bash", tags=tags.BASH, recognises=_shell_script),
        _language("elixir", ".ex", ".exs", tags=tags.ELIXIR, tests=r"_test\.exs$"),
        _language("hcl", ".tf", ".hcl", tags=tags.HCL, tests=r"\.tftest\.hcl$"),
        _language("lua", ".lua", tags=tags.LUA, tests=r"_spec\.lua$"),
        _language("objc", tags=tags.OBJECTIVE_C, recognises=_objective_c, tests=r"Tests(/|\.m$)"),
        _language("scala", ".scala", ".sc", tags=tags.SCALA),
        _language("sql", ".sql", tags=tags.SQL),
        _language("swift", ".swift", tags=tags.SWIFT, tests=r"Tests(/|\.swift$)"),
        _language("zig", ".zig", tags=tags.ZIG),
    ]
