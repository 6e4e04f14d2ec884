"""Tells which files are read though their names do not say so, from their paths and texts."""

import re
from typing import Literal

from contextshrinker.core import interpreter

_OTHER_KERNEL = r'"language"\s*:\s*"(?!(?i:python))'
_TEMPLATE_FOLDER = r"(^|/)(templates|jinja2)/"
_OTHER_ENGINES = r"\.(twig|ya?ml|tpl|tmpl|hbs|mustache|liquid|njk)$|src/main/"
_GO_ACTION = r"\{\{-? *(\.\w|end\b|define )"


def script(path: str, text: str) -> Literal["source"] | None:
    is_script = interpreter(text).startswith(("python", "pypy", "uv"))
    return "source" if is_script or (is_notebook(path) and _has_python_kernel(text)) else None


def template(path: str, text: str) -> Literal["source"] | None:
    if not re.search(_TEMPLATE_FOLDER, path):
        return None
    if re.search(_OTHER_ENGINES, path) or re.search(_GO_ACTION, text):
        return None
    return "source" if path.endswith(".html") or "{%" in text or "{{" in text else None


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def _has_python_kernel(text: str) -> bool:
    """A notebook that names no kernel is taken to have the usual one."""
    start = text.rfind('"kernelspec"')
    return start < 0 or not re.search(_OTHER_KERNEL, text[start : start + 500])
